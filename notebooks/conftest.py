import os

# On a slow machine a progress bar would appear among the outputs that nbval compares.
os.environ["TQDM_DISABLE"] = "1"
os.environ["TFIDF_NB_BACKGROUND_COMPILE"] = "0"
