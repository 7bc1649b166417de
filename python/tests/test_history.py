"""Merges, changes, restores, purges and drops."""

import pickle
import shutil
from datetime import datetime, timedelta, timezone

import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc
import pytest
from conftest import TOKEN

from sarissa import (
    Commit,
    CommitUnknownError,
    IncompletePurgeError,
    InvalidInputError,
    NotFoundError,
    TakenBack,
    Threads,
    UnavailableError,
    connect,
)
from sarissa._channel import encode_schema


def counts(report):
    return report.updated, report.inserted, report.deleted, report.unchanged, report.unmatched


def cells(table, column="text"):
    rows = table.scan(["id", column]).read_all().to_pydict()
    return dict(zip(rows["id"], rows[column], strict=True))


def lose_first_reply(monkeypatch, channel, action=None, meanwhile=lambda: None):
    """The first put, or the first action of this name, does its work and then seems to fail."""
    call = "_send" if action is None else "_act"
    real, lost = getattr(channel, call), []

    def lose(*arguments):
        reply = real(*arguments)
        if not lost and action in (None, arguments[0] if action else None):
            lost.append(reply)
            meanwhile()
            raise UnavailableError("Socket closed")
        return reply

    monkeypatch.setattr(channel, call, lose)
    return lost


ROWS = pa.table({"text": ["row 0", "new", "added"], "id": [0, 1, 7]})


@pytest.mark.parametrize(
    "form", [lambda t: t, pa.Table.to_reader, pa.Table.to_pydict, pa.Table.to_pylist, pa.Table.to_pandas]
)
def test_an_upsert_takes_what_an_append_takes_and_makes_no_version_when_nothing_differs(make_table, form):
    table = make_table(3)
    first = table.merge(form(ROWS), on="id")
    assert (counts(first), first.version, first.repeated) == ((1, 1, 0, 1, 0), 2, False)
    assert cells(table) == {0: "row 0", 1: "new", 2: "row 2", 7: "added"}
    assert counts(table.merge(form(ROWS), on=["id"])) == (0, 0, 0, 3, 0)
    assert table.version == 2


def test_a_merge_attaches_deletes_and_counts_stale_cells(make_table):
    table = make_table(4)
    table.backfill("n", lambda batch: pc.utf8_length(batch["text"]), inputs=["text"])
    labels = [{"id": 1, "label": "a"}, {"id": 2}, {"id": 9, "label": "b"}]
    with pytest.raises(InvalidInputError, match="add_columns"):
        table.merge(labels, on="id")
    assert table.merge(labels, on="id", add_columns=True).unmatched == 1
    assert cells(table, "label") == {0: None, 1: "a", 2: None, 3: None}
    row_id = table.take([0], columns=["_rowid"])["_rowid"][0].as_py()
    assert table.merge({"_rowid": [row_id], "text": ["x"]}, on="_rowid").stale_cells == 1
    doomed = pd.DataFrame({"id": [3, 8], "reason": ["copy", "copy"]})
    assert counts(table.merge(doomed, on="id", when_matched="delete")) == (0, 0, 1, 0, 1)
    assert counts(table.merge(ROWS, on="id", when_matched="ignore")) == (0, 1, 0, 2, 0)
    assert counts(table.merge([], on="id")) == (0, 0, 0, 0, 0)


def test_a_refused_merge_changes_nothing(make_table):
    table = make_table(3)

    def broken():
        yield ROWS.to_batches()[0]
        raise RuntimeError("The source failed.")

    for data, options, words in [
        ([{"id": 0, "text": "x"}, {"id": 1}], {}, "Row 1 has no 'text'"),
        ({"id": [1, 1], "text": ["a", "b"]}, {}, "key"),
        ({"id": [None], "text": ["a"]}, {}, "null"),
        ({"text": ["a"]}, {}, "lacks the key column 'id'"),
        (ROWS, {"when_matched": "upsert"}, "must be update, delete or ignore"),
        (ROWS, {"on": []}, "at least one key"),
    ]:
        with pytest.raises(InvalidInputError, match=words):
            table.merge(data, **{"on": "id", **options})
    with pytest.raises(RuntimeError, match="The source failed"):
        table.merge(pa.RecordBatchReader.from_batches(ROWS.schema, broken()), on="id")
    assert table.version == 1


def test_a_repeat_under_a_key_says_so_with_the_first_counts(make_table):
    table = make_table(3)
    many = pa.table({"id": range(300_000), "text": ["a text of some length, for several messages"] * 300_000})
    first, again = (table.merge(many, on="id", key="m") for _ in range(2))
    assert (first.repeated, again.repeated, again.version) == (False, True, 2)
    assert counts(again) == counts(first) == (3, 299_997, 0, 0, 0)
    assert [table.append(many, key="a") for _ in range(2)] == [Commit(3, 300_000), Commit(3, 300_000, repeated=True)]
    assert table.append(ROWS, key="a").repeated
    with pytest.raises(InvalidInputError, match="lacks the key column"):
        table.merge(many.select(["text"]), on="id")
    assert [table.delete("id = 2", key="d").repeated for _ in range(2)] == [False, True]
    assert [table.restore(1, key="r").repeated for _ in range(2)] == [False, True]
    with pytest.raises(InvalidInputError, match="a restore has undone"):
        table.merge(ROWS, on="id", key="m")


def test_a_merge_whose_reply_is_lost_applies_once_and_keeps_its_counts(make_table, monkeypatch):
    table = make_table(3)
    lost = lose_first_reply(monkeypatch, table._channel, meanwhile=lambda: table.delete("id = 7"))
    report = table.merge(ROWS, on="id")
    assert lost and (counts(report), report.version, report.repeated) == ((1, 1, 0, 1, 0), 2, False)
    assert table.count() == 3


def test_a_merge_from_a_reader_whose_reply_is_lost_names_its_key(server, make_table, monkeypatch):
    with connect(server.uri, token=TOKEN) as other:
        table = other.table(make_table(3).name)
        lose_first_reply(monkeypatch, table._channel)
        with pytest.raises(CommitUnknownError) as raised:
            table.merge(ROWS.to_reader(), on="id")
        report = table.merge(ROWS.to_reader(), on="id", key=raised.value.key)
    assert (counts(report), report.repeated) == ((1, 1, 0, 1, 0), True)


def test_changes(make_table):
    table = make_table(3)
    table.merge(ROWS, on="id")
    table.delete("id = 2")
    table.compact()

    def changed(*versions, **options):
        rows = table.changes(*versions, **options).read_all().to_pylist()
        return sorted((row["_change"], row["text"]) for row in rows)

    assert table.changes(1).schema.names == ["id", "text", "_rowid", "_change"]
    assert table.changes(1, columns=[]).read_all().shape == (3, 2)
    assert changed(1) == changed(1, columns="text") == [("delete", "row 2"), ("insert", "added"), ("update", "new")]
    assert changed(1, until=2, changed_in=["id"]) == [("insert", "added")]
    assert changed(3) == []
    with pytest.raises(NotFoundError):
        table.changes(99)


def test_restores(make_table):
    table = make_table(3)
    table.merge(ROWS, on="id")
    table.merge({"id": [0], "label": ["a"]}, on="id", add_columns=True)
    with pytest.raises(InvalidInputError, match="at least one column"):
        table.restore(1, columns=[])
    whole = table.restore(1)
    assert whole.took_back == TakenBack(3, 4, 3, ["label"], [], {}, ["text"])
    assert table.restore(whole.took_back.undo_version).took_back.columns_brought_back == ["label"]
    assert table.restore(1, columns=["text"]).took_back is None
    assert cells(table) == {0: "row 0", 1: "row 1", 2: "row 2", 7: "added"}
    assert cells(table, "label")[0] == "a"


def test_a_restore_that_is_retried_spares_what_came_after_it(make_table, monkeypatch):
    table = make_table(3)
    table.delete("id = 0")
    lost = lose_first_reply(monkeypatch, table._channel, "restore", lambda: table.append(ROWS))
    report = table.restore(1)
    assert lost and (report.version, report.repeated, report.took_back.rows_before) == (3, False, 2)
    assert table.count() == 6


def test_cleanup_and_purge_name_what_holds_data(make_table):
    table = make_table(3)
    table.tag("old")
    table.delete("id = 1")
    for age in (7, True, "7", "-1s", timedelta(seconds=-1)):
        with pytest.raises(InvalidInputError):
            table.purge(older_than=age)
    version = table.version
    assert not table.purge("0s", dry_run=True).complete
    assert table.cleanup(timedelta(0), dry_run=True).versions_removed > 0
    assert table.version == version
    with pytest.raises(IncompletePurgeError) as raised:
        table.purge()
    assert "versions" in [holder.kind for holder in raised.value.report.held_by]
    with pytest.raises(IncompletePurgeError, match="not complete.*'old'") as raised:
        table.purge(older_than=timedelta(0))
    (tag,) = pickle.loads(pickle.dumps(raised.value)).report.held_by
    assert (tag.kind, tag.name, tag.bytes > 0) == ("tag", "old", True)
    assert table.cleanup(older_than=0).held_by == [tag]
    table.delete_tag("old")
    report = table.purge(older_than="0s")
    assert report.complete and report.bytes_freed >= tag.bytes
    assert cells(table) == {0: "row 0", 2: "row 2"}


def test_a_drop_that_is_retried_spares_a_new_table_of_the_name(connection, make_table, monkeypatch):
    name = make_table(3).name
    lost = lose_first_reply(monkeypatch, connection._channel, "drop", lambda: connection.create_table(name, {"x": [1]}))
    connection.drop_table(name)
    assert lost and connection.table(name).schema.names == ["x"]
    connection.drop_table(name)
    assert name not in connection.tables()
    with pytest.raises(NotFoundError):
        connection.drop_table(name)


def leave_a_killed_create(connection, name):
    rows = pa.table({"id": [1, 2]})
    request = {"table": name, "op": "create", "schema": encode_schema(rows.schema)}
    write = {"table": name, "write": connection._channel.action("write.begin", request)["write"]}
    connection._channel.put({**write, "op": "part"}, rows.schema, rows.to_batches())


def test_a_drop_that_knows_no_id_is_not_retried(connection, monkeypatch):
    leave_a_killed_create(connection, "no_id")
    lose_first_reply(monkeypatch, connection._channel, "drop", lambda: connection.create_table("no_id", {"x": [1]}))

    with pytest.raises(UnavailableError):
        connection.drop_table("no_id")

    assert connection.table("no_id").count() == 1
    connection.drop_table("no_id")


@pytest.mark.flight
def test_a_drop_deletes_what_a_killed_create_has_left(connection, server):
    leave_a_killed_create(connection, "killed")
    assert list((server.root / "killed").rglob("*.lance"))

    connection.drop_table("killed")

    assert [path for path in (server.root / "killed").rglob("*") if path.is_file()] == []
    with pytest.raises(NotFoundError):
        connection.drop_table("killed")


@pytest.mark.engine
@pytest.mark.parametrize("is_remote", [False, True])
def test_a_handle_never_reaches_a_later_table_of_its_name(connection, remote, is_remote):
    """The other transport makes the new table, so what this one remembers is out of date."""
    own, other = (remote, connection) if is_remote else (connection, remote)
    old = own.create_table("again", {"id": [1]})
    job = old.begin_job("j", pa.field("n", pa.int64()), inputs=["id"])
    calls = [
        lambda table: table.append(pa.table({"id": [2]})),
        lambda table: table.count(),
        lambda table: table.scan(),
        lambda table: table.info(),
        lambda table: table.history(),
        lambda table: table.changes(1),
        lambda table: table.status(),
        lambda table: table.dataset(),
        lambda table: table.loader(batch_size=1),
        lambda table: table.read(new.plan()[0]),
        lambda table: table.overwrite(pa.table({"id": [2]})),
        lambda table: table.merge(pa.table({"id": [2]}), on="id"),
        lambda table: table.delete("true"),
        lambda table: table.tag("t"),
        lambda table: table.add_column("n", pa.int64()),
        lambda table: table.backfill({"n": "id"}),
        lambda table: table.backfill("n", lambda batch: batch["id"], inputs=["id"]),
        lambda table: table.refresh(),
        lambda table: table.publish("j"),
        lambda table: table.purge("0s"),
        lambda table: table.compact(),
        lambda table: job.progress(),
        lambda table: job.publish(),
    ]
    handles = [old, pickle.loads(pickle.dumps(own.table("again")))]
    for call in calls:
        own.table("again")
        other.drop_table("again")
        new = other.create_table("again", {"id": [7]})
        for table in handles:
            with pytest.raises(NotFoundError, match="has been dropped|another table"):
                call(table)
        assert (new.version, new.jobs()) == (1, [])
    assert own.table("again").count("id = 7") == 1
    handles[1]._channel.close()


@pytest.mark.parametrize("column", ["n", pa.field("n", pa.int64())])
def test_a_running_backfill_ends_when_its_table_is_made_anew(connection, column):
    table, made = connection.create_table("anew", {"id": range(30)}, rows_per_fragment=10), []

    def fn(batch):
        if not made:
            connection.drop_table("anew")
            made.append(connection.create_table("anew", {"id": [7]}))
        return batch["id"]

    with pytest.raises(NotFoundError, match="has been dropped"):
        table.backfill(column, fn, inputs=["id"], executor=Threads(1))
    assert (made[0].version, made[0].jobs(), made[0].verify().ok) == (1, [], True)


def test_a_damaged_table_can_be_dropped(server, connection, make_table):
    damaged = shutil.copytree(server.root / make_table(3).name, server.root / "damaged")
    for file in filter(lambda path: path.is_file(), damaged.rglob("*")):
        file.write_bytes(b"damage")
    connection.drop_table("damaged")
    assert [path for path in damaged.rglob("*") if path.is_file()] == []


def test_a_tag_or_a_time_names_the_version_of_a_restore_of_changes_and_of_a_tag(make_table):
    table = make_table(5)
    table.tag("good")
    table.delete("id < 2")
    table.tag("bad", datetime.now(timezone.utc) + timedelta(minutes=1))
    table.delete("id = 2")

    assert table.changes("good", "bad").read_all()["id"].to_pylist() == [0, 1]
    assert table.restore("good").took_back.rows_after == 5
    with pytest.raises(NotFoundError, match="no tag 'other'"):
        table.restore("other")
    for text in ("5", "2026-05-04T09:30:00Z"):
        with pytest.raises(NotFoundError, match="an int or a datetime"):
            table.restore(text)
