"""The step-by-step derivation of one term's scores, as numbers and sentences."""

import math
from collections.abc import Callable
from dataclasses import dataclass
from functools import partial
from typing import Any, NamedTuple

import numpy as np

from tfidf_nb.backend.arrays import Ints
from tfidf_nb.corpus.lookup import explain_cleaned_term, suggest_spellings
from tfidf_nb.corpus.near_matches import find_near_matches
from tfidf_nb.display.formatting import format_inline_label, format_number, mark_ties
from tfidf_nb.documents.grouping import GROUP_KEY_COLUMN
from tfidf_nb.scoring.term_scores import MAX_LISTED_ITEMS, TermScores
from tfidf_nb.validation import format_count, format_value
from tfidf_nb.weighting.formulas import IDF, NORM, SYMBOLS, TF, Formula
from tfidf_nb.weighting.scheme import get_weighting_name

type LabelFormatter = Callable[[int], str]


class Step(NamedTuple):
    """A title, the formula in symbols, and (document label or "", equation) pairs."""

    title: str
    formula: str
    lines: list[tuple[str, str]]


@dataclass(frozen=True, eq=False)
class Derivation:
    """The content of an explanation. It has no reference to the corpus, so it is safe to pickle."""

    quoted_term: str
    weighting: str
    n_documents: int
    reason: str | None
    notes: list[str]
    steps: list[Step]
    conclusion: str

    @property
    def context(self) -> str:
        """A short description of N and the weighting."""
        return f"N = {format_count(self.n_documents, 'document')}, {self.weighting} weighting"


def build_derivation(
    term_scores: TermScores, document: int | None, format_label: LabelFormatter | None = None
) -> Derivation:
    """Derive a term's score at position `document`, or in all documents if it is None.

    `format_label` maps a position to a display name. By default it formats the label.
    """
    labels = term_scores.scored.corpus_index.documents.labels
    format_label = format_label or (lambda row: format_inline_label(labels[row]))
    return _DerivationBuilder(term_scores, format_label).build_derivation(document)


def _format_equation(left: str, value: float) -> str:
    return left if left == format_number(value) else f"{left} = {format_number(value)}"


def _format_ordinal(n: int) -> str:
    if n <= 3:
        return ("first", "second", "third")[n - 1]
    suffix = "th" if 11 <= n % 100 <= 13 else {1: "st", 2: "nd", 3: "rd"}.get(n % 10, "th")
    return f"{n:,}{suffix}"


def _join_truncated(items: Any, format_item: Callable[[Any], str] = str) -> str:
    """Format the first `MAX_LISTED_ITEMS` of `items`, followed by the number that are omitted."""
    text = ", ".join(map(format_item, items[:MAX_LISTED_ITEMS]))
    omitted_count = len(items) - MAX_LISTED_ITEMS
    return f"{text} and {omitted_count:,} more" if omitted_count > 0 else text


class _DerivationBuilder:
    """Formats the equations and the sentences of a `Derivation`."""

    def __init__(self, term_scores: TermScores, format_label: LabelFormatter) -> None:
        self.term_scores, self.format_label = term_scores, format_label
        self.term, self.quoted_term = term_scores.term, format_value(term_scores.term.label)
        self.corpus_index, self.scores = term_scores.scored.corpus_index, term_scores.scored.scores
        self.weighting = self.scores.fitted.weighting
        self.df, self.row_count = len(term_scores.rows), self.scores.counts.row_count
        self.blank_count = self.row_count - self.corpus_index.nonempty_document_count

    def build_derivation(self, document: int | None) -> Derivation:
        rows = np.arange(self.row_count) if document is None else np.array([document])
        notes = self._describe_merged_forms() + self._describe_near_matches()
        if self.df and len(rows) > MAX_LISTED_ITEMS:
            rows = self.term_scores.top_documents
            notes.insert(0, self._describe_selection(rows))
        if self.blank_count:
            verb = "counted in" if self.weighting.count_blanks else "left out of"
            notes.append(f"{format_count(self.blank_count, 'blank document')}: {verb} N.")
        reason = self._explain_zero_score(document)
        return Derivation(
            quoted_term=self.quoted_term,
            weighting=get_weighting_name(self.weighting),
            n_documents=self.scores.fitted.n,
            reason=reason,
            notes=notes if self.df else [],
            steps=self._build_steps(rows) if self.df else [],
            conclusion=reason or self._build_conclusion(document),
        )

    def _describe_selection(self, rows: Ints) -> str:
        values, total = self.term_scores.factors.tfidf, f"of {self.row_count:,} documents"
        if len(rows) == self.df:
            verb = "holds" if self.df == 1 else "hold"
            return f"Showing the {self.df} {total} that {verb} it; .table has all."
        listed = self.term_scores.gather_values(values, rows)
        tie_count = mark_ties(values, listed[-1]).sum() - mark_ties(listed, listed[-1]).sum()
        tie_note = f" (the last is level with {tie_count:,} more)" if tie_count else ""
        return f"Showing the {len(rows)} highest {total}{tie_note}; .table has all."

    def _describe_merged_forms(self) -> list[str]:
        forms, notes = list(self.term.form_counts), []
        if self.term.column >= 0 and self.corpus_index.options.stem is not None:
            forms = self.corpus_index.vocabulary.list_normalized_forms(self.term.column)
        if [form for form, _ in forms] not in ([], [self.term.label]):
            prefix = "Counted together" if len(forms) > 1 else "Counted"
            listed = _join_truncated(forms, lambda item: f"{item[0]} ({item[1]:,})")
            notes.append(f"{prefix}, in all documents: {listed}.")
        if self.term.excluded_tokens:
            notes.append(f"Hidden, and so left out: {_join_truncated(self.term.excluded_tokens)}.")
        return notes

    def _describe_near_matches(self) -> list[str]:
        form_counts, cross_row_count = find_near_matches(self.corpus_index, self.term)
        notes = []
        if form_counts:
            forms = sorted(form_counts, key=lambda form: (-form_counts[form], form))
            names = [f"{format_value(form)} ({form_counts[form]:,})" for form in forms]
            notes.append(
                "With other punctuation, which must be typed to be counted, the text has "
                f"{_join_truncated(names)}."
            )
        if cross_row_count:
            by, text = self.corpus_index.documents.by, self.corpus_index.documents.rows.text_column
            keys = "groups" if GROUP_KEY_COLUMN in by else repr(by[0] if len(by) == 1 else list(by))
            column = "" if text is None else f"[{text!r}]"
            notes.append(
                f"Not counted: {format_count(cross_row_count, 'occurrence')} split between rows. "
                "If the rows are lines of one text, join them first: "
                f"docs.groupby({keys}){column}.agg('\\n'.join)."
            )
        return notes

    def _format_formula(self, formula: Formula, get_input: Callable[..., Any] | None = None) -> str:
        """Format `formula` in symbols, or with the value of `get_input(key)` for each input."""

        def format_field(key: str) -> str:
            if key == "log":
                return "ln" if self.weighting.base == math.e else f"log{self.weighting.base:g}"
            if key in ("k1", "b", "slope"):
                return f"{getattr(self.weighting, key):g}"
            return SYMBOLS.get(key, key) if get_input is None else format_number(get_input(key))

        return formula.template.format_map({key: format_field(key) for key in formula.inputs})

    def _get_idf_input(self, key: str) -> Any:
        inputs = {"df": self.df, "total": self.term.total_count}
        return inputs[key] if key in inputs else self.scores.fitted.get_constant(key)

    def _get_row_input(self, row: int, count: int, key: str) -> Any:
        value: Any = count if key == "count" else self.scores.get_input(key)
        return value[row] if key in self.scores.document_inputs else value

    def _build_steps(self, rows: Ints) -> list[Step]:
        term_scores, scores, weighting = self.term_scores, self.scores, self.weighting
        tf_formula, idf_formula = TF[weighting.tf], IDF[weighting.idf]
        columns = term_scores.counts, term_scores.factors.tf, term_scores.factors.tfidf
        values = [term_scores.gather_values(column, rows) for column in columns]
        idf, is_relative = term_scores.idf, weighting.tf == "relative"
        tf_lines, norm_lines, product_lines = [], [], []
        for row, count, tf, tfidf in zip(rows.tolist(), *values, strict=True):
            label, get_input = self.format_label(row), partial(self._get_row_input, row, count)
            left = self._format_formula(tf_formula, get_input)
            # The textbook writes 0/8; the other formulas are not defined at 0.
            is_defined = count or (is_relative and get_input("length"))
            tf_lines.append((label, _format_equation(left, tf) if is_defined else "0 (not there)"))
            tf_factor = left if is_relative and is_defined else format_number(tf)
            product = f"{tf_factor} × {format_number(idf)}"
            if weighting.norm and scores.raw_norms is not None and scores.norms is not None:
                left = self._format_formula(NORM[weighting.norm], get_input)
                norm = _format_equation(left, scores.raw_norms[row])
                norm_lines.append((label, norm if scores.raw_norms[row] else f"{norm}, taken as 1"))
                product += f" / {format_number(scores.norms[row])}"
            product_lines.append((label, _format_equation(product, tfidf)))

        df_line = "", f"DF = {self.df:,} ({_join_truncated(term_scores.rows, self.format_label)})"
        idf_line = "", _format_equation(self._format_formula(idf_formula, self._get_idf_input), idf)
        idf_symbols = self._format_formula(idf_formula)
        steps = [
            Step("Term frequency", f"tf = {self._format_formula(tf_formula)}", tf_lines),
            Step("Document frequency", "DF = documents that hold the term", [df_line]),
            Step("Inverse document frequency", f"idf = {idf_symbols}", [idf_line]),
        ]
        if weighting.norm is None:
            return [*steps, Step("TF-IDF", "tfidf = tf × idf", product_lines)]
        norm = f"norm = {self._format_formula(NORM[weighting.norm])}"
        steps.append(Step("Norm, over the document's terms", norm, norm_lines))
        return [*steps, Step("TF-IDF", "tfidf = tf × idf / norm", product_lines)]

    def _explain_zero_score(self, document: int | None) -> str | None:
        """Return the reason that the term is absent or scores 0; None if its score is positive."""
        term, fitted = self.quoted_term, self.scores.fitted
        if self.term.exclusion_reason or not self.df:
            return self.term.exclusion_reason or self._explain_absence()
        if document is not None and document not in self.term_scores.rows:
            label = self.format_label(document)
            return f"{term} is not in {label}, so its tf and its score there are 0."
        if self.term_scores.idf != 0:
            return None
        if self.weighting.idf == "c-tfidf":
            return (
                f"The documents' mean length is {format_number(fitted.mean_length)}, which "
                f"rounds down to 0, so every idf is 0 and {term} scores 0 everywhere."
            )
        with_text = "" if fitted.n == self.row_count else " with text"
        location = f"every document{with_text}"
        if self.df < fitted.n:
            location = f"{self.df:,} of the {fitted.n:,} documents{with_text}, half or more"
        return f"{term} is in {location}, so its idf is 0 and it scores 0 everywhere."

    def _explain_absence(self) -> str:
        label = self.term.label
        if reason := explain_cleaned_term(self.corpus_index, label):
            return reason
        near_matches = "".join(f" {note}" for note in self._describe_near_matches())
        suggestion = near_matches or suggest_spellings(self.corpus_index, label)
        return f"{self.quoted_term} is in no document, so it has no idf and scores 0.{suggestion}"

    def _describe_rank(self, row: int, value: float) -> str:
        """Describe the rank of the score `value` among the terms of `row`."""
        values = self.scores.score_rows(slice(row, row + 1)).tfidf
        ties, terms = mark_ties(values, value), format_count(len(values), "term")
        if self.term.column < 0:
            # A phrase, a pattern or a dictionary's entry is not among those terms, so has no rank.
            return f"it outscores {np.count_nonzero((values < value) & ~ties):,} of {terms}"
        if len(values) == 1:
            return "it is the only term"
        rank = _format_ordinal(1 + int(np.count_nonzero((values > value) & ~ties)))
        if tie_count := int(np.count_nonzero(ties)) - 1:
            return f"it ranks joint {rank} of {terms}, with {format_count(tie_count, 'other')}"
        return f"it ranks {rank} of {terms}"

    def _build_conclusion(self, document: int | None) -> str:
        row = self.term_scores.top_documents[0] if document is None else document
        values = self.term_scores.factors.tfidf
        value = values[self.term_scores.rows.searchsorted(row)]
        score, label = format_number(value), self.format_label(row)
        rank = self._describe_rank(row, value)
        if document is not None:
            return f"{self.quoted_term} scores {score} in {label}, where {rank}."
        if tie_count := int(np.count_nonzero(mark_ties(values, value))) - 1:
            score += f", level with {format_count(tie_count, 'other document')}"
        sentence = f"{self.quoted_term} scores highest in {label} ({score}), where {rank}."
        if self.df == self.row_count:
            return sentence
        absent = format_count(self.row_count - self.df, "document")
        blank = f" ({self.blank_count:,} blank)" if self.blank_count else ""
        return f"{sentence} It is absent from {absent}{blank}, where it scores 0."
