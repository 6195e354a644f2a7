"""Each formula's display template and implementation.

The parameter names of a formula's function are also the fields of its template.
"""

import math
from collections.abc import Callable
from typing import Any, NamedTuple

import numpy as np
import pyarrow.compute as pc

from tfidf_nb.backend.arrays import Floats


class Formula(NamedTuple):
    """A `str.format` template, and the function that evaluates it."""

    template: str
    compute: Callable[..., Any]

    @property
    def inputs(self) -> tuple[str, ...]:
        """The parameter names of `compute`."""
        code = self.compute.__code__
        return code.co_varnames[: code.co_argcount]

    def __call__(self, get_constant: Callable[[str], Any], **arrays: Any) -> Floats:
        """Evaluate the formula on `arrays`, calling `get_constant` for its other `inputs`."""
        values = (arrays[name] if name in arrays else get_constant(name) for name in self.inputs)
        return np.asarray(self.compute(*values), np.float64)


def get_log_function(base: float) -> Callable[[Any], Floats]:
    """Return the logarithm function for `base`. Uses Arrow: NumPy's rounding varies by CPU."""
    if kernel := {math.e: pc.ln, 2: pc.log2, 10: pc.log10}.get(base):
        return lambda x: np.array(kernel(np.asarray(x, np.float64)))
    return lambda x: get_log_function(math.e)(x) / math.log(base)


#: The display names of inputs in a symbolic formula.
SYMBOLS = frozendict(
    n="N",
    max_count="highest count",
    mean_count="mean count",
    mean_length="mean length",
    total="total count",
    weight_sum="Σ tf × idf",
    square_sum="Σ (tf × idf)²",
    distinct="distinct terms",
)

TF = frozendict(
    relative=Formula("{count}/{length}", lambda count, length: count / length),
    raw=Formula("{count}", lambda count: count),
    binary=Formula("min({count}, 1)", lambda count: np.minimum(count, 1)),
    log=Formula("1 + {log}({count})", lambda count, log: 1 + log(count)),
    log_average=Formula(
        "(1 + {log}({count})) / (1 + {log}({mean_count}))",
        lambda count, mean_count, log: (1 + log(count)) / (1 + log(mean_count)),
    ),
    augmented=Formula(
        "0.5 + 0.5 × {count}/{max_count}", lambda count, max_count: 0.5 + 0.5 * count / max_count
    ),
    sqrt=Formula("√({count})", lambda count: np.sqrt(count)),
    bm25=Formula(
        "{count} / ({count} + {k1} × (1 − {b} + {b} × {length}/{mean_length}))",
        lambda count, length, mean_length, k1, b: (
            count / (count + k1 * (1 - b + b * length / mean_length))
        ),
    ),
)

IDF = frozendict(
    {
        "plain": Formula("{log}({n}/{df})", lambda n, df, log: log(n / df)),
        "smooth": Formula(
            "{log}((1 + {n})/(1 + {df})) + 1", lambda n, df, log: log((1 + n) / (1 + df)) + 1
        ),
        "probabilistic": Formula(
            "{log}(max(1, ({n} − {df})/{df}))", lambda n, df, log: log(np.maximum(1, (n - df) / df))
        ),
        "bm25": Formula(
            "{log}(1 + ({n} − {df} + 0.5)/({df} + 0.5))",
            lambda n, df, log: log(1 + (n - df + 0.5) / (df + 0.5)),
        ),
        "c-tfidf": Formula(
            "{log}(1 + floor({mean_length})/{total})",
            lambda mean_length, total, log: log(1 + math.floor(mean_length) / total),
        ),
        None: Formula("1", lambda: 1),
    }
)

NORM = frozendict(
    l1=Formula("{weight_sum}", lambda weight_sum: weight_sum),
    l2=Formula("√({square_sum})", lambda square_sum: np.sqrt(square_sum)),
    pivoted=Formula(
        "(1 − {slope}) × {pivot} + {slope} × √({square_sum})",
        lambda square_sum, pivot, slope: (1 - slope) * pivot + slope * np.sqrt(square_sum),
    ),
    pivoted_unique=Formula(
        "(1 − {slope}) × {pivot} + {slope} × {distinct}",
        lambda distinct, pivot, slope: (1 - slope) * pivot + slope * distinct,
    ),
    characters=Formula("√({characters})", lambda characters: np.sqrt(characters)),
)
