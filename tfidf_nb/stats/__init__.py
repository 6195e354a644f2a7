"""Group comparison and significance tests, over arrays of counts."""
