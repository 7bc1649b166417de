"""Reading and writing rows through a server."""

import datetime
import decimal
import pickle
import time
import uuid
from concurrent.futures import ThreadPoolExecutor

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
import pyarrow.flight as flight
import pytest
from conftest import TOKEN

import sarissa


def ids(rows):
    return (rows.read_all() if isinstance(rows, pa.RecordBatchReader) else rows)["id"].to_pylist()


def test_scan_selects_rows_columns_and_versions(make_table):
    table = make_table()
    assert table.delete("id >= 10 AND id < 45") == sarissa.Commit(2, 35)

    rows = table.scan(columns=["text", "id"], where="id > 7")

    assert isinstance(rows, pa.RecordBatchReader)
    assert rows.read_all().to_pylist() == [{"text": f"row {i}", "id": i} for i in (8, 9, 45, 46, 47, 48, 49)]
    assert ids(table.scan(limit=3)) == [0, 1, 2]
    assert ids(table.scan(version=1)) == list(range(50))
    assert (table.count(), table.count("id < 3"), table.count(version=1), table.version) == (15, 3, 50, 2)
    assert table.scan(where="id < 0").read_all().schema == table.schema


def test_filters_call_functions_and_fields_of_structs_can_be_selected(connection):
    metas = [{"lang": "DE", "n": 1}, None, {"lang": "en", "n": 3}, {"lang": "de", "n": 4}]
    rows = pa.table({"id": range(4), "meta": metas, "tags": [["x"], ["x", "y"], [], None]})
    table = connection.create_table("sql-filters", rows)

    german = table.scan(["id", "meta.n"], where="lower(meta.lang) = 'de'").read_all()
    assert german.to_pydict() == {"id": [0, 3], "meta.n": [1, 4]}
    assert table.take([1, 2], columns=["meta.lang"]).to_pydict() == {"meta.lang": [None, "en"]}
    assert [ids(table.read(part)) for part in table.plan(where="id % 2 = 1")] == [[1, 3]]
    with pytest.raises(sarissa.InvalidInputError, match="failed on a row"):
        table.scan(where="meta.lang::INT > 0").read_all()
    with pytest.raises(sarissa.InvalidInputError, match="Did you mean 'tags'"):
        table.count("len(tag) > 0")
    assert table.delete("list_contains(tags, 'x')").rows == 2
    assert table.count("id * 2 > 4") == 1


def test_scan_crosses_the_c_stream_interface_with_aligned_buffers(make_table):
    """That interface is how pandas, Polars and DuckDB take a reader."""
    table = make_table(300_000, 99_999)

    batches = list(pa.RecordBatchReader.from_stream(table.scan()))

    assert ids(pa.Table.from_batches(batches)) == list(range(300_000))
    buffers = [buffer for batch in batches for column in batch.columns for buffer in column.buffers() if buffer]
    assert {buffer.address % 8 for buffer in buffers} == {0}


def test_large_batches_arrive_aligned_and_need_no_copy(server, make_table):
    options = flight.FlightCallOptions(headers=[(b"authorization", f"Bearer {TOKEN}".encode())])
    ticket = flight.Ticket(f'{{"table": "{make_table(400_000, 200_000).name}", "columns": ["text"]}}')

    batches = [chunk.data for chunk in flight.connect(server.uri).do_get(ticket, options)]

    assert {batch[0].buffers()[1].address % 8 for batch in batches if batch.nbytes > 1 << 20} == {0}


@pytest.mark.parametrize(
    ("limits", "removed", "added"),
    [
        ({"target_rows": 20}, 4, 2),
        ({"max_source_fragments": 3}, 3, 1),
        ({"max_source_rows": 20}, 2, 1),
        ({"max_source_bytes": 1}, 0, 0),
        ({"target_bytes": 1}, 0, 0),
    ],
)
def test_a_compaction_keeps_to_its_limits(make_table, limits, removed, added):
    result = make_table(40).compact(**limits)

    assert (result.fragments_removed, result.fragments_added) == (removed, added)


def test_take_by_position_and_by_row_id(make_table):
    table = make_table()
    row_ids = table.take([40, 2], columns=["_rowid"])["_rowid"]
    assert table.compact() == sarissa.CompactionReport(2, 5, 1, 1)

    assert ids(table.take(np.array([7, 49, 7]))) == [7, 49, 7]
    assert ids(table.take(row_ids=row_ids)) == [40, 2]
    assert ids(table.take([1], where="id >= 30")) == [31]
    with pytest.raises(sarissa.InvalidInputError, match="50"):
        table.take([50])
    with pytest.raises(sarissa.InvalidInputError, match="whole number"):
        table.take(np.array([False, True]))


def test_planned_parts_read_one_version_from_a_pickled_table(make_table):
    table = make_table()
    parts = table.plan(columns=["id"], where="id >= 15", part_rows=20)
    table.delete("id = 20")

    copy, parts = pickle.loads(pickle.dumps((table, parts)))

    assert [ids(copy.read(part)) for part in parts] == [list(range(15, 30)), list(range(30, 50))]


def test_types_come_back_as_they_went_in(connection):
    rows = pa.table(
        {
            'naïve "name"': ["é語", None, ""],
            "when": pa.array([datetime.datetime(2026, 1, 31), None, None], pa.timestamp("us", "UTC")),
            "price": pa.array([decimal.Decimal("1.50"), None, None], pa.decimal128(9, 2)),
            "vector": pa.array([[1, 2], None, [3, 4]], pa.list_(pa.float32(), 2)),
            "nested": [{"tags": ["a"]}, None, {"tags": []}],
            "nothing": pa.nulls(3),
        }
    )
    table = connection.create_table("types é 1", rows.schema)
    table.append(rows)
    table.append(rows.slice(1))

    assert table.scan().read_all().to_pylist() == rows.to_pylist() + rows.slice(1).to_pylist()
    assert table.schema == rows.schema
    assert "types é 1" in connection.tables()


def test_append_takes_rows_in_many_shapes(connection):
    table = connection.create_table("shapes", pa.schema([("id", pa.int32()), ("text", pa.string())]))
    batch = pa.record_batch({"text": ["b"], "id": pa.array([1], pa.int32())})

    table.append({"id": [0]})
    table.append(batch)
    table.append([{"id": 2}, {"id": 3, "text": "d"}])
    table.append(pa.RecordBatchReader.from_batches(batch.schema, iter([batch])))
    table.append(pa.table({"text": pa.array(["f"]).dictionary_encode()}))

    assert table.append([]).rows == 0
    assert table.scan().read_all().to_pydict() == {
        "id": [0, 1, 2, 3, 1, None],
        "text": [None, "b", None, "d", "b", "f"],
    }


@pytest.mark.parametrize(
    ("rows", "message"),
    [
        ({"idd": [1]}, "unknown column 'idd'"),
        ({"id": [1, 1.5]}, "'id' is int64, and cannot hold 1.5 exactly, in row 1"),
        ({"id": ["1"]}, "'id'"),
        ({"id": [1], "text": []}, "Cannot read rows"),
        (pa.table({"id": [True]}), "Column 'id' is int64"),
        (pa.table({"text": pa.array([b"\xff"]).view(pa.string())}), "not valid Arrow data"),
        pytest.param(pa.table({"text": ["x" * (5 << 20)]}), "--max-message-bytes", marks=pytest.mark.flight),
        (7, "Cannot read rows from this int"),
    ],
)
def test_bad_rows_are_refused_and_change_nothing(make_table, rows, message):
    table = make_table(1)
    with pytest.raises(sarissa.InvalidInputError, match=message):
        table.append(rows)
    assert table.version == 1


@pytest.mark.parametrize(
    ("kind", "value", "message"),
    [
        (pa.list_(pa.string()), "abc", "Put each in a list"),
        (pa.struct([("a", pa.string())]), {"a": "x", "b": "y"}, "the key 'b'"),
        (pa.list_(pa.int64()), [decimal.Decimal("1.5")], "cannot hold 1.5"),
        (pa.date32(), datetime.datetime(2024, 1, 1, 23, 5), "cannot hold 2024-01-01T23:05"),
        (pa.timestamp("s"), datetime.datetime(2024, 1, 1, 0, 0, 1, 900_000), "cannot hold 2024-01-01T00:00:01.900"),
        (pa.time32("ms"), datetime.time(0, 0, 1, 5), "cannot hold 00:00:01.000005"),
        (pa.duration("s"), datetime.timedelta(milliseconds=1900), "cannot hold PT1.9S"),
        (pa.timestamp("us", "Europe/Oslo"), datetime.datetime(2024, 1, 1), r"the data has timestamp\(us\)"),
        (
            pa.timestamp("us"),
            datetime.datetime(2024, 1, 1, tzinfo=datetime.timezone.utc),
            r"the data has timestamp\(us, UTC\)",
        ),
        (pa.duration("s"), 1.5, "a float is not a time"),
        (pa.float32(), 1e300, "cannot hold 1.0E300"),
        (pa.list_(pa.float32(), 2), [1.0, -1e39], "cannot hold -1.0E39"),
        (
            pa.struct([("a", pa.list_(pa.date32()))]),
            {"a": [datetime.datetime(2024, 1, 1, 1)]},
            r"'x.a\[]' is date, and cannot hold 2024-01-01T01:00",
        ),
    ],
)
def test_python_values_are_not_changed_to_fit(connection, kind, value, message):
    table = connection.create_table(uuid.uuid4().hex, pa.schema([("x", kind)]))
    with pytest.raises(sarissa.InvalidInputError, match=message):
        table.append({"x": [value]})


def test_python_values_that_fit_are_taken(connection):
    midnight = datetime.datetime(2024, 1, 1)
    zoned = midnight.replace(tzinfo=datetime.timezone.utc)
    schema = pa.schema({"day": pa.date32(), "at": pa.timestamp("s", "UTC"), "x": pa.list_(pa.float32())})
    table = connection.create_table(uuid.uuid4().hex, schema)
    table.append([{"day": midnight, "at": zoned, "x": [float("inf"), 0.5, None]}, {}])
    assert table.scan().read_all().to_pylist() == [
        {"day": midnight.date(), "at": zoned, "x": [float("inf"), 0.5, None]},
        dict.fromkeys(schema.names),
    ]


def test_a_struct_may_be_given_as_a_tuple(connection):
    table = connection.create_table("tuples", pa.schema([("x", pa.struct([("a", pa.string()), ("b", pa.float64())]))]))
    table.append({"x": [("y", 0.5)]})
    assert table.scan().read_all().to_pylist() == [{"x": {"a": "y", "b": 0.5}}]


@pytest.mark.parametrize(("call", "change"), [("_send", "append"), ("_act", "delete")])
def test_a_change_whose_reply_is_lost_names_the_key_that_makes_a_repeat_safe(
    server, make_table, monkeypatch, call, change
):
    table = sarissa.connect(server.uri, token=TOKEN, retry_for=0).table(make_table(3).name)
    run, real = getattr(table, change), getattr(table._channel, call)
    argument = pa.table({"id": [7]}) if change == "append" else "id = 1"

    def lose_reply(*arguments):
        reply = real(*arguments)
        if arguments[0] == "key":
            return reply
        raise sarissa.UnavailableError("Socket closed")

    with monkeypatch.context() as patch, pytest.raises(sarissa.CommitUnknownError, match="key=") as raised:
        patch.setattr(table._channel, call, lose_reply)
        run(argument)

    assert not isinstance(raised.value, sarissa.StorageError | sarissa.UnavailableError)
    assert run(argument, key=raised.value.key) == sarissa.Commit(2, 1, repeated=True)
    assert table.version == 2


def test_a_delete_that_matches_nothing_makes_no_version(make_table):
    table = make_table(1)
    assert (table.delete("id = 7"), table.version) == (sarissa.Commit(1, 0), 1)


def test_batches_that_wait_for_a_slow_reader_keep_their_values(connection):
    values = np.random.default_rng(1).integers(1 << 62, size=2_000_000)
    reader = connection.create_table("slow", {"n": values}).scan()
    time.sleep(0.2)
    assert np.array_equal(reader.read_all()["n"].to_numpy(), values)


def test_a_batch_above_the_message_limit_is_cut(make_table):
    table = make_table(1)
    assert table.append({"text": ["x" * 1000] * 10_000}).rows == 10_000
    with pytest.raises(sarissa.InvalidInputError, match="Column 'text' is string"):
        table.append(pa.table({"text": [b"x" * 1000] * 50_000}))


def test_a_reader_that_fails_halfway_commits_nothing(make_table):
    table = make_table(1)
    batch = pa.record_batch({"id": np.arange(400_000)})

    def batches():
        yield batch
        yield batch
        raise OSError("the source broke")

    with pytest.raises(OSError, match="the source broke") as raised:
        table.append(pa.RecordBatchReader.from_batches(batch.schema, batches()))
    assert not isinstance(raised.value, sarissa.SarissaError)
    assert table.count() == 1


def test_concurrent_appends_land_once_each(make_table):
    table = make_table(1)
    with ThreadPoolExecutor(16) as threads:
        commits = list(threads.map(lambda i: table.append({"id": [1 + i // 2]}, key=f"k{i // 2}"), range(40)))

    for one, other in zip(commits[::2], commits[1::2], strict=True):
        assert (one.version, one.rows, one.repeated) == (other.version, other.rows, not other.repeated)
    assert sorted(ids(table.scan())) == list(range(21))


def test_errors_are_typed_and_carry_the_servers_message(connection, make_table):
    table = make_table(1)
    with pytest.raises(sarissa.NotFoundError, match=r"^There is no table 'absent'\.$"):
        connection.table("absent")
    with pytest.raises(sarissa.NotFoundError, match="has no version 9"):
        table.scan(version=9)
    with pytest.raises(sarissa.InvalidInputError, match="Did you mean 'text'"):
        table.scan(columns=["txet"])
    with pytest.raises(sarissa.InvalidInputError, match="語語"):
        table.scan(columns=["語" * 50_000])
    with pytest.raises(sarissa.InvalidInputError, match="not a table's name"):
        connection.table("../" + table.name)
    with pytest.raises(sarissa.InvalidInputError, match="already"):
        connection.create_table(table.name, {"id": [1]})


def test_damage_is_raised_from_the_middle_of_a_scan(server, make_table):
    table = make_table()
    for file in (server.root / table.name / "data").rglob("*.lance"):
        file.unlink()
    with pytest.raises(sarissa.CorruptTableError, match=r"\.lance"):
        table.scan().read_all()


def test_a_stock_flight_client_needs_only_a_tables_name(server, make_table):
    table = make_table(3)
    client = flight.connect(server.uri)
    options = flight.FlightCallOptions(headers=[(b"authorization", f"Bearer {TOKEN}".encode())])
    path = flight.FlightDescriptor.for_path(table.name)

    writer, _ = client.do_put(path, table.schema, options)
    with pytest.raises(pa.ArrowInvalid, match="nothing was committed"), writer:
        writer.write_table(pa.table({"id": [9], "text": ["half of the input"]}))
        raise OSError("The rest of the input cannot be read.")
    writer, _ = client.do_put(path, table.schema, options)
    with writer:
        writer.write_with_metadata(pa.record_batch({"id": [3], "text": ["row 3"]}), b"end")
    info = client.get_flight_info(path, options)

    assert info.total_records == 4
    assert ids(client.do_get(info.endpoints[0].ticket, options).read_all()) == [0, 1, 2, 3]


def test_take_refuses_a_mask_of_pytorch_and_a_single_number(make_table):
    import torch

    table = make_table(3)
    assert table.take(torch.tensor([2, 0]))["id"].to_pylist() == [2, 0]
    mask = torch.tensor([False, False, True])
    for wrong in (mask, list(mask), 1, np.array(1), slice(2)):
        with pytest.raises(sarissa.InvalidInputError, match="whole numbers"):
            table.take(wrong)


def test_common_slips_are_told_their_remedy(make_table):
    table = make_table(1)
    with pytest.raises(sarissa.InvalidInputError, match=r"as \[row\]"):
        table.append({"id": 1, "text": "one"})
    with pytest.raises(sarissa.InvalidInputError, match="where takes SQL"):
        table.scan(where=pc.field("id") > 3)
    with pytest.raises(sarissa.InvalidInputError, match="executor must be"):
        table.backfill("copy", lambda batch: batch["id"], inputs=["id"], executor=4)
    with pytest.raises(sarissa.FunctionFailedError, match="in inputs="):
        table.backfill("copy", lambda batch: batch["id"])
    assert "1 row in 1 fragment<" in table._repr_html_()


def test_compaction_takes_every_option_and_a_dry_run_changes_nothing(make_table):
    table = make_table(50)
    assert table.compact(target_rows=20, dry_run=True) == sarissa.CompactionReport(1, 4, 2, 2)
    assert table.compact(target_rows=20, tasks_per_commit=1, threads=1) == sarissa.CompactionReport(3, 4, 2, 2)
    with pytest.raises(sarissa.InvalidInputError, match="but is -1"):
        table.compact(threads=-1)
    with pytest.raises(sarissa.InvalidInputError, match="NaN"):
        table.compact(min_deleted_share=float("nan"))


def test_an_error_of_an_expression_quotes_its_value_whole(connection):
    table = connection.create_table("emoji", {"text": ["é😀"]})
    with pytest.raises(sarissa.SarissaError, match="'é😀'"):
        table.count("text::INT > 0")
