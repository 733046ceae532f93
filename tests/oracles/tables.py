"""Small tables that are hard to split: ties, both zeros, infinities, nulls and sorted rows."""

import itertools

import numpy as np
import pyarrow as pa
from hypothesis import strategies as st

AWKWARD = [0.0, -0.0, np.inf, -np.inf, 1.0, np.nextafter(1, 2), 5e-324, -1e308, 0.5, np.nan, None]
SCHEMA = pa.schema({"y": pa.int8(), "s": pa.float64(), "w": pa.float64(), "f": pa.int64()})
ROW = st.fixed_dictionaries(
    {
        "y": st.sampled_from([0, 1, 0, 1, 0, 1, None]),
        "s": st.sampled_from(AWKWARD) | st.floats(-9, 9) | st.integers(0, 3).map(float),
        "w": st.sampled_from([1.0, 0.1, 2.5, 7.0, 1e-3, 0.0, None]),
        "f": st.sampled_from([1, 2, 3, 0, 10**10]),
    }
)


@st.composite
def cases(draw):
    """A table, its parts (some empty) and the options to analyse it with."""
    rows = draw(st.lists(ROW, max_size=60))
    rows += [{"y": y, "s": draw(st.floats(-9, 9)), "w": 1.5, "f": 1} for y in (0, 1)]
    table = pa.Table.from_pylist(rows, SCHEMA)
    if key := draw(st.sampled_from([None, "s", "y"])):
        table = table.sort_by([(key, draw(st.sampled_from(["ascending", "descending"])))])
    edges = [0, *sorted(draw(st.lists(st.integers(0, len(rows)), max_size=5))), len(rows)]
    parts = [table[start:stop] for start, stop in itertools.pairwise(edges)]
    options = {"direction": draw(st.sampled_from(["higher", "lower"])), "missing": "drop"}
    options["pos_label"] = draw(st.sampled_from([None, 0]))
    amounts = {k: c for k, c in [("sample_weight", "w"), ("frequency", "f")] if draw(st.booleans())}
    return table, parts, options, amounts


def columns(table, amounts):
    return {keyword: table[name] for keyword, name in amounts.items()}
