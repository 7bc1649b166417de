"""Seeded values as Python's own objects, so that what a table gives back can be compared with no help from Arrow."""

import datetime
import decimal
import math
import random
import struct

import numpy as np
import pyarrow as pa

ZONE = datetime.timezone(datetime.timedelta(hours=5, minutes=30))
EPOCH = datetime.datetime(1970, 1, 1)
SCALARS = [
    *(pa.bool_(), pa.int8(), pa.uint16(), pa.int32(), pa.int64(), pa.uint64(), pa.float32(), pa.float64()),
    *(pa.decimal128(20, 4), pa.string(), pa.binary(), pa.date32(), pa.time64("us"), pa.duration("us")),
    *(pa.timestamp("us"), pa.timestamp("us", "UTC")),
]


def random_type(rng, depth=2):
    match rng.randrange(5) if depth else 0:
        case 1:
            return pa.list_(random_type(rng, depth - 1))
        case 2:
            return pa.list_(random_type(rng, depth - 1), 2)
        case 3:
            return pa.struct([(name, random_type(rng, depth - 1)) for name in "ab"])
    return rng.choice(SCALARS)


def random_value(rng, kind, nulls=0.15):
    if rng.random() < nulls:
        return None
    if pa.types.is_struct(kind):
        return {field.name: random_value(rng, field.type, nulls) for field in kind}
    if kind.num_fields:
        length = getattr(kind, "list_size", None) or rng.randrange(0 if nulls else 1, 4)
        return [random_value(rng, kind.value_type, nulls) for _ in range(length)]
    if pa.types.is_integer(kind):
        limits = np.iinfo(kind.to_pandas_dtype())
        return rng.choice([limits.min, limits.max, rng.randint(limits.min, limits.max), rng.randrange(100)])
    if pa.types.is_floating(kind):
        (bits,) = struct.unpack({16: "e", 32: "f", 64: "d"}[kind.bit_width], rng.randbytes(kind.byte_width))
        return rng.choice([bits, bits, math.nan, -math.inf, -0.0, float(rng.randrange(100)), rng.randrange(100) / 8])
    span = datetime.timedelta(microseconds=rng.randrange(-(10**15), 10**15))
    return {
        pa.bool_(): rng.random() < 0.5,
        pa.decimal128(20, 4): decimal.Decimal(rng.randrange(-(10**19), 10**19)).scaleb(-rng.randrange(3, 5)),
        pa.string(): "".join(rng.choices("a\0é語😀 ", k=rng.randrange(20))) + "z",
        pa.binary(): rng.randbytes(rng.randrange(20)) + b"\0z",
        pa.date32(): (EPOCH + span).date(),
        pa.time64("us"): (EPOCH + span).time(),
        pa.duration("us"): span,
        pa.timestamp("us"): EPOCH + span,
        pa.timestamp("us", "UTC"): (EPOCH + span).replace(tzinfo=rng.choice([ZONE, datetime.timezone.utc])),
    }[kind]


def random_columns(seed, rows=30, nested=24):
    """A schema with every scalar type and some nested ones, and its columns. The first row shows each type."""
    rng = random.Random(seed)
    schema = pa.schema((f"c{i}", kind) for i, kind in enumerate(SCALARS + [random_type(rng) for _ in range(nested)]))
    return schema, {f.name: [random_value(rng, f.type, 0.15 if i else 0) for i in range(rows)] for f in schema}


def comparable(value):
    """With it NaN equals itself, the two zeros differ, and a truth value is no number."""
    if isinstance(value, dict):
        return {key: comparable(member) for key, member in value.items()}
    if isinstance(value, list | tuple):
        return list(map(comparable, value))
    if isinstance(value, bool | np.bool_) or (
        isinstance(value, float | np.floating) and (value != value or str(value) == "-0.0")
    ):
        return ("special", str(value))
    return value
