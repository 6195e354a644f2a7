"""Bar charts: each document's top terms, each group's key terms, and one term's scores."""

from collections.abc import Mapping, Sequence
from itertools import chain
from typing import Any, Unpack

import numpy as np
import pandas as pd
lazy from matplotlib.axes import Axes

from tfidf_nb import validation
from tfidf_nb.analysis.keyness import find_nonempty_groups
from tfidf_nb.analysis.top_terms import warn_if_keyness_applies
from tfidf_nb.backend.arrays import Floats, compute_row_sizes
from tfidf_nb.corpus.arguments import CorpusOptions, add_corpus_options
from tfidf_nb.corpus.lookup import look_up_terms
from tfidf_nb.corpus.public import build_corpus_index
from tfidf_nb.display import selection
from tfidf_nb.display.formatting import format_inline_label, format_number
from tfidf_nb.display.groups import build_ordered_groups
from tfidf_nb.plot import figure
from tfidf_nb.plot.figure import BLUE, ORANGE, Panels
from tfidf_nb.plot.fonts import LabelFormatter
from tfidf_nb.scoring.scored import score_documents
from tfidf_nb.scoring.term_scores import build_dense_array, select_term_scores
from tfidf_nb.stats.comparison import compare_groups
from tfidf_nb.weighting.scheme import Weighting

_MAX_BAR_COUNT, _MAX_LABEL_COUNT = 25, 200
_NONSIGNIFICANT_OPACITY = 0.4


def _compute_height(bar_count: int) -> float:
    return 0.95 + 0.2 * min(max(bar_count, 3), _MAX_LABEL_COUNT)


def _draw_bars(
    ax: Axes, labels: Sequence[Any], values: Floats, slot_count: int, formatter: LabelFormatter
) -> None:
    """Draw horizontal bars from the top down, on an axis that fits `slot_count` bars."""
    figure.style_axes(ax, "x")
    ax.tick_params(axis="y", left=False, length=0)
    ax.barh(range(len(values)), values, 0.74, color=np.where(values < 0, ORANGE, BLUE))
    ax.set_ylim(max(slot_count, 1) - 0.4, -0.6)
    formatter.set_tick_labels(ax.yaxis, labels, _MAX_LABEL_COUNT, slanted=False)
    if not np.any(values):
        ax.set_xlim(0, 1)
    ax.xaxis.set_major_formatter("{x:,g}")
    figure.set_round_ticks(ax.xaxis, 3)


def _draw_panels(
    ax: Any, titles: list[list[Any]], rankings: list[pd.Series[Any]], n: int, name_lines: int
) -> Panels:
    """Draw the first `n` terms of each ranking in a panel. A ranking's name labels the x axis.

    Each title is a name and any further lines. The name is fitted into `name_lines` lines.
    """
    terms = [ranking.index[:n].tolist() for ranking in rankings]
    tie_counts = [selection.count_ties_after(ranking.to_numpy(), n) for ranking in rankings]
    slot_count, panel_count = max(map(len, terms)) + any(tie_counts), len(rankings)
    formatter = LabelFormatter(chain(*titles, *terms))
    titles = [formatter.wrap_label(name, 28, name_lines) + rest for name, *rest in titles]
    bars_width = max(1.7, 3.6 / panel_count, 1.2 * formatter.measure_max_width(chain(*titles)))
    width = bars_width + formatter.measure_max_width(chain(*terms))
    height = _compute_height(slot_count + max(map(len, titles)) - 1)
    column_count = min(panel_count, 2 if width > 4.5 else 3 if panel_count in (5, 6, 9) else 4)
    panels = figure.get_panels(ax, width + 0.2, height, panel_count, column_count)
    for index, panel in enumerate(panels):
        _draw_bars(panel, terms[index], rankings[index].to_numpy()[:n], slot_count, formatter)
        panel.set_title("\n".join(titles[index]), **formatter.text_properties)
        if tie_counts[index]:
            text, transform = f"tied with {tie_counts[index]:,} more", panel.get_yaxis_transform()
            panel.text(0.02, n, text, size="small", alpha=0.7, va="center", transform=transform)
        if ax is not None or index >= panel_count - column_count:
            panel.set_xlabel(rankings[index].name)
    return panels


@add_corpus_options
def top_terms(
    docs: Any,
    n: int = 10,
    *,
    documents: Any = None,
    weighting: str | Weighting = "textbook",
    ax: Any = None,
    **options: Unpack[CorpusOptions],
) -> Panels:
    """Draw each document's highest-scoring terms, in a panel with its own order and scale.

    Parameters
    ----------
    n : int
        The number of terms for each document. A panel notes further terms that tie with the last.
    documents : label or list of labels, optional
        The documents to draw; by default up to 12, evenly spaced. Scores always come from the
        whole corpus.
    ax : array of matplotlib Axes, optional
        Where to draw, one for each document. By default a new figure.

    Returns
    -------
    ndarray
        The Axes, one for each document.

    Examples
    --------
    >>> [ax.get_title() for ax in tn.plot.top_terms(tn.datasets.fox(), 3)]
    ['Doc1', 'Doc2', 'Doc3', 'Doc4', 'Doc5']
    """
    n = validation.validate_integer("n", n)
    scored = score_documents(docs, weighting, options)
    warn_if_keyness_applies(scored)
    max_count = figure.get_default_panel_count(ax)
    rows, labels, note = selection.select_documents(scored.corpus_index, documents, max_count)
    tables = selection.build_top_term_tables(scored, rows)
    score_label = figure.format_score_label(weighting)
    rankings = [table.set_index("term")["tfidf"].rename(score_label) for table in tables]
    titles = [[label if isinstance(label, str) else format_inline_label(label)] for label in labels]
    panels = _draw_panels(ax, titles, rankings, n, name_lines=1)
    figure.add_note(panels[0], note, "Choose with documents=.", is_new_figure=ax is None)
    return panels


@add_corpus_options
def keyness(
    docs: Any,
    groups: Any = None,
    n: int = 10,
    *,
    method: str = "dispersion",
    count: str | None = None,
    only: Any = None,
    ax: Any = None,
    **options: Unpack[CorpusOptions],
) -> Panels:
    """Draw the terms that most distinguish each group, in the order of `tn.keyness`.

    Each group has a panel. The bars of differences that are not significant are pale.

    Parameters
    ----------
    groups : column name, list of them, Series, or the table from `topics`, optional
        The group that each document is in. By default each document is a group.
    n : int
        The number of terms for each group. A panel notes further terms that tie with the last.
    only : group or list of groups, optional
        The groups to draw; by default up to 12, evenly spaced. Each is still compared with all
        other groups.
    ax : array of matplotlib Axes, optional
        Where to draw, one for each group. By default a new figure.

    Returns
    -------
    ndarray
        The Axes, one for each group.

    Examples
    --------
    >>> axes = tn.plot.keyness({"A": "tax tax tax war", "B": "tax war war war"})
    >>> [label.get_text() for label in axes[1].get_yticklabels()]
    ['war', 'tax']
    """
    n = validation.validate_integer("n", n)
    corpus_index = build_corpus_index(docs, options)
    grouping = build_ordered_groups(corpus_index, groups)
    find_nonempty_groups(corpus_index, grouping.codes, groups)
    if only is None:
        # A group whose terms are all excluded has text, but no bars.
        nonempty_ids = np.unique(grouping.codes[compute_row_sizes(corpus_index.counts.indptr) > 0])
        max_count = figure.get_default_panel_count(ax)
        indices, note = selection.select_evenly_spaced(len(nonempty_ids), max_count, "groups")
        selected_ids = nonempty_ids[indices].tolist()
    else:
        selected_ids, note = grouping.find_indices(only, "only"), ""
    comparison = compare_groups(
        corpus_index, grouping.codes, method=method, count=count, selected_groups=selected_ids
    )
    tables = [comparison[comparison["group"] == group_id] for group_id in selected_ids]
    titles = [[grouping.titles[group_id]] for group_id in selected_ids]
    if groups is not None or corpus_index.documents.by:
        noun = "row" if corpus_index.documents.by else "document"
        for title, size in zip(titles, grouping.sizes[selected_ids], strict=True):
            title.append(validation.format_count(size, noun))
    score_label = "log-odds (z-score)" if method == "log_odds" else "log-likelihood (G²)"
    rankings = [table.set_index("term")["score"].rename(score_label) for table in tables]
    panels = _draw_panels(ax, titles, rankings, n, name_lines=3)
    for panel, table in zip(panels, tables, strict=True):
        for bar, is_significant in zip(panel.containers[-1], table["significant"], strict=False):
            bar.set_alpha(1 if is_significant else _NONSIGNIFICANT_OPACITY)
    advice = "Choose with only=." if note else ""
    if not all(table["significant"].head(n).all() for table in tables):
        note = f"Pale bars could be chance. {note}"
    figure.add_note(panels[0], note, advice, is_new_figure=ax is None)
    return panels


@add_corpus_options
def term(
    docs: Any,
    term: str | Mapping[str, Any],
    *,
    documents: Any = None,
    weighting: str | Weighting = "textbook",
    ax: "Axes | None" = None,
    **options: Unpack[CorpusOptions],
) -> "Axes":
    """Draw one term's score in each document.

    Parameters
    ----------
    documents : label or list of labels, optional
        The documents to draw. By default all, in order; or, of more than 25, those where the
        term scores highest.

    Returns
    -------
    matplotlib Axes

    Examples
    --------
    >>> [label.get_text() for label in tn.plot.term(tn.datasets.fox(), "fox").texts]
    ['0.0248', '0', '0.0319', '0.0558', '0.0372']
    """
    if not (isinstance(term, str) or (isinstance(term, Mapping) and len(term) == 1)):
        raise TypeError(
            f"term={validation.format_value(term)} must be one term, such as 'fox'. "
            "For several, use tn.plot.heatmap or tn.plot.trend."
        )
    scored = score_documents(docs, weighting, options)
    [resolved_term] = look_up_terms(scored.corpus_index, term)
    column = select_term_scores(scored, [resolved_term])
    counts, values = build_dense_array(column, "count").ravel(), build_dense_array(column).ravel()
    rows, note = np.arange(len(values)), ""
    if documents is not None:
        rows = selection.select_documents(scored.corpus_index, documents, _MAX_BAR_COUNT).rows
    elif len(values) > _MAX_BAR_COUNT:
        matching_rows = counts.nonzero()[0]
        matching_rows = matching_rows[np.argsort(-values[matching_rows], kind="stable")]
        rows = matching_rows[:_MAX_BAR_COUNT]
        tie_count = selection.count_ties_after(values[matching_rows], _MAX_BAR_COUNT)
        note = f"In {len(matching_rows):,} of {len(values):,} documents"
        note += f"; showing the {len(rows)} highest." if len(rows) < len(matching_rows) else "."
        note += f" The last is tied with {tie_count:,} more." if tie_count else ""
    labels = scored.corpus_index.documents.labels.take(rows).tolist()
    formatter = LabelFormatter([resolved_term.label, *labels])
    bars_width = max(4.6, 2 + 1.2 * formatter.measure_max_width([resolved_term.label]))
    width = bars_width + formatter.measure_max_width(labels)
    axes = figure.get_axes(ax, width, _compute_height(len(rows)))
    axes.margins(x=0.18)
    _draw_bars(axes, labels, values[rows], len(rows), formatter)
    bars: Any = axes.containers[-1]
    value_labels = [format_number(value) for value in values[rows]]
    axes.bar_label(bars, value_labels, padding=3, size="small", in_layout=False)
    title = f"'{formatter(resolved_term.label)}' in each document"
    axes.set_title(title, **formatter.text_properties)
    axes.set_xlabel(figure.format_score_label(weighting))
    figure.add_note(axes, note, is_new_figure=ax is None)
    return axes
