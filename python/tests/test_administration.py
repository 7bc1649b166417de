"""What the command can do to a table, from Python."""

import pickle
import sys
import time
from datetime import datetime, timezone

import lance
import pyarrow as pa
import pytest

import sarissa
from sarissa import CorruptTableError, _progress


def test_columns_are_added_renamed_and_dropped(make_table):
    table = make_table(2)
    table.add_column("score", pa.float32())
    table.add_column(pa.field("tags", pa.list_(pa.string())))
    table.rename_column("text", "body")
    first = table.drop_column("id", key="once")

    assert table.drop_column("id", key="once") == sarissa.Commit(first.version, first.rows, repeated=True)
    assert table.take([1]).to_pylist() == [{"body": "row 1", "score": None, "tags": None}]
    with pytest.raises(sarissa.InvalidInputError, match="a name and a type"):
        table.add_column("x", "float")


def test_every_read_has_the_metadata_of_the_schema(connection):
    table = connection.create_table("described", pa.table({"a": [1]}).replace_schema_metadata({"labels": "x"}))
    reads = [table, table.scan(), table.scan(where="a > 0"), table.read(table.plan()[0]), table.take([0])]

    assert [read.schema.metadata for read in reads] == [{b"labels": b"x"}] * 5


def test_an_update_assigns_sql_and_says_what_it_made_stale(make_table):
    table = make_table(5)
    table.backfill("size", lambda batch: [len(text) for text in batch["text"].to_pylist()], inputs=["text"])
    table.add_column('odd = "name"', pa.int64())

    commit = table.update({"text": "upper(text) || '!'", 'odd = "name"': "id * 2"}, where="id % 2 = 1")

    assert (commit.rows, commit.stale_cells) == (2, 2)
    assert table.take([3], columns=["text", 'odd = "name"']).to_pylist() == [{"text": "ROW 3!", 'odd = "name"': 6}]
    assert table.update({"id": "0"}, where="id < 0").version == table.version == commit.version
    assert table.update({"id": "id + 1"}).rows == 5
    for values, message in [({"txt": "'a'"}, "no column 'txt'"), ({"id": 1}, "SQL expression"), ({}, "at least one")]:
        with pytest.raises(sarissa.InvalidInputError, match=message):
            table.update(values)
    with pytest.raises(sarissa.InvalidInputError, match="no column 'fr'.*single quotes"):
        table.update({"text": "fr"})


def test_an_overwrite_keeps_the_history_and_its_tags(make_table):
    table = make_table(5)
    table.tag("first")
    before = table.info().time
    time.sleep(0.01)
    table.overwrite({"id": [9]})

    assert [table.count(version=version) for version in (None, "first", before)] == [1, 5, 5]
    assert table.tags() == {"first": 1}
    assert table.history(2).select(["version", "operation"]).to_pydict() == {
        "version": [3, 2],
        "operation": ["overwrite", "tag"],
    }
    assert table.history()["time"][1].as_py() == before <= datetime.now(timezone.utc)
    table.delete_tag("first")
    assert table.tags() == {}
    with pytest.raises(sarissa.InvalidInputError, match="any zone"):
        table.count(version=datetime.now())


def test_an_index_prunes_what_explain_shows(connection):
    table = connection.create_table("indexed", {"key": [i * 7919 % 20_000 for i in range(20_000)]})
    table.create_index("key", "bloom")

    assert table.info().indexes == {"key": ["bloom"]}
    assert table.explain("key = 5").rows_scanned <= 2 * 4096
    table.drop_index("key", "bloom")
    assert table.explain("key = 5").rows_scanned == 20_000
    with pytest.raises(sarissa.InvalidInputError, match="zonemap or bloom"):
        table.create_index("key", "btree")


def test_a_sample_follows_its_seed(make_table):
    table = make_table()
    ids = table.sample(10, ["id"], seed=1, where="id >= 20")["id"].to_pylist()

    assert len(set(ids)) == 10 and min(ids) >= 20
    assert table.sample(99, ["id"], seed=1, where="id >= 20")["id"].to_pylist()[:10] == ids
    assert table.sample(50) != table.sample(50)


def test_verify_names_a_damaged_file(server, make_table):
    table = make_table(5)
    assert (table.verify().ok, table.checksum().files, table.coordinator()) == (True, 0, "storage")
    file = next((server.root / table.name / "data").rglob("*.lance"))
    file.write_bytes(bytes([file.read_bytes()[0] ^ 1]) + file.read_bytes()[1:])

    with pytest.raises(CorruptTableError, match=file.name) as raised:
        table.verify()
    report = pickle.loads(pickle.dumps(raised.value)).report
    assert not report.ok and file.name in report.problems[0]


def test_a_table_is_exported_and_imported(server, connection, make_table, monkeypatch):
    monkeypatch.chdir(server.root)
    table = make_table(25)
    table.delete("id = 3")

    report = table.export("out.lance", version=1)
    assert (report.version, report.rows, list(table.tags())) == (1, 25, [report.pin])
    assert lance.dataset(server.root / "out.lance").to_table() == table.scan(version=1).read_all()
    copy = connection.import_table("copy", "out.lance", columns=["id"], copy=True)
    table.unpin_export("out.lance")
    assert (copy.schema.names, copy.count(), table.tags()) == (["id"], 25, {})


@pytest.mark.flight
def test_a_server_reaches_nothing_outside_its_root(connection, make_table, tmp_path):
    table = make_table(1)
    lance.write_dataset(pa.table({"secret": [1]}), tmp_path / "private")
    for place in (tmp_path / "private", "../private", f"file://{tmp_path}/private"):
        for call in (table.export, table.unpin_export, lambda dataset: connection.import_table("t", dataset)):
            with pytest.raises(sarissa.InvalidInputError, match="no other place"):
                call(place)
    with pytest.raises(sarissa.InvalidInputError, match="no other place"):
        table.switch_coordinator("storage")


def test_a_notebook_shows_names_as_text(connection):
    table = connection.create_table("<b>", {"<script>": [1, 2, 3]})
    table.backfill("a&b", lambda batch: batch["<script>"], inputs=["<script>"], function_version="<i>")
    table.append({"<script>": [4]})

    shown, status = table._repr_html_(), table.status()._repr_html_()
    assert "&lt;b&gt;, version" in shown and "4 rows" in shown and ">a&amp;b<" in shown
    assert "&lt;i&gt;" in status and "flex:3 " in status and "flex:1 " in status
    assert "<script>" not in shown + status


@pytest.mark.engine
def test_long_work_has_a_bar_only_where_someone_watches(make_table, monkeypatch, capsys):
    table = make_table(1)
    monkeypatch.setattr(_progress, "_DELAY_SECONDS", 0)

    def work():
        table.append(pa.table({"id": range(1234)}).to_reader())
        with _progress.waiting("Compacting"):
            time.sleep(0.1)
        return capsys.readouterr().err

    assert work() == ""
    monkeypatch.setitem(sys.modules, "ipykernel", sys)
    assert "1,234 rows" in (shown := work()) and "Compacting: 00:0" in shown


@pytest.mark.engine
def test_a_write_shows_its_time_while_it_reads_the_first_rows(connection, monkeypatch, capsys):
    monkeypatch.setattr(_progress, "_DELAY_SECONDS", 0)
    monkeypatch.setitem(sys.modules, "ipykernel", sys)

    def slow():
        deadline = time.monotonic() + 10
        while "slow: 00:0" not in capsys.readouterr().err:
            assert time.monotonic() < deadline
            time.sleep(0.01)
        yield {"id": 1}

    table = connection.create_table("slow", slow())
    capsys.readouterr()
    assert table.append(slow()).rows == 1
