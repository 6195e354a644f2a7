"""A table of matches with chosen confidences, and the messages that review.js sends."""

import re

import numpy as np
import pandas as pd


def build_matches(confidences):
    ids = np.arange(len(confidences))
    return pd.DataFrame(
        {
            "document": ids,
            "text": [f"query {i}" for i in ids],
            "match": ids + 1000,
            "match_text": [f"known {i}" for i in ids],
            "confidence": confidences,
        }
    )


def get_pair_ids(review, list_name="queue"):
    html = re.search(rf'(?s)data-list="{list_name}">(.*?)(data-list=|</data>)', review._html)[1]
    return re.findall(r'data-key="(.*?)"', html)


def send_answer(review, is_match):
    """Answer the displayed pair. `is_match` is True, False or None, which skips."""
    pair_id, next_id, *_ = *get_pair_ids(review), None
    message = {"id": "test", "pair_id": pair_id, "next_id": next_id, "is_match": is_match}
    review._handle_custom_msg(message, [])


def send_undo(review):
    pair_id = get_pair_ids(review, "history")[-1]
    review._handle_custom_msg({"id": "test", "pair_id": pair_id, "next_id": pair_id}, [])
