"""Backfills on threads, and jobs by hand."""

import threading
from collections import Counter
from concurrent.futures import Future
from types import SimpleNamespace

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
import pytest

import sarissa
from sarissa import _backfill, _channel, _staging

ONE = sarissa.Threads(1)
NUMBER = pa.field("n", pa.int64())


class Doubler:
    """Counts how often it has seen each id."""

    def __init__(self, before=lambda ids: None):
        self.seen = Counter()
        self.before = before
        self.lock = threading.Lock()

    def __call__(self, batch):
        ids = batch["id"].to_pylist()
        self.before(ids)
        with self.lock:
            self.seen.update(ids)
        return pc.multiply(batch["id"], 2)


def column(table, name, **options):
    rows = table.scan(columns=["id", name], **options).read_all()
    return dict(zip(rows["id"].to_pylist(), rows[name].to_pylist(), strict=True))


def doubled(ids):
    return {i: 2 * i for i in ids}


def test_one_line_fills_a_column_and_computes_each_row_once(make_table):
    table, fn, reports = make_table(), Doubler(), []

    result = table.backfill("n", fn, inputs=["id"], job="j", batch_size=4, progress=reports.append)

    assert (result.computed_rows, result.published_rows, result.pending_rows, result.version) == (50, 50, 0, 2)
    assert column(table, "n") == doubled(range(50))
    assert fn.seen == Counter(range(50))
    assert (reports[0], reports[-1]) == (sarissa.Progress(0, 0, 50), sarissa.Progress(50, 0, 0))
    assert table.jobs() == []


def test_a_later_backfill_does_only_new_rows_unless_it_recomputes(make_table, capsys):
    table = make_table(20)
    table.backfill("n", Doubler(), inputs=["id"])
    table.append({"id": [20]})

    assert table.backfill("n", Doubler(), inputs=["id"], progress=True).computed_rows == 1
    assert "21/21 rows" in capsys.readouterr().err
    table.backfill("n", lambda batch: pc.add(batch["n"], 1), inputs=["n"], recompute=True, publish_every=0.001)
    assert column(table, "n") == {i: 2 * i + 1 for i in range(21)}


@pytest.mark.parametrize(
    "shape",
    [
        lambda a, b: {"b": b, "a": a},
        lambda a, b: (a, b),
        lambda a, b: pa.record_batch({"b": b, "a": a}),
        lambda a, b: pa.table({"a": a, "b": b}),
    ],
)
def test_several_columns_match_by_name(make_table, shape):
    table = make_table(3)
    table.backfill(["a", "b"], lambda batch: shape(batch["id"], batch["text"]), inputs=["text", "id"])
    assert table.take([2], columns=["a", "b"]).to_pylist() == [{"a": 2, "b": "row 2"}]


def test_a_matrix_is_a_column_of_vectors_and_its_memory_may_be_reused(make_table):
    table, out = make_table(), np.zeros((5, 3), np.float32)

    def embed(batch):
        out[:] = batch["id"].to_numpy()[:, None]
        return out

    table.backfill("v", embed, inputs=["id"], batch_size=5, executor=ONE)

    assert table.schema.field("v").type == pa.list_(pa.float32(), 3)
    assert column(table, "v") == {i: [i] * 3 for i in range(50)}


def test_types_are_found_past_leading_nulls_or_must_be_given(make_table):
    table = make_table(30)
    table.backfill("late", lambda batch: [i if i >= 20 else None for i in batch["id"].to_pylist()], inputs=["id"])
    assert table.count("late IS NULL") == 20

    with pytest.raises(sarissa.InvalidInputError, match="pyarrow.field"):
        table.backfill("never", lambda batch: [None] * batch.num_rows)
    table.backfill(pa.field("never", pa.int8()), lambda batch: [None] * batch.num_rows)
    assert table.schema.field("never").type == pa.int8()


def test_a_class_is_loaded_once_by_each_worker_and_not_for_no_work(make_table):
    table, loads = make_table(), []

    class Model(Doubler):
        def __init__(self):
            super().__init__()
            loads.append(threading.get_ident())

    for _ in range(2):
        table.backfill("n", Model, inputs=["id"], executor=sarissa.Threads(3), batch_size=2)

    assert len(loads) == len(set(loads)) == 3
    assert column(table, "n") == doubled(range(50))


def test_a_worker_that_never_gets_a_place_is_ended_too(make_table):
    closed = []

    class OnePlace(sarissa.Threads):
        def _open(self, *arguments):
            placed = super()._open(*arguments).start()
            workers = [
                SimpleNamespace(call=lambda _: Future(), close=lambda: closed.append("waiting")),
                SimpleNamespace(call=placed.call, close=lambda: (closed.append("placed"), placed.close())),
            ]
            return SimpleNamespace(start=workers.pop, check=lambda: None, close=lambda: closed.append("all"))

    make_table().backfill("n", lambda batch: batch["id"], inputs=["id"], executor=OnePlace(2))

    assert closed == ["waiting", "placed", "all"]


def test_a_class_that_cannot_load_fails_at_once(make_table):
    class Model:
        def __init__(self):
            raise FileNotFoundError("weights.bin")

    with pytest.raises(sarissa.FunctionFailedError, match="could not be loaded.*weights.bin") as raised:
        make_table().backfill("n", Model)
    assert isinstance(raised.value.__cause__, FileNotFoundError)


@pytest.mark.parametrize("bad_fragment", [0, 3])
@pytest.mark.parametrize(
    ("bad", "message"),
    [
        (lambda rows: 1 / 0, "raised ZeroDivisionError"),
        (lambda rows: [1] * (rows - 1), "returned 0 values of 'n' for a batch of 1 rows"),
        (lambda rows: pa.array(["1"] * rows), "returned .* 'n' is int64, but the data has string"),
        (lambda rows: [0.5] * rows, r"returned .* cannot hold 0.5 exactly\. Correct the value"),
        (lambda rows: None, "returned NoneType"),
        (lambda rows: {"m": [1] * rows}, r"returned the columns \['m'\]"),
    ],
)
def test_a_bad_result_names_its_row_and_the_rest_stays_staged(make_table, bad, message, bad_fragment):
    table, good = make_table(), Doubler()

    def fn(batch):
        return bad(batch.num_rows) if batch["id"][0].as_py() == bad_fragment * 10 else good(batch)

    with pytest.raises(sarissa.FunctionFailedError, match=f"fragment {bad_fragment}: it {message}.*job 'j'") as raised:
        table.backfill(NUMBER, fn, inputs=["id"], job="j", batch_size=5, retries=0, executor=ONE)

    assert (raised.value.fragment_id, raised.value.row_id) == (bad_fragment, bad_fragment << 32)
    assert table.job("j").progress() == sarissa.Progress(0, 49, 1)
    assert table.backfill("n", good, inputs=["id"], job="j", keep_values=True).computed_rows == 1
    assert good.seen == Counter(range(50))
    assert column(table, "n") == doubled(range(50))


def test_a_failure_on_the_first_rows_does_not_stop_the_search_for_a_type(make_table):
    table = make_table()
    with pytest.raises(sarissa.FunctionFailedError, match="fragment 0"):
        table.backfill("n", Doubler(lambda ids: 1 / (ids[0] > 11)), inputs=["id"], job="j", retries=0)
    assert table.job("j").progress().staged_rows == 38


def test_values_that_the_server_refuses_name_their_row(make_table):
    table = make_table(100)

    def fn(batch):
        return pa.array([b"\xff" if i == 42 else b"ok" for i in batch["id"].to_pylist()]).view(pa.string())

    with pytest.raises(sarissa.FunctionFailedError, match="fragment 4: it returned values that the table refuses"):
        table.backfill("s", fn, inputs=["id"], job="j", executor=ONE)
    assert table.job("j").progress().staged_rows == 99


def test_a_passing_fault_is_retried_and_a_broken_function_is_given_up(make_table):
    table, calls = make_table(40, 1), Counter()

    def fail_twice(ids):
        calls[ids[0]] += 1
        assert ids[0] != 7 or calls[7] > 2

    assert table.backfill("n", Doubler(fail_twice), inputs=["id"]).published_rows == 40
    with pytest.raises(sarissa.FunctionFailedError, match="fragment 0.*failed on 15 more"):
        table.backfill(pa.field("m", pa.int64()), lambda batch: 1 / 0, retries=0, executor=ONE)


def test_large_results_are_streamed(make_table, monkeypatch):
    monkeypatch.setattr(_staging, "_HELD_BYTES_MAX", 100)
    table = make_table(300, 100)

    with pytest.raises(sarissa.FunctionFailedError, match="fragment 1"):
        table.backfill("n", Doubler(lambda ids: 1 / (ids[0] - 150)), inputs=["id"], batch_size=10, retries=0)

    assert table.backfill("n", Doubler(), inputs=["id"], batch_size=10, keep_values=True).computed_rows == 1
    assert column(table, "n") == doubled(range(300))


@pytest.mark.parametrize("output", ["big", pa.field("big", pa.binary())])
def test_the_first_batch_is_small_since_small_inputs_may_give_large_results(make_table, output):
    table, sizes = make_table(300, 300), []

    def fn(batch):
        sizes.append(batch.num_rows)
        return [b"x" * 1000] * batch.num_rows

    table.backfill(output, fn, inputs=["id"], batch_bytes=20_000, executor=ONE)

    assert (sizes[0], max(sizes[1:]), sum(sizes)) == (64, 19, 300)
    assert table.count("big IS NOT NULL") == 300


@pytest.mark.parametrize(
    ("early", "late", "kind"),
    [
        (1, 0.5, pa.float64()),
        (None, "a", pa.string()),
        ({"a": 1}, {"b": 2}, pa.struct([("a", pa.int64()), ("b", pa.int64())])),
    ],
)
def test_a_type_is_found_from_a_whole_batch_though_the_first_call_gets_less(make_table, early, late, kind):
    table = make_table(100, 100)
    table.backfill("n", lambda batch: [early if i < 64 else late for i in batch["id"].to_pylist()], inputs=["id"])
    assert table.schema.field("n").type == kind


def test_a_smooth_backfill_takes_few_calls(make_table, monkeypatch):
    table, calls = make_table(10), []
    encode = _channel.Channel._encode
    monkeypatch.setattr(_channel.Channel, "_encode", lambda self, request: calls.append(1) or encode(self, request))
    monkeypatch.setattr(_backfill, "time", SimpleNamespace(monotonic=lambda: 0))

    assert table.backfill(NUMBER, Doubler(), inputs=["id"]).job.name == "backfill-n"
    assert len(calls) == 5


def test_task_rows_stage_a_fragment_in_parts_around_its_deleted_rows(make_table):
    table = make_table(30, 30)
    table.delete("id IN (0, 7, 8)")

    with pytest.raises(sarissa.FunctionFailedError):
        table.backfill("n", Doubler(lambda ids: 1 / (29 not in ids)), inputs=["id"], task_rows=10, retries=0)

    assert table.backfill("n", Doubler(), inputs=["id"], keep_values=True).computed_rows == 1
    assert column(table, "n") == doubled(set(range(30)) - {0, 7, 8})


def test_workers_share_a_single_large_fragment(make_table):
    table = make_table(30_000, 30_000)
    all_at_work = threading.Barrier(3, timeout=60)

    def meet(ids):
        if ids[0] % 10_000 == 0:
            all_at_work.wait()

    function = Doubler(meet)
    result = table.backfill(NUMBER, function, inputs=["id"], executor=sarissa.Threads(3), retries=0)

    assert result.computed_rows == 30_000
    assert column(table, "n") == doubled(range(30_000))


def test_intervals_publish_while_the_rest_is_computed(make_table):
    table, published = make_table(20), threading.Event()

    def wait_for_the_first_half(ids):
        if ids[0] == 10:
            assert published.wait(30)
            assert table.count("n IS NOT NULL") == 10

    table.backfill(
        NUMBER,
        Doubler(wait_for_the_first_half),
        inputs=["id"],
        publish_every=0.01,
        retries=0,
        progress=lambda progress: progress.done_rows and published.set(),
    )
    assert (table.version, column(table, "n")) == (3, doubled(range(20)))


def test_rows_whose_inputs_change_meanwhile_are_computed_again(make_table):
    table, once = make_table(20), iter([True])
    table.backfill("n", Doubler(), inputs=["id"])

    def copy(batch):
        if next(once, False):
            table.backfill("n", lambda rows: [-1] * rows.num_rows, recompute=True)
        return batch["n"]

    assert table.backfill(pa.field("m", pa.int64()), copy, inputs=["n"], executor=ONE).computed_rows == 40
    assert set(column(table, "m").values()) == {-1}


def test_a_second_stage_reads_staged_values_and_both_publish_together(make_table):
    table = make_table()
    first = table.backfill("n", Doubler(), inputs=["id"], job="a", publish=False)
    table.compact()
    table.backfill("m", lambda batch: pc.add(batch["n"], 1), inputs=["n"], job="b", after=first.job, publish=False)

    assert table.schema.names == ["id", "text"]
    assert column(table, "n", staged="a") == doubled(range(50))
    with pytest.raises(sarissa.ConflictError, match="Publish that job first"):
        table.publish("b")
    assert table.publish(first.job, "b") == sarissa.Commit(3, 100)
    assert column(table, "m") == {i: 2 * i + 1 for i in range(50)}


def test_a_resume_cannot_put_a_tuple_or_a_batch_in_another_order(make_table):
    table = make_table()
    low, high = pa.field("low", pa.int64()), pa.field("high", pa.int64())
    table.begin_job("j", [low, high], inputs=["id", "text"])

    def fn(batch):
        return batch.column(0), pc.multiply(batch.column(0), 2)

    with pytest.raises(sarissa.InvalidInputError, match=r"begun with the columns \['low', 'high'\]"):
        table.backfill([high, low], fn, inputs=["id", "text"], job="j")
    with pytest.raises(sarissa.InvalidInputError, match=r"from \[id, text\] in that order"):
        table.backfill([low, high], fn, inputs=["text", "id"], job="j")
    table.backfill([low, high], fn, inputs=["id", "text"], job="j")
    assert column(table, "high") == doubled(range(50))


def test_a_handle_does_not_stand_for_a_later_job_of_its_name(make_table):
    table = make_table()
    old = table.begin_job("j", NUMBER)
    old.abort()
    new = table.backfill("n", Doubler(), inputs=["id"], job="j", publish=False).job

    with pytest.raises(sarissa.ConflictError, match="another has its name"):
        table.scan(staged=old)
    with pytest.raises(sarissa.ConflictError, match="another has its name"):
        table.begin_job("k", pa.field("m", pa.int64()), inputs=["n"], after=old)
    assert table.publish([new]).rows == 50


def test_rival_jobs_conflict_until_one_is_told_to_win(make_table):
    table = make_table(10)
    late = table.backfill("n", Doubler(), inputs=["id"], job="late", publish=False).job
    table.backfill("n", lambda batch: [0] * batch.num_rows, job="early")

    with pytest.raises(sarissa.ConflictError):
        late.publish()
    late.publish(on_conflict="overwrite")
    assert column(table, "n") == doubled(range(10))


def test_a_series_that_has_been_sorted_is_not_put_on_the_wrong_rows(make_table):
    class Index(list):
        is_monotonic_increasing = False

    class Series(list):
        """What is used of a pandas series."""

        iloc = None
        index = Index([2, 0, 1])

    with pytest.raises(sarissa.FunctionFailedError, match="fragment 0.*sort_index"):
        make_table(3).backfill(NUMBER, lambda batch: Series([4, 0, 2]), inputs=["id"])


def test_a_job_by_hand(make_table):
    table = make_table(30)
    job = table.begin_job("j", NUMBER, inputs=["id"], description="v1")
    first, second, third = job.pending()

    job.stage([third, first], {"n": pc.multiply(job.read([third, first]).read_all()["id"], 2)})
    with pytest.raises(sarissa.InvalidInputError, match="Fragment 1 needs values for 10 rows, but 9"):
        job.stage(second, {"n": range(9)})
    with pytest.raises(sarissa.InvalidInputError, match="described as 'v1'"):
        table.begin_job("j", "n", inputs=["id"], description="v2")

    assert [task.fragment_id for task in table.job("j").pending()] == [1]
    assert job.publish().rows == 20
    job.abort()
    assert column(table, "n") == doubled(range(30)) | dict.fromkeys(range(10, 20))
    with pytest.raises(sarissa.NotFoundError, match="aborted"):
        job.progress()


@pytest.mark.parametrize(
    "options",
    [
        {"batch_size": 0},
        {"batch_bytes": 0},
        {"retries": -1},
        {"on_conflict": "x"},
        {"publish": False, "publish_every": 1},
    ],
)
def test_wrong_options_are_refused_before_any_work(make_table, options):
    table = make_table(1)
    with pytest.raises(sarissa.InvalidInputError, match=list(options)[-1]):
        table.backfill(NUMBER, Doubler(), inputs=["id"], **options)
    assert table.jobs() == []
