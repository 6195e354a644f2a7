import pandas as pd
import pytest

from tfidf_nb.corpus.public import build_corpus_index
from tfidf_nb.display.groups import build_ordered_groups


def build_groups(values, groups="rating", **options):
    table = pd.DataFrame({"rating": values, "kind": "x", "text": "fox"})
    return build_ordered_groups(build_corpus_index(table, options), groups)


@pytest.mark.parametrize("arguments", [{}, {"groups": None, "by": "rating"}, {"by": "rating"}])
def test_numeric_groups_are_sorted_and_titled_with_column(arguments):
    grouping = build_groups([5, 4, 1, 3, 2, 5], **arguments)
    assert grouping.labels == [1, 2, 3, 4, 5]
    assert grouping.titles == [f"rating {n}" for n in range(1, 6)]
    assert grouping.sizes.tolist() == [1, 1, 1, 1, 2]
    assert grouping.codes.tolist()[:5] == [4, 3, 0, 2, 1]


@pytest.mark.parametrize(
    ("values", "titles"),
    [
        ([None, 2, 1], ["rating 1", "rating 2", "no rating"]),
        (["b", None, "a", ""], ["b", "a", "(blank)", "no rating"]),
        (pd.Categorical(["high", "low"], ["low", "high"], ordered=True), ["low", "high"]),
        (["Feb 2020", "Jan 2020"], ["Jan 2020", "Feb 2020"]),
        (["03/04/2021", "01/02/2021"], ["03/04/2021", "01/02/2021"]),
        (pd.to_datetime(["2021", "2020"]), ["rating 2020-01-01", "rating 2021-01-01"]),
        ([True, False], ["rating False", "rating True"]),
    ],
)
@pytest.mark.parametrize("arguments", [{}, {"groups": None, "by": "rating"}])
def test_group_order_depends_on_dtype(values, titles, arguments):
    assert build_groups(values, **arguments).titles == titles


def test_multiple_columns_sort_lexicographically():
    grouping = build_groups([2, 1], ["kind", "rating"])
    assert (grouping.labels, grouping.titles) == (
        [("x", 1), ("x", 2)],
        ["x, rating 1", "x, rating 2"],
    )


def test_unnamed_values_have_no_column_prefix():
    assert build_groups([0, 0], [2, 1]).titles == ["1", "2"]


def test_labels_with_long_common_prefix_have_distinct_titles():
    question = "Which of these best describes the reason that you contacted us today: "
    labels = [question + answer for answer in ("delivery", "refund", "warranty")]
    assert build_groups(labels).titles == labels
    assert build_groups(labels, ["kind", "rating"]).titles == [f"x, {label}" for label in labels]
    assert build_groups([labels[0], "Z"]).titles == [question[:59] + "…", "Z"]
