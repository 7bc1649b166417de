"""Seeded columns of any type, with the kinds of values for which Lance chooses its different encodings."""

import json
from dataclasses import dataclass, field

import numpy as np
import pyarrow as pa

FIXED = [
    *(pa.int8(), pa.uint8(), pa.int16(), pa.uint16(), pa.int32(), pa.uint32(), pa.int64(), pa.uint64()),
    *(pa.float16(), pa.float32(), pa.float64(), pa.date32(), pa.duration("ms"), pa.timestamp("ns")),
    *(pa.timestamp("us", "UTC"), pa.decimal128(30, 4), pa.decimal256(60, 2), pa.binary(3), pa.binary(16)),
]
VARIABLE = [pa.string(), pa.string(), pa.large_string(), pa.binary(), pa.large_binary()]
ENCODINGS = [
    {"lance-encoding:compression": "zstd"},
    {"lance-encoding:compression": "lz4"},
    {"lance-encoding:compression": "fsst"},
    {"lance-encoding:compression": "none"},
    {"lance-encoding:compression": "zstd", "lance-encoding:bss": "on"},
    {"lance-encoding:structural-encoding": "fullzip"},
    {"lance-encoding:structural-encoding": "miniblock"},
    {"lance-encoding:rle-threshold": "1.0"},
]
BLOB_V1 = {"lance-encoding:blob": "true"}
BLOB_V2 = {"ARROW:extension:name": "lance.blob.v2"}
BLOB_V2_TYPE = pa.struct([("data", pa.large_binary()), ("uri", pa.string())])
SMALL_SIDECARS = {
    "lance-encoding:blob-inline-size-threshold": "200",
    "lance-encoding:blob-dedicated-size-threshold": "100000",
    "lance-encoding:blob-pack-file-size-threshold": "500000",
}
PACKED = {"lance-encoding:packed": "true", "packed": "true"}
WORDS = b"the of and table column row value page file Lance reads a token 12 http://example.org/ ".split(b" ")

# Each blob is a read of its own, and some are files of their own.
BLOBS_MAX = 5000


@dataclass
class Column:
    """The values that a writer is given, and those that a table should then have."""

    given: pa.Array
    expected: pa.Array
    metadata: dict = field(default_factory=dict)

    def field(self, name):
        return pa.field(name, self.given.type, metadata=self.metadata)

    @property
    def is_blob(self):
        return BLOB_V1.items() <= self.metadata.items() or BLOB_V2.items() <= self.metadata.items()


def plain(values, metadata=None):
    return Column(values, values, metadata or {})


def blobs_v2(values, metadata=None):
    parts = [values, pa.nulls(len(values), pa.string())]
    given = pa.StructArray.from_arrays(parts, fields=list(BLOB_V2_TYPE), mask=values.is_null())
    return Column(given, values, {**BLOB_V2, **(metadata or {})})


class RandomColumns:
    """Makes columns that a file version can hold. `size` is always about the bytes of one value."""

    def __init__(self, seed, version):
        self.random = np.random.default_rng(seed)
        self.version = version
        self.open_lists = 0

    def pick(self, *choices):
        return choices[self.random.integers(len(choices))]

    def column(self, rows, size, depth=3):
        scalars = [self.fixed, self.fixed, self.variable, self.variable, self.vector, self.special]
        nested = [
            self.list,
            self.list,
            self.list,
            self.struct,
            self.struct,
            self.map if self.version == "2.2" else self.list,
        ]
        if depth and self.random.random() < 0.55:
            return self.pick(*nested)(rows, size, depth - 1)
        column = self.pick(*scalars)(rows, size)
        if not column.metadata and self.random.random() < 0.3:
            column.metadata = self.pick(*ENCODINGS)
        return column

    def nulls(self, count):
        """Nulls may be absent, rare, common or everywhere, and may come in stretches that fill whole pages."""
        share = self.pick(0, 0, 0, 0, 0.001, 0.1, 0.1, 0.5, 0.999, 1)
        mask = self.random.random(count) < share
        if self.random.random() < 0.15:
            start, end = sorted(self.random.integers(count + 1, size=2))
            mask[start:end] = self.pick(True, False)
        return mask

    def numbers(self, count, bits):
        """Numbers below 2^bits: constant, of a few values, in runs, ascending, small, or of any size."""
        anything = self.random.integers(0, 2**bits, count + 300, dtype=np.uint64)
        match self.random.integers(7):
            case 0:
                return np.full(count, anything[0])
            case 1:
                return anything[self.random.integers(self.pick(2, 20, 300), size=count)]
            case 2:
                return anything[np.arange(count) // self.pick(3, 40, 255, 256, 5000)]
            case 3:
                return np.arange(count, dtype=np.uint64) & np.uint64(2**bits - 1)
            case 4:
                return anything[:count] >> np.uint64(self.random.integers(bits))
            case _:
                return anything[:count]

    def values(self, kind, mask):
        count = len(mask)
        if pa.types.is_boolean(kind):
            return pa.array(self.numbers(count, 1) == 1, mask=mask)
        if pa.types.is_floating(kind):
            return pa.array(((self.numbers(count, 40) - 2.0**39) / 2.0**27).astype(kind.to_pandas_dtype()), mask=mask)
        words = np.zeros((count, -(-kind.byte_width // 8)), np.uint64)
        words[:, 0] = self.numbers(count, min(64, kind.bit_width))
        if pa.types.is_decimal(kind):
            words[words[:, 0] >= 2**63, 1:] = 2**64 - 1
        data = np.ascontiguousarray(words.view(np.uint8)[:, : kind.byte_width])
        return pa.Array.from_buffers(kind, count, [validity(mask), pa.py_buffer(data.reshape(-1))])

    def fixed(self, count, size):
        return plain(self.values(self.pick(*FIXED, pa.bool_(), pa.bool_()), self.nulls(count)))

    def lengths(self, count, mean):
        """Lengths that are equal, spread evenly, mostly 0, or have a long tail."""
        mean = max(1, mean)
        match self.random.integers(5):
            case 0:
                return np.full(count, mean)
            case 1:
                return self.random.integers(2 * mean + 1, size=count) * (
                    self.random.random(count) < self.pick(0, 0.01, 0.5)
                )
            case 2:
                return np.minimum(self.random.pareto(2, count) * mean, min(300 * mean, mean + 500_000)).astype(int)
            case _:
                return self.random.integers(2 * mean + 1, size=count)

    def texts(self, kind, mask, size):
        distinct = max(1, min(len(mask), self.pick(1, 30, 3000, len(mask), len(mask), len(mask))))
        offsets = np.cumsum(np.append(0, self.lengths(distinct, self.pick(min(size, 8), min(size, 100), size, size))))
        if kind in (pa.binary(), pa.large_binary()):
            data = self.random.bytes(int(offsets[-1]))
        else:
            prose = b" ".join(self.random.choice(WORDS, 3001))
            data = prose * (offsets[-1] // len(prose) + 1)
        pool = pa.Array.from_buffers(pa.large_binary(), distinct, [None, pa.py_buffer(offsets), pa.py_buffer(data)])
        indexes = np.arange(len(mask)) if distinct == len(mask) else self.random.integers(distinct, size=len(mask))
        return pool.take(pa.array(indexes, mask=mask)).cast(kind)

    def variable(self, count, size):
        return plain(self.texts(self.pick(*VARIABLE), self.nulls(count), size))

    def vector(self, count, size):
        kind = self.pick(pa.float32(), pa.float32(), pa.float16(), pa.uint8(), pa.int64(), pa.bool_())
        sizes = [max(1, min(self.pick(1, 3, 16, 130, 768), size // 4))] + self.pick([], [], [], [2])
        count *= int(np.prod(sizes))
        values = self.values(kind, self.nulls(count) & self.pick(True, False, False))
        for length in sizes:
            count //= length
            kind = pa.list_(values.type, length)
            values = pa.Array.from_buffers(kind, count, [validity(self.nulls(count))], children=[values])
        return plain(values)

    def special(self, count, size):
        """What Lance stores in a way of its own."""
        mask = self.nulls(count)
        match self.pick("dictionary", "dictionary", "json", "packed", "null", *["blob"] * 3 * (count <= BLOBS_MAX)):
            case "dictionary":
                values = self.pick(self.texts(pa.string(), mask, min(size, 30)), self.values(pa.int64(), mask))
                return Column(values.dictionary_encode(), values)
            case "json":
                documents = [json.dumps(self.document(3), separators=(",", ":"), ensure_ascii=False) for _ in range(50)]
                indexes = pa.array(self.random.integers(50, size=count), mask=mask)
                values = pa.ExtensionArray.from_storage(pa.json_(), pa.array(documents).take(indexes))
                return plain(values) if count < 100_000 else self.variable(count, size)
            case "packed":
                whole = np.zeros(count, bool)
                parts = [self.values(self.pick(*FIXED), whole) for _ in range(self.pick(1, 2, 3))]
                parts += [self.texts(pa.string(), whole, size)] * (self.version == "2.2" and self.pick(0, 1))
                return plain(pa.StructArray.from_arrays(parts, [f"p{i}" for i in range(len(parts))]), PACKED)
            case "blob" if self.version == "2.2":
                return blobs_v2(self.texts(pa.large_binary(), mask, size), self.pick({}, SMALL_SIDECARS))
            # In a list, the writers of 2.1 record the nulls and lengths of the wrong blobs.
            case "blob" if self.version == "2.0" or not self.open_lists:
                return plain(self.texts(pa.large_binary(), mask & (self.version != "2.0"), size), BLOB_V1)
            case _:
                return plain(pa.nulls(count))

    def document(self, depth):
        """JSONB sorts an object's keys, so they are sorted here."""
        match self.random.integers(4 if depth else 1):
            case 1:
                return [self.document(depth - 1) for _ in range(self.random.integers(4))]
            case 2:
                return {f"k{i}": self.document(depth - 1) for i in range(self.random.integers(4))}
            case _:
                return self.pick(None, True, False, 0, -300, 2**40, 2**64 - 1, 0.25, -17.5, "", 'é "語"\n\\')

    def offsets(self, count, size):
        mean = self.pick(1, 3, max(1, min(size // 8, 400)))
        mask = self.nulls(count)
        offsets = np.cumsum(np.append(0, self.lengths(count, mean) * ~mask))
        return offsets, pa.array(mask), max(1, size // mean)

    def list(self, count, size, depth):
        if count > 2_000_000:
            return self.fixed(count, size)
        offsets, mask, size = self.offsets(count, size)
        self.open_lists += 1
        items = self.column(int(offsets[-1]), size, depth)
        self.open_lists -= 1
        kind, array = self.pick((pa.list_, pa.ListArray), (pa.list_, pa.ListArray), (pa.large_list, pa.LargeListArray))
        return Column(
            array.from_arrays(offsets, items.given, kind(items.field("item")), mask=mask),
            array.from_arrays(offsets, items.expected, mask=mask),
        )

    def map(self, count, size, depth):
        if count > 2_000_000:
            return self.fixed(count, size)
        offsets, mask, size = self.offsets(count, size)
        keys = pa.array(np.arange(offsets[-1])).cast(self.pick(pa.int32(), pa.string()))
        items = self.column(len(keys), size, depth)
        return Column(
            pa.MapArray.from_arrays(offsets, keys, items.given, pa.map_(keys.type, items.field("value")), mask=mask),
            pa.MapArray.from_arrays(offsets, keys, items.expected, mask=mask),
        )

    def struct(self, count, size, depth):
        parts = {f"f{i}": self.column(count, size, depth) for i in range(self.pick(1, 2, 3))}
        # Version 2.0 has no null structs.
        mask = pa.array(self.nulls(count) & (self.version != "2.0"))
        fields = [part.field(name) for name, part in parts.items()]
        return Column(
            pa.StructArray.from_arrays([part.given for part in parts.values()], fields=fields, mask=mask),
            pa.StructArray.from_arrays([part.expected for part in parts.values()], list(parts), mask=mask),
        )


def validity(mask):
    return pa.array(~mask).buffers()[1] if mask.any() else None


def given_table(columns):
    """The columns as a writer takes them, after a column `id` that counts from 0."""
    rows = len(next(iter(columns.values())).given)
    schema = pa.schema([("id", pa.int64()), *(column.field(name) for name, column in columns.items())])
    return pa.table([np.arange(rows), *(column.given for column in columns.values())], schema=schema)
