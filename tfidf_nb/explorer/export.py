"""Export the explorer's current list as a DataFrame, or as Python code that builds it."""

import ast
from collections.abc import Mapping
from itertools import chain, count
from typing import Any

import pandas as pd

from tfidf_nb.corpus.arguments import LAYOUT_OPTIONS
from tfidf_nb.explorer import overview
from tfidf_nb.explorer.corpus_config import CorpusConfig
from tfidf_nb.explorer.state import MAX_DOCUMENTS, MAX_PHRASES, MAX_TERMS, ExplorerState
from tfidf_nb.weighting.scheme import Weighting


def export_table(state: ExplorerState) -> pd.DataFrame:
    """Return the current list. The result may be cached, so copy it before mutating it."""
    if not state.in_overview:
        tab = state.reader.tab
        return state.hits.table if tab == "hits" else state.build_table(tab)
    if state.overview.members is not None and state.overview.group is None:
        return overview.compute_region_key_terms(state, state.selection_mask.tobytes())
    if not overview.can_compare(state, state.groups.codes):
        return state.topic_table.drop(columns="subtopic")
    groups = state.overview.groups_argument if state.overview.columns else state.topic_model
    return overview.build_key_terms(state, groups)


def export_code(state: ExplorerState, namespace: Mapping[str, Any]) -> str:
    """Return code that rebuilds the corpus and `export_table(state)` when run in `namespace`."""
    builder = _CodeBuilder(namespace)
    lines = builder.build_corpus_lines(state.config, builder.corpus)
    if state.overview.revision.model or (state.in_overview and not state.overview.columns):
        lines += builder.build_model_lines(state)
    lines += builder.build_table_lines(state)
    header = [f"import tfidf_nb as {builder.tn}", "", *builder.comments.values()]
    return "\n".join([*header, *lines, builder.table])


def _format_literal(value: Any) -> str | None:
    """Return the repr of `value` if it is a Python literal; no other repr may enter the code."""
    if isinstance(value, frozenset | set):
        return repr(sorted(value))
    try:
        ast.literal_eval(literal := repr(value))
    except SyntaxError, ValueError:
        return None
    return literal


class _CodeBuilder:
    """Generates code that assigns to no name in `namespace`, and reads only verified names."""

    def __init__(self, namespace: Mapping[str, Any]) -> None:
        self._namespace = namespace
        #: A comment for each argument of `explore` that no variable refers to.
        self.comments: dict[str, str] = {}
        is_imported = getattr(namespace.get("tn"), "__name__", None) == "tfidf_nb"
        self.tn = "tn" if is_imported else self._allocate_name("tn")
        self.corpus, self.table = self._allocate_name("corpus"), self._allocate_name("table")
        self.model = self._allocate_name("topic_model")

    def _allocate_name(self, name: str) -> str:
        candidates = chain([name], (f"{name}_{suffix}" for suffix in count(2)))
        return next(candidate for candidate in candidates if candidate not in self._namespace)

    def _find_variable(self, parameter: str, value: Any, is_valid: bool = True) -> str:
        """Return a name that is bound to `value`, or else an unbound name, which fails to run."""
        for name in (parameter, *self._namespace):
            # IPython rebinds `_` and similar names after each cell.
            if is_valid and self._namespace.get(name) is value and not name.startswith("_"):
                return name
        name = self._allocate_name(f"{parameter}_passed_to_explore")
        self.comments[name] = f"# First set {name}: no variable has the value that was explored."
        return name

    def _format_value(self, parameter: str, value: Any) -> str:
        if isinstance(value, Weighting):
            return f"{self.tn}.{value!r}"
        literal = None if hasattr(value, "__array__") else _format_literal(value)
        return literal or self._find_variable(parameter, value)

    def _format_keywords(self, keywords: Mapping[str, Any]) -> str:
        return "".join(f", {name}={self._format_value(name, keywords[name])}" for name in keywords)

    def build_corpus_lines(self, config: CorpusConfig, corpus: str) -> list[str]:
        source, lines, tn = config.source, [], self.tn
        docs = f"{tn}.datasets.fox()"
        if source.docs is not None:
            docs = self._find_variable("docs", source.docs, source.is_docs_unchanged())
        layout = {name: value for name, value in source.keywords.items() if name in LAYOUT_OPTIONS}
        # Use the corpus's normalized options: the original argument may be an exhausted generator.
        options = {name: source.get_option(name) for name in source.keywords if name not in layout}
        options = layout | options
        if config.edits:
            edited = self._allocate_name("edited")
            lines = [
                f"{edited} = {tn}.Corpus({docs}{self._format_keywords(layout)}).metadata",
                f"{edited}[{self._format_value('text', source.text_column)}] = [",
                *(f"    {text!r}," for text in config.edits),
                "]",
            ]
            docs, options = edited, {"text": source.text_column}
            options |= source.corpus_index.options.get_nondefault_values()
        options, suffix = options | config.overrides, ""
        if config.excluded_terms and isinstance(language := config.get_option("stop_words"), str):
            del options["stop_words"]
            excluded = sorted(config.excluded_forms)
            suffix = f", stop_words={tn}.stop_words({language!r}) | set({excluded!r})"
        lines.append(f"{corpus} = {tn}.Corpus({docs}{self._format_keywords(options)}{suffix})")
        if config.condition:
            lines.append(f"{corpus} = {corpus}.query({config.condition!r})")
        return lines

    def build_model_lines(self, state: ExplorerState) -> list[str]:
        """Replay the topic model's operations, each on the corpus that it was applied to."""
        model, lines = self.model, []

        def build_corpus(config: CorpusConfig | None) -> str:
            if config in {None, state.config}:
                return self.corpus
            name = self._allocate_name("earlier_corpus")
            lines.extend(self.build_corpus_lines(config, name))
            return name

        first, *edits = state.overview.revision.list_revisions()
        if first.model:
            value = self._find_variable("groups", first.model)
        else:
            corpus = build_corpus(edits[0].config if edits else None)
            value = f"{self.tn}.fit_topics({corpus}, {first.argument})"
        lines.append(f"{model} = {value}")
        for edit in edits:
            call = f"rename_topics({edit.argument!r})"
            if edit.operation == "split":
                call = f"split_topic({edit.argument!r}, docs={build_corpus(edit.config)})"
            lines.append(f"{model} = {model}.{call}")
        return lines

    def build_table_lines(self, state: ExplorerState) -> list[str]:
        if state.in_overview:
            return self._build_overview_lines(state)
        if state.reader.tab == "hits":
            return [self._format_call("search", f"{state.query!r}, {MAX_DOCUMENTS}")]
        index = f"{self.corpus}.metadata.index"
        label = _format_literal(state.document) or f"{index}[{state.reader.position}]"
        if state.reader.tab == "similar":
            return [self._format_call("similar", f"{label}, {MAX_DOCUMENTS}")]
        weighting = self._format_keywords({"weighting": state.weighting})
        predicate = "isna()" if pd.isna(state.document) else f"isin([{label}])"
        call = self._format_call("top_terms", f"{MAX_TERMS}{weighting}")
        if state.reader.tab == "phrases":
            call = self._format_call("extract_keyphrases", str(MAX_PHRASES))
        return [call, self._format_filter(f'{self.table}["document"].{predicate}')]

    def _build_overview_lines(self, state: ExplorerState) -> list[str]:
        tn, corpus, table = self.tn, self.corpus, self.table
        groups, mask, lines = self.model, f'{table}["score"] > 0', []
        if state.overview.columns:
            groups = self._allocate_name("groups")
            lines = [f"{groups} = {self._format_value('groups', state.overview.groups_argument)}"]
        lines.append(f"# For the map: {tn}.plot.map({corpus}, {groups})")
        if (members := state.overview.members) is not None and state.overview.group is None:
            selection, index = self._allocate_name("selection"), f"{corpus}.metadata.index"
            labels = _format_literal(state.selection) or f"{index}[{members.tolist()}]"
            lines.append(f"{selection} = {labels}")
            groups, mask = f"{index}.isin({selection})", f'{table}["group"] & ({mask})'
        elif not overview.can_compare(state, state.groups.codes):
            return [*lines, f"{table} = {groups}.assign_topics({corpus})"]
        call = self._format_call("keyness", f"{groups}, {overview.MAX_KEY_TERMS}")
        return [*lines, call, self._format_filter(mask)]

    def _format_call(self, function: str, arguments: str) -> str:
        return f"{self.table} = {self.tn}.{function}({self.corpus}, {arguments})"

    def _format_filter(self, mask: str) -> str:
        return f"{self.table} = {self.table}[{mask}].reset_index(drop=True)"
