"""What `clean=True` costs on real text, and that no shape of text costs more than linear time.

python benchmarks/cleaning.py [DIRECTORY]
"""

from functools import partial

from common import format_milliseconds, load_corpora, measure_best_times, print_header, print_row

import tfidf_nb as tn

# What a text starts with, and what it then repeats.
SHAPES = [
    *[("", unit) for unit in ["<", "<a", "<br>", "<a x='", '<a x="<a y=\' " ', "<!--", "<script>"]],
    *[("", unit) for unit in ["&", "&a", "&amp;", "http://", "http://a(", "www.", ".com/"]],
    *[("", unit) for unit in ["a@", "a@b.", "end.It", "ab:", "_", "_x000D_", "\x1b[", "#a", "😀"]],
    ("<a", " x=1"),
    ("<a", " "),
    ("a@", "b."),
    ("http://a(", "b,"),
    ("a.B", "b'"),
    ("a", "\u200c"),
]


def benchmark_corpora():
    print_header("`sparse_matrix`", "`clean=False`", "`clean=True`", "Cost")
    for name, table in load_corpora().items():
        runs = [partial(tn.sparse_matrix, table.text, clean=clean) for clean in (False, True)]
        raw_seconds, clean_seconds = measure_best_times(*runs, seconds=2)
        print_row(
            name,
            format_milliseconds(raw_seconds),
            format_milliseconds(clean_seconds),
            f"{clean_seconds / raw_seconds - 1:+.0%}",
        )


def benchmark_worst_cases():
    print_header("Text", "250 kB", "1 MB", "Growth (4× is linear)")
    for start, unit in SHAPES:
        texts = [start + unit * (size // len(unit.encode())) for size in (250_000, 1_000_000)]
        runs = [partial(tn.Corpus, [text, "fox"], symbols=True) for text in texts]
        small, large = measure_best_times(*runs, seconds=0, min_rounds=2)
        print_row(
            f"`{start!a} + {unit!a} * n`",
            format_milliseconds(small),
            format_milliseconds(large),
            f"{large / small:.1f}×",
        )


if __name__ == "__main__":
    benchmark_corpora()
    benchmark_worst_cases()
