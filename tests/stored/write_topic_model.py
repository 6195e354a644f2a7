"""Write the stored topic model: `python -m tests.stored.write_topic_model FILE`."""

import pickle
import sys
from pathlib import Path

import tfidf_nb as tn
from tests.analysis.themes import generate_themed_texts


def build_model():
    """Return a model with a split, a merge and renamed topics."""
    model = tn.fit_topics(generate_themed_texts(4, 30)[0], 1, stem="english")
    model = model.split_topic(model.summary.topic[0], 4)
    names = model.assign_topics([f"h{theme}x a{theme}x" for theme in range(4)]).topic
    new_names = ["merged", "merged", "theme 2", "theme 3"]
    return model.rename_topics(dict(zip(names, new_names, strict=True)))


if __name__ == "__main__":
    Path(sys.argv[1]).write_bytes(pickle.dumps(build_model()))
