"""Computed columns: their states, their functions, and bad rows."""

import threading

import pyarrow as pa
import pyarrow.compute as pc
import pytest
from conftest import Command

import sarissa

ONE = sarissa.Threads(1)
NUMBER = pa.field("n", pa.int64())


def length(batch):
    return pc.utf8_length(batch["text"])


def parity(batch):
    return [n % 2 for n in batch["n"].to_pylist()]


def states(table, column):
    status = table.status()[column]
    names = ("fresh", "missing", "stale", "waiting", "failed", "excluded")
    return {name: getattr(status, name) for name in names if getattr(status, name)}


@pytest.fixture
def command(server):
    return lambda name, table, *arguments: Command().run(name, server.root / table.name, *arguments)


def test_a_backfill_by_sql_is_recorded_and_follows_the_rules_of_functions(make_table):
    table, chars = make_table(12), {"chars": "length(text)"}

    first = table.backfill(chars, where="id < 11", executor=ONE)
    assert (first.computed_rows, first.published_rows, first.version) == (11, 11, table.version)
    assert table.scan(["chars"]).read_all()["chars"].to_pylist() == [5] * 10 + [6, None]
    assert (table.backfill(chars, where="id < 11").computed_rows, table.version) == (0, first.version)
    table.update({"text": "'x'"}, where="id = 0")
    assert table.refresh()["chars"].computed_rows == 1
    assert (table.count("chars = 1"), table.status()["chars"].inputs) == (1, ["text"])

    with pytest.raises(sarissa.InvalidInputError, match="keep_values"):
        table.backfill({"chars": "-id"})
    staged = table.backfill({"chars": "-id"}, function_version=2, publish=False)
    assert (staged.version, staged.job.is_open(), table.count("chars < 0")) == (None, True, 0)
    table.publish(staged.job)
    assert table.count("chars = -id") == 12
    for columns, options, message in [
        ({"a": "absent"}, {}, "no column 'absent'"),
        ({"a": 1}, {}, "an SQL expression"),
        ({}, {}, "at least one column"),
        ({"a": "id"}, {"executor": sarissa.Ray()}, "does not take Ray"),
        ("a", {}, "For SQL, give only a dict"),
    ]:
        with pytest.raises(sarissa.InvalidInputError, match=message):
            table.backfill(columns, **options)


def test_a_row_on_which_sql_fails_costs_only_that_cell(make_table):
    table, both = make_table(4), {"a b": "if(id = 2, error('bad'), id)", "twice": "id * 2"}
    with pytest.raises(sarissa.FunctionFailedError, match="bad") as raised:
        table.backfill(both)
    assert raised.value.row_id == 2

    result = table.backfill(both, on_error="record")
    assert (result.failed_rows, table.jobs()) == (1, [])
    assert table.scan(list(both)).read_all().to_pydict() == {"a b": [0, 1, None, 3], "twice": [0, 2, 4, 6]}


@pytest.mark.engine
def test_a_backfill_by_sql_resumes_that_of_the_command(make_table, command):
    table = make_table(30)
    command("backfill", table, "--set", "n = id + 1", "--max-fragments", 1)
    assert (table.backfill({"n": "id + 1"}).computed_rows, table.count("n = id + 1"), table.jobs()) == (20, 30, [])


def test_a_refresh_follows_the_graph_runs_sql_itself_and_stops_at_equal_values(make_table, command):
    table = make_table(20)
    table.backfill("n", length, inputs=["text"])
    table.backfill("odd", parity, inputs=["n"])
    command("backfill", table, "--set", "word = if(odd = 1, 'odd', 'even')")
    table.update({"text": "if(id = 1, 'seven..', 'four')"}, where="id IN (1, 2)")
    table.compact()
    assert [states(table, name) for name in ("n", "word")] == [{"fresh": 18, "stale": 2}, {"fresh": 18, "waiting": 2}]

    results = table.refresh({"odd": parity, "n": length})

    assert {name: result.computed_rows for name, result in results.items()} == {"n": 2, "odd": 2, "word": 1}
    assert table.take([1, 2], columns=["word"])["word"].to_pylist() == ["odd", "even"]
    assert table.count("is_fresh(word)") == 20
    assert table.status()["odd"].inputs == ["n"]


def test_a_refresh_says_which_function_it_lacks_and_refuses_another(make_table):
    table = make_table(10)
    table.backfill("n", length, inputs=["text"])
    assert table.refresh()["n"].computed_rows == 0
    table.append({"id": [10], "text": ["x"]})

    with pytest.warns(UserWarning, match="'n' is out of date"):
        assert table.refresh() == {}
    with pytest.raises(sarissa.InvalidInputError, match="no function"):
        table.refresh(columns=["n"])
    with pytest.raises(sarissa.InvalidInputError, match="another function"):
        table.refresh({"n": parity})
    with pytest.raises(sarissa.InvalidInputError, match="not a computed column"):
        table.refresh({"text": length})


def test_a_refresh_checks_its_functions_and_outlives_a_dropped_output(make_table):
    def both(batch):
        return {"n": batch["id"], "m": pc.negate(batch["id"])}

    table = make_table(10)
    table.backfill(["n", "m"], both, inputs=["id"])
    table.append({"id": [10]})

    for wrong in (both, ["n"], {"n": None}):
        with pytest.raises(sarissa.InvalidInputError, match="a function or a class for each column"):
            table.refresh(wrong)
    with pytest.raises(sarissa.InvalidInputError, match="different ones"):
        table.refresh({"n": both, "m": parity})
    with pytest.raises(sarissa.InvalidInputError, match="arguments of backfill"):
        table.refresh({"n": parity})
    with pytest.raises(sarissa.InvalidInputError, match="max_errors must be a whole number"):
        table.refresh({"n": both}, max_errors=None)
    table.drop_column("n")
    assert table.refresh({"m": both})["m"].computed_rows == 1
    assert table.count("m = -id") == 11


def test_a_column_waits_for_its_input_and_appended_nulls_are_filled(make_table):
    table = make_table(10)
    table.backfill("n", length, inputs=["text"])
    table.backfill("odd", parity, inputs=["n"])
    table.append(pa.Table.from_pylist([{"id": 10, "text": "abc"}], schema=table.schema))

    assert table.backfill("odd", parity, inputs=["n"]).waiting_rows == 1
    assert table.backfill("more", parity, inputs=["n"]).waiting_rows == 1
    table.backfill("n", length, inputs=["text"])
    table.backfill("odd", parity, inputs=["n"])

    assert table.take([10], columns=["n", "odd"]).to_pylist() == [{"n": 3, "odd": 1}]
    assert table.jobs() == []


def test_with_nothing_to_do_there_is_no_version_and_the_job_acts_as_finished(make_table):
    table = make_table(10)
    version = table.backfill("n", length, inputs=["text"]).version

    result = table.backfill("n", length, inputs=["text"])

    assert (result.computed_rows, result.version, table.version) == (0, version, version)
    assert (result.job.is_open(), result.job.progress()) == (False, sarissa.Progress(10, 0, 0))
    assert result.job.publish() == sarissa.Commit(version, 0)
    assert table.backfill("odd", parity, inputs=["n"], after=result.job).published_rows == 10


def test_a_filter_keeps_other_rows_from_the_function(make_table):
    table, seen = make_table(), []

    def fn(batch):
        seen.extend(batch["id"].to_pylist())
        return batch["id"]

    table.backfill("n", fn, inputs=["id"], where="id % 20 = 19", executor=ONE)
    assert states(table, "n") == {"fresh": 2, "excluded": 48}
    table.backfill("n", fn, inputs=["id"], where="id % 10 = 9", executor=ONE)

    assert seen == [19, 39, 9, 29, 49]
    assert table.status()["n"].where == "id % 10 = 9"


@pytest.mark.parametrize(("way_on", "computed"), [({"keep_values": True}, 2), ({"function_version": 2}, 50)])
def test_an_edited_function_is_refused_until_the_caller_says_what_it_means(make_table, way_on, computed):
    table = make_table()
    with pytest.raises(sarissa.FunctionFailedError):
        table.backfill("n", lambda batch: [7 // (i % 30) for i in batch["id"].to_pylist()], inputs=["id"], retries=0)

    def mended(batch):
        return [7 // (i % 30 or 1) for i in batch["id"].to_pylist()]

    with pytest.raises(sarissa.InvalidInputError, match="keep_values.*function_version"):
        table.backfill("n", mended, inputs=["id"])
    assert table.backfill("n", mended, inputs=["id"], **way_on).computed_rows == computed
    assert states(table, "n") == {"fresh": 50}


def test_ten_bad_rows_cost_little_and_are_recorded(make_table):
    table, seen = make_table(1_000_000, 400_000), []
    bad = pa.array(range(7, 1_000_000, 100_003))

    def fn(batch):
        seen.append(batch.num_rows)
        if pc.any(pc.is_in(batch["id"], bad)).as_py() and not mended.is_set():
            raise ValueError("no good")
        return batch["id"]

    mended = threading.Event()
    result = table.backfill("n", fn, inputs=["id"], on_error="record", retries=0)

    assert (result.published_rows, result.failed_rows, result.pending_rows) == (999_990, 10, 0)
    assert sum(seen) < 1_050_000
    errors = table.errors("n")
    assert table.take(row_ids=errors["_rowid"], columns=["id"])["id"].to_pylist() == bad.to_pylist()
    assert errors.select(["type", "message"]).to_pylist() == [{"type": "ValueError", "message": "no good"}] * 10
    assert table.count("n = id") == 999_990
    mended.set()
    assert table.backfill("n", fn, inputs=["id"]).computed_rows == 0
    assert table.backfill("n", fn, inputs=["id"], retry_failed=True).computed_rows == 10


def test_the_error_names_a_row_and_the_budget_ends_a_run(make_table):
    table = make_table()

    def fn(batch):
        return [1 // (i % 10 != 3) for i in batch["id"].to_pylist()]

    with pytest.raises(sarissa.FunctionFailedError, match="_rowid 3. It failed on 4 more") as raised:
        table.backfill("n", fn, inputs=["id"], retries=0)
    assert (raised.value.row_id, type(raised.value.__cause__)) == (3, ZeroDivisionError)
    with pytest.raises(sarissa.FunctionFailedError, match="limit of 4"):
        table.backfill("n", fn, inputs=["id"], retries=0, on_error="record", max_errors=4)
    assert table.version == 1


def test_a_vector_of_the_wrong_length_costs_its_row(make_table):
    table = make_table(200, 100)

    def fn(batch):
        return pa.array([[1.0] * (3 if i == 170 else 2) for i in batch["id"].to_pylist()], pa.list_(pa.float32()))

    result = table.backfill(pa.field("v", pa.list_(pa.float32(), 2)), fn, inputs=["id"], on_error="record")

    assert (result.published_rows, result.failed_rows) == (199, 1)
    assert table.errors("v").select(["_rowid", "type"]).to_pylist() == [{"_rowid": 1 << 32 | 70, "type": "WrongResult"}]


def test_a_type_that_was_guessed_too_narrow_gets_the_advice_to_give_it(make_table):
    def fn(batch):
        return [0 if i < 10 else 0.5 for i in batch["id"].to_pylist()]

    table = make_table()
    with pytest.raises(sarissa.FunctionFailedError, match=r"first values.*give the column's type.*pyarrow.field\('n'"):
        table.backfill("n", fn, inputs=["id"])
    table.backfill("m", fn, inputs=["id"], on_error="record")
    message = table.errors("m")["message"][0].as_py()
    assert "drop the column" in message and "in row 0" not in message


def test_one_value_for_a_whole_batch_is_an_error_even_if_errors_are_recorded(make_table):
    with pytest.raises(sarissa.FunctionFailedError, match="returned 1 values"):
        make_table().backfill(NUMBER, lambda batch: [pc.sum(batch["id"]).as_py()], inputs=["id"], on_error="record")


def test_a_field_as_an_input_gets_the_advice_to_name_its_column(make_table):
    table = make_table()
    table.backfill({"meta": "{'source': {'host': text}}"})
    with pytest.raises(sarissa.InvalidInputError, match="top-level column .* 'meta'"):
        table.backfill(NUMBER, length, inputs=["meta.source.host"])


@pytest.mark.parametrize("by_sql", [True, False])
def test_the_advice_for_a_dropped_input_works(make_table, by_sql):
    def size(batch):
        return pc.utf8_length(batch["clean"])

    def fill(**options):
        if by_sql:
            return table.backfill({"n": "len(clean)"}, **options)
        return table.backfill("n", size, inputs=["clean"], **options)

    functions = {} if by_sql else {"n": size}
    table = make_table()
    table.backfill({"clean": "trim(text)"})
    fill()
    table.tag("before")
    table.drop_column("clean")
    table.restore("before", columns=["clean"])
    with pytest.raises(sarissa.InvalidInputError, match="backfill 'n' with keep_values"):
        table.refresh(functions, columns=["n"])

    assert fill(keep_values=True).computed_rows == 0
    table.update({"text": "'other'"}, where="id = 1")
    assert table.refresh(functions)["n"].computed_rows == 1


def test_the_search_for_a_new_columns_type_says_why_it_failed(make_table):
    table = make_table(20)

    with pytest.raises(sarissa.FunctionFailedError, match="_rowid 2. No job.*Correct the.*pyarrow.field") as raised:
        table.backfill("n", lambda batch: 1 // 0, inputs=["id"], where="id > 1", retries=0)
    assert raised.value.row_id == 2
    with pytest.raises(sarissa.FunctionFailedError, match=r"only the columns \['id'\].*inputs=\.$"):
        table.backfill("n", length, inputs=["id"], retries=0)
    with pytest.raises(sarissa.InvalidInputError, match="none passes the filter"):
        table.backfill("n", length, inputs=["text"], where="id < 0")
    with pytest.raises(sarissa.InvalidInputError, match="at character 1: There is no column 'nope'"):
        table.backfill("n", length, inputs=["text"], where="nope > 1")


def test_messages_escape_control_characters_and_the_table_keeps_them(make_table):
    table, hostile, shown = make_table(10), "a\x1b[2J\r\x9b", r"a\\u001b\[2J\\u000d\\u009b"

    def fn(batch):
        if 3 in batch["id"].to_pylist():
            raise ValueError(hostile)
        return batch["id"]

    options = {"inputs": ["id"], "retries": 0, "job": "j"}
    with pytest.raises(sarissa.FunctionFailedError, match=shown):
        table.backfill(hostile, fn, description=hostile, **options)
    table.backfill(hostile, fn, description=hostile, on_error="record", **options)
    assert table.errors(hostile)["message"].to_pylist() == [hostile]
    with pytest.raises(sarissa.InvalidInputError, match=f"{shown}.*{shown}"):
        table.backfill(hostile, fn, **options)
    table.append({"id": [10]})
    with pytest.warns(UserWarning, match=shown):
        table.refresh()
