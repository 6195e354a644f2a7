"""Documents and options to counts. Nothing here knows of scores or tables."""
