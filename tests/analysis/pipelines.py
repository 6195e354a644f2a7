"""A small labelled corpus, and pipelines that are fitted to it."""

from sklearn.pipeline import make_pipeline

from tfidf_nb.sklearn import Vectorizer

TEXTS = [
    "the red fox runs",
    "a fox digs the den",
    "the owl flies",
    "an owl hoots at the red moon",
    "the cod swims",
    "a cod in the sea",
]
LABELS = ["mammal", "mammal", "bird", "bird", "fish", "fish"]
TEXT = "The red Foxes and the fox saw an owl"


def fit_pipeline(*steps, class_count=3, **options):
    row_count = 2 * class_count
    return make_pipeline(Vectorizer(**options), *steps).fit(TEXTS[:row_count], LABELS[:row_count])
