"""A corpus and a weighting to a DataFrame. Nothing here knows of HTML or plots."""
