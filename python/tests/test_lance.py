"""Import and export, compared with what pylance writes and reads."""

import datetime
import decimal
import os
import random

import lance
import pyarrow as pa
import pytest

SCALARS = {
    pa.int8(): lambda r: r.randrange(-128, 128),
    pa.uint64(): lambda r: r.getrandbits(64),
    pa.float64(): lambda r: r.uniform(-1e9, 1e9),
    pa.bool_(): lambda r: r.random() < 0.5,
    pa.string(): lambda r: "é語 " * r.randrange(4),
    pa.large_binary(): lambda r: r.randbytes(r.randrange(9)),
    pa.date32(): lambda r: r.randrange(20_000),
    pa.timestamp("us", "UTC"): lambda r: r.getrandbits(50),
    pa.decimal128(12, 3): lambda r: decimal.Decimal(r.randrange(10**12)).scaleb(-3),
}


def random_type(r, depth=2):
    kind = r.randrange(6) if depth else 0
    if kind == 1:
        return pa.list_(random_type(r, depth - 1))
    if kind == 2:
        return pa.struct([(f"f{i}", random_type(r, depth - 1)) for i in range(r.randint(1, 3))])
    if kind == 3 and depth == 2:
        return pa.list_(pa.float32(), r.randint(1, 8))
    return r.choice(list(SCALARS))


def random_value(r, kind):
    if r.random() < 0.2:
        return None
    if pa.types.is_struct(kind):
        return {field.name: random_value(r, field.type) for field in kind}
    if pa.types.is_fixed_size_list(kind):
        return [r.random() for _ in range(kind.list_size)]
    if pa.types.is_list(kind):
        return [random_value(r, kind.value_type) for _ in range(r.randrange(4))]
    return SCALARS[kind](r)


def random_rows(r, count=100):
    kinds = [random_type(r) for _ in range(12)]
    columns = {f"c {i}": pa.array([random_value(r, kind) for _ in range(count)], kind) for i, kind in enumerate(kinds)}
    table = pa.table({"id": range(count), **columns})
    schema = table.schema.set(0, pa.field("id", pa.int64(), False, {"unit": "rows"}))
    return table.cast(schema).replace_schema_metadata({"origin": "test"})


def assert_same(actual, expected):
    assert actual.schema.remove_metadata().equals(expected.schema.remove_metadata(), check_metadata=True)
    assert actual.to_pylist() == expected.to_pylist()


def change_at_random(r, dataset, name):
    """One step of a history that pylance makes. It keeps `id`, and returns the new version."""
    column = r.choice(dataset.schema.names[1:])
    match r.randrange(7):
        case 0:
            fields = list(dataset.schema)[1:]
            rows = [{"id": r.getrandbits(40), **{f.name: random_value(r, f.type) for f in fields}} for _ in range(40)]
            lance.write_dataset(pa.Table.from_pylist(rows, dataset.schema), dataset.uri, mode="append")
        case 1:
            dataset.delete(f"id % 11 = {r.randrange(11)}")
        case 2:
            kind = random_type(r)
            values = [random_value(r, kind) for _ in range(dataset.count_rows())]
            dataset.add_columns(pa.table({name: pa.array(values, kind)}))
        case 3:
            dataset.alter_columns({"path": column, "name": name})
        case 4:
            dataset.drop_columns([column])
        case 5:
            dataset.update({"id": "id + 1000"}, where=f"id % 5 = {r.randrange(5)}")
        case _:
            dataset.optimize.compact_files(target_rows_per_fragment=70)
    return lance.dataset(dataset.uri)


@pytest.mark.parametrize("seed", range(int(os.environ.get("SEEDS", 2))))
def test_random_histories_on_both_sides_keep_their_rows(sarissa, tmp_path, seed):
    r = random.Random(seed)
    source, table, out = tmp_path / "source.lance", tmp_path / "table", tmp_path / "out.lance"
    dataset = lance.write_dataset(random_rows(r), source, max_rows_per_file=30, data_storage_version="2.0")
    for step in range(10):
        dataset = change_at_random(r, dataset, f"step{step}")
    sarissa("import", table, source)
    assert_same(sarissa.scan(table), dataset.to_table())

    some = f"id BETWEEN {r.randrange(50)} AND {r.randrange(50, 100)}"
    steps = [
        ["backfill", table, "--set", "twice = id * 2"],
        ["delete", table, "--where", f"id < {r.randrange(40)}"],
        ["update", table, "--set", "id = -id", "--where", some],
        ["compact", table, "--target-rows", r.randrange(40, 200)],
        ["column", "rename", table, r.choice(dataset.schema.names[1:]), "renamed"],
    ]
    for step in r.sample(steps, 3):
        sarissa(*step)
    sarissa("export", table, out)
    assert_same(lance.dataset(out).to_table(), sarissa.scan(table))


@pytest.mark.parametrize(("seed", "file_version", "new_names"), [(1, "2.0", False), (2, "2.1", True)])
def test_import_has_the_rows_of_a_dataset_with_a_history(sarissa, tmp_path, seed, file_version, new_names):
    r = random.Random(seed)
    source, table = tmp_path / "source.lance", tmp_path / "table"
    dataset = lance.write_dataset(
        random_rows(r),
        source,
        max_rows_per_file=30,
        data_storage_version=file_version,
        enable_v2_manifest_paths=new_names,
    )
    dataset.add_columns({"twice": "id * 2", "small": "cast(id as int)"})
    dataset.drop_columns([f"c {i}" for i in r.sample(range(1, 12), 4)])
    dataset.alter_columns({"path": "c 0", "name": "renamed"}, {"path": "small", "data_type": pa.int64()})
    # Updating some columns of every row replaces their field ids with tombstones in the earlier files.
    updates = pa.table({"id": range(100), "twice": range(100, 0, -1)}, dataset.to_table(["id", "twice"]).schema)
    dataset.merge_insert("id").when_matched_update_all().execute(updates)
    dataset.delete(f"id % 9 = {r.randrange(9)}")
    dataset.create_scalar_index("id", "BTREE", name="by_id")
    dataset.tags.create("chosen", dataset.version)
    expected = dataset.to_table()
    dataset.delete("id < 50")

    report = sarissa("import", table, source, "--tag", "chosen")

    assert report["rows"] == expected.num_rows
    assert report["warnings"] == ["These Lance indexes are left behind: by_id."]
    dataset.tags.delete("chosen")
    lance.write_dataset(pa.table({"other": [1]}), source, mode="overwrite").cleanup_old_versions(
        datetime.timedelta(0), delete_unverified=True, error_if_tagged_old_versions=False
    )
    assert len(lance.dataset(source).versions()) == 2
    assert_same(sarissa.scan(table), expected)
    sarissa("export", table, tmp_path / "out")
    assert_same(lance.dataset(tmp_path / "out").to_table(), expected)
    assert lance.dataset(tmp_path / "out").schema.metadata == {b"origin": b"test"}


def test_export_has_the_rows_of_a_table_with_a_history(sarissa, tmp_path):
    rows = random_rows(random.Random(3))
    table, out = tmp_path / "my table", tmp_path / "out.lance"
    with pa.ipc.new_file(tmp_path / "rows.arrow", rows.schema) as writer:
        writer.write(rows)
    sarissa("create", table, tmp_path / "rows.arrow", "--rows-per-fragment", 30)
    sarissa("backfill", table, "--set", "twice = id * 2", "--set", "label = 'n' || id")
    sarissa("column", "drop", table, "c 1")
    sarissa("delete", table, "--where", "id IN (3, 31, 99)")
    sarissa("export", table, out)
    first = sarissa.scan(table)

    sarissa("backfill", table, "--job", "late", "--no-publish", "--set", "thrice = id * 3")
    sarissa("compact", table)
    sarissa("publish", table, "late")
    sarissa("update", table, "--set", "twice = -1", "--where", "id = 40")
    sarissa("column", "rename", table, "c 2", "renamed")
    report = sarissa("export", table, out)
    sarissa("cleanup", table, "--older-than", "0s")

    dataset = lance.dataset(out)
    dataset.validate()
    assert (report["rows"], report["lance_version"], dataset.version) == (97, 2, 2)
    assert_same(dataset.to_table(), sarissa.scan(table))
    assert_same(lance.dataset(out, version=1).to_table(), first)
    assert dataset.to_table(["thrice"], filter="twice = -1").to_pylist() == [{"thrice": 120}]
    assert dataset.take([3], ["id", "label"]).to_pylist() == [{"id": 4, "label": "n4"}]


def test_blobs_and_odd_names_are_carried(sarissa, tmp_path):
    schema = pa.schema(
        [
            pa.field("image", pa.large_binary(), metadata={"lance-encoding:blob": "true"}),
            pa.field("😀", pa.string()),
            pa.field("id", pa.int64()),
        ]
    )
    rows = pa.table([[b"png", b"jpeg"], ["a", None], [1, 2]], schema=schema)
    lance.write_dataset(rows, tmp_path / "source", data_storage_version="2.0", enable_stable_row_ids=True)

    report = sarissa("import", tmp_path / "table", tmp_path / "source")

    assert "Row ids change" in report["warnings"][0]
    assert sarissa.scan(tmp_path / "table").to_pylist() == rows.to_pylist()
    assert sarissa("count", tmp_path / "table", "--where", "\"😀\" = 'a'")["rows"] == 1
    assert "Column 'image'" in sarissa("export", tmp_path / "table", tmp_path / "out")["warnings"][0]
    assert lance.dataset(tmp_path / "out").to_table().to_pylist() == rows.to_pylist()
