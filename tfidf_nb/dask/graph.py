"""Build the Dask graph for the passes over the text.

Each pass is a `map_partitions` that is optimised by itself, and so fused with its own copy of
the step that reads a partition. No text stays in memory while the model is fitted.
"""

from collections.abc import Callable, Mapping
from dataclasses import replace
from itertools import batched
from typing import Any

import pandas as pd

from tfidf_nb.backend.strings import STRING_DTYPE
from tfidf_nb.corpus.arguments import LAYOUT_OPTIONS, select_term_options
from tfidf_nb.corpus.index import CorpusIndex
from tfidf_nb.corpus.lookup import look_up_terms, validate_terms
from tfidf_nb.corpus.public import build_corpus_index
from tfidf_nb.dask import tasks
from tfidf_nb.dask.summary import PartitionReader, merge_summaries, summarize_partition
from tfidf_nb.documents.grouping import ensure_list, is_key_values
from tfidf_nb.documents.table import find_fitted_column, resolve_text_column
from tfidf_nb.scoring.scored import FittedModel, read_reference, warn_if_single_document
from tfidf_nb.text.options import Options
from tfidf_nb.validation import format_value
from tfidf_nb.weighting.scheme import Weighting, resolve_weighting

try:
    import dask
    import dask.dataframe as dd
    from dask.dataframe.utils import meta_nonempty
except ModuleNotFoundError as error:
    raise ModuleNotFoundError(
        "tfidf_nb.dask needs Dask. Install it with: pip install 'dask[dataframe,distributed]'"
    ) from error

#: The number of summaries that one task merges.
_FAN_IN = 8


class _Partitions:
    """A Dask DataFrame with fixed partitions, and their reader."""

    def __init__(self, docs: Any, keywords: Mapping[str, Any], terms: Any = None) -> None:
        if isinstance(docs, dd.Series):
            docs = docs.to_frame("text" if docs.name is None else docs.name)
        if not isinstance(docs, dd.DataFrame):
            raise TypeError(
                f"docs={format_value(docs)} is not a Dask DataFrame or Series. Make one with "
                "dask.dataframe.read_parquet or from_pandas, or use tfidf_nb's own function."
            )
        text, id, by = (keywords.get(name) for name in LAYOUT_OPTIONS)
        if is_key_values(by):
            raise TypeError(
                f"by={format_value(by)} must name columns under Dask. Make it one first, as in "
                "docs.assign(group=docs.index), and pass by='group'."
            )
        by = () if by is None else tuple(ensure_list(by))
        # `_meta` is Dask's documented name for an empty frame with the same columns.
        # Without rows to inspect, any column of objects might be the text.
        object_columns = [name for name, dtype in docs.dtypes.items() if dtype.kind in "OU"]
        meta = docs._meta.astype(dict.fromkeys(object_columns, "string"))
        text = resolve_text_column(meta, text, [id, *by])
        options = Options(**select_term_options(keywords))
        query_terms = None if terms is None else validate_terms(terms)
        self.reader = PartitionReader(text, id, by, options, query_terms, docs.known_divisions)
        row = meta_nonempty(docs._meta).iloc[:1].copy()
        row[text] = "word"
        #: One dummy document. Reading it raises any error about the columns before `compute`.
        self.example = CorpusIndex(self.reader.read_partition(row).documents, Options())
        if by:
            docs = docs.shuffle(list(dict.fromkeys(by)), shuffle_method="tasks")
        # The optimiser may merge files into one partition once a task reads them. Force that
        # now, because every pass needs the same partitions. test_optimize_freezes_partitions
        # checks this use of `optimize`, which Dask documents only for analysis.
        docs = docs.map_partitions(lambda frame: frame, meta=docs._meta, enforce_metadata=False)
        self.frame = docs.optimize(fuse=False)
        # Unlike Dask's partition_info, these stay correct when only some partitions are computed.
        self.indices = dd.from_pandas(pd.Series(range(self.frame.npartitions)), chunksize=1)

    def build_summary(self) -> Any:
        """Return the delayed summary of all partitions, merged in a tree."""
        level = self.map_delayed(summarize_partition, _delay_value(self.reader))
        merge = dask.delayed(merge_summaries)
        while len(level) > 1:
            level = [merge(*batch) for batch in batched(level, _FAN_IN, strict=False)]
        return level[0]

    def map_delayed(self, function: Callable[..., Any], *args: Any) -> list[Any]:
        """Return the delayed `function(partition, *args)` of each partition."""
        settings = {"enforce_metadata": False, "align_dataframes": False, "clear_divisions": True}
        results = self.frame.map_partitions(function, *args, meta=(None, object), **settings)
        # to_delayed() fuses, unlike compute(). An unfused read does not wait for the model, so
        # idle workers would accumulate text.
        return list(results.to_delayed())


def _delay_value(value: Any) -> Any:
    """Return `value` as one node of the graph, which Dask neither traverses nor hashes."""
    return dask.delayed(value, pure=False, traverse=False)


def _build_frame(partitions: list[Any], meta: pd.DataFrame) -> Any:
    """Build a Dask DataFrame whose only source is `partitions`.

    Dask treats a frame that is mapped from two sources as unaligned even with its own
    columns, and would shuffle it for every filter.
    """
    with dask.config.set({"dataframe.convert-string": False}):
        return dd.from_delayed(partitions, meta, verify_meta=False)


def build_scores(
    docs: Any,
    terms: Any,
    weighting: str | Weighting,
    reference: Any,
    keep: Any,
    keywords: Mapping[str, Any],
    n: int | None = None,
) -> Any:
    """Return the lazy table of `tfidf` or, if `n` is set, of `top_terms`."""
    weighting = resolve_weighting(weighting)
    if reference is not None:
        reference = read_reference(reference, keywords)
        model = FittedModel.from_corpus(reference, weighting)
        warn_if_single_document(model.fitted)
        keywords = {**keywords, **model.options.to_dict()}
        if isinstance(docs, dd.DataFrame) and keywords.get("text") is None:
            keywords["text"] = find_fitted_column(docs, model.text, "reference=")
    source = _Partitions(docs, keywords, terms if reference is None else None)

    # A two-document model shows which columns and passes the weighting needs.
    dummy_model = FittedModel.from_corpus(build_corpus_index(["word", "other"], {}), weighting)
    keep = None if keep is None else ensure_list(keep)
    plan = tasks.ScoringPlan(source.reader, dummy_model, keep, n)
    meta = plan.build_table(source.example).iloc[:0]

    if reference is not None:
        terms = None if terms is None else look_up_terms(reference, terms)
        plan = replace(plan, model=model, terms=terms)
        delayed_plan = _delay_value(plan).add_partitions(source.build_summary())
    else:
        delayed_plan = _delay_value(plan).fit_model(source.build_summary())
        if replace(dummy_model.fitted, pivot=weighting.pivot).needs_pivot:
            norm_sums = source.map_delayed(tasks.sum_partition_norms, source.indices, delayed_plan)
            delayed_plan = delayed_plan.set_pivot(*norm_sums)
    arguments = source.indices, delayed_plan, _delay_value(meta)
    return _build_frame(source.map_delayed(tasks.score_partition, *arguments), meta)


def build_frequencies(docs: Any, terms: Any, keywords: Mapping[str, Any]) -> Any:
    """Return the lazy table of `document_frequency`."""
    summary = _Partitions(docs, keywords, terms).build_summary()
    meta = pd.DataFrame({"term": pd.Series(dtype=STRING_DTYPE), "df": pd.Series(dtype="int64")})
    return _build_frame([dask.delayed(tasks.build_frequency_table)(summary)], meta)
