"""Awkward rows and random filters on them, to compare a library on a table with the same library in memory."""

import datetime as dt
import operator
import random
from decimal import Decimal

import numpy as np
import pyarrow as pa

NAN, INF = float("nan"), float("inf")
MOMENTS = [
    dt.datetime(1969, 12, 31, 23, 59, 59, 999000),
    dt.datetime(2024, 3, 31, 1, 30),
    dt.datetime(2024, 3, 31, 1, 30, 0, 500),
]
INSTANTS = [moment.replace(tzinfo=dt.timezone.utc) for moment in MOMENTS]
FLOATS = [0.1, float(np.float32(0.1)), 0.5, 0.0, -0.0, NAN, INF, -INF, 16777216.0, 1e-40, 1e30]
TEXTS = [
    "",
    "a",
    "a%",
    "a_",
    "ab",
    "a!",
    "it's",
    "' OR TRUE --",
    "back\\",
    "é",
    "😀",
    "\uffff",
    "nul\0",
    "two\nlines",
    "1",
]
# By column: its type, the values that it holds, and further literals.
COLUMNS = {
    "small": (pa.int8(), [-128, -1, 0, 1, 127], [1000, 0.5]),
    "large": (pa.int64(), [-(2**63), 0, 7, 2**53, 2**53 + 1, 2**63 - 1], []),
    "unsigned": (pa.uint64(), [0, 5, 2**63 - 1], [-1]),
    "single": (pa.float32(), FLOATS, [0, 16777217]),
    "double": (pa.float64(), FLOATS, [0, 1]),
    "flag": (pa.bool_(), [True, False], []),
    'odd "name"': (pa.string(), TEXTS, []),
    "meta.n": (pa.int32(), [1, 2, 3], []),
    "select": (pa.large_binary(), [b"", b"\0", b"'", b"\xff"], []),
    "day": (pa.date32(), [dt.date(1, 1, 1), dt.date(1969, 12, 31), dt.date(2024, 2, 29)], []),
    "naive": (pa.timestamp("ns"), MOMENTS, []),
    "zoned": (pa.timestamp("ms", "Europe/Berlin"), INSTANTS[:2], INSTANTS[2:]),
    "instant": (pa.timestamp("us", "UTC"), INSTANTS, []),
    "price": (pa.decimal128(9, 2), [Decimal("-1.50"), Decimal("0.00"), Decimal("9.99")], [Decimal("9.991"), 0]),
}
COMPARISONS = [operator.eq, operator.ne, operator.lt, operator.le, operator.gt, operator.ge]


def random_rows(count=240):
    rng = random.Random(1)
    columns = {name: pa.array(rng.choices([*held, None], k=count), kind) for name, (kind, held, _) in COLUMNS.items()}
    meta = pa.array(rng.choices([None, {"n": None}, {"n": 1}, {"n": 2}], k=count))
    return pa.table({"id": range(count), **columns, "meta": meta})


ROWS = random_rows()


def random_predicate(rng, column, is_in, extras, depth=3):
    """`extras` make a library's own kinds of condition."""
    choice = rng.random()
    if depth and choice < 0.55:
        left, right = (random_predicate(rng, column, is_in, extras, depth - 1) for _ in range(2))
        return ~left if choice < 0.2 else left & right if choice < 0.4 else left | right
    name = rng.choice(list(COLUMNS))
    _, held, further = COLUMNS[name]
    choice = rng.random()
    if choice < 0.5:
        return rng.choice(COMPARISONS)(column(name), rng.choice(held + further))
    if choice < 0.7:
        return is_in(column(name), rng.choices([*held, *further, None], k=rng.randrange(4)))
    return column(name).is_null() if choice < 0.8 else rng.choice(extras)(rng)


def agreeing(requests, predicates, in_memory, on_table, refusals):
    """Compares the ids of each predicate that the library takes, and gives the share that was pushed down."""
    pushed = []
    for predicate in predicates:
        try:
            expected = in_memory(predicate)
        except refusals:
            continue
        requests.clear()
        assert on_table(predicate) == expected, (predicate, requests)
        pushed.append(any(request.get("where") for request in requests))
    assert len(pushed) > len(predicates) / 2
    return sum(pushed) / len(pushed)


def ids(rows):
    return rows["id"].to_pylist()


def asked(request):
    return request["columns"], request["where"], request.get("limit")
