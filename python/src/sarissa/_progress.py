"""Progress bars. By default they show on a terminal and in a notebook, once the work has taken a moment."""

import contextlib
import sys
import threading
from collections.abc import Callable, Iterable, Iterator
from typing import Any

import pyarrow as pa

from ._errors import printable
from ._job import Progress

_DELAY_SECONDS = 1.0
_REDRAW_SECONDS = 0.2
_LOG_SECONDS = 10.0
_LABEL_LENGTH_MAX = 40
_JOB = "{l_bar}{bar}| {n:,}/{total:,} rows [{elapsed}<{remaining}, {rate_fmt}]"
_STREAM = "{desc}: {n:,} rows [{elapsed}, {rate_fmt}]"
_WAIT = "{desc}: {elapsed}"

Choice = bool | Callable[[Progress], None] | None


def _is_watched() -> bool:
    return "ipykernel" in sys.modules or (sys.stderr is not None and sys.stderr.isatty())


def _shows(choice: Choice) -> bool:
    return choice is True or (choice is None and _is_watched())


def _bar(label: str, choice: Choice, layout: str, **options: Any) -> Any:
    # In a notebook that has no widgets, tqdm.auto would warn. The plain bar shows there too.
    from tqdm import tqdm

    return tqdm(
        desc=printable(" ".join(label[:_LABEL_LENGTH_MAX].split())),
        delay=0 if choice else _DELAY_SECONDS,
        mininterval=_REDRAW_SECONDS if _is_watched() else _LOG_SECONDS,
        miniters=0,
        unit=" rows",
        unit_scale=True,
        bar_format=layout,
        **options,
    )


@contextlib.contextmanager
def job_bar(job: str, choice: Choice) -> Iterator[Callable[[Progress], None] | None]:
    """Gives the function to tell of a job's progress, if there is any."""
    if not _shows(choice):
        yield choice if callable(choice) else None
        return
    with contextlib.ExitStack() as stack:
        bar = None

        def show(progress: Progress) -> None:
            nonlocal bar
            done = progress.done_rows + progress.staged_rows
            if not done + progress.pending_rows:
                return
            if bar is None:
                # Rows that an earlier call has done do not count towards the rate.
                bar = stack.enter_context(_bar(job, choice, _JOB, initial=done, total=done + progress.pending_rows))
            bar.total = done + progress.pending_rows
            bar.update(done - bar.n)

        yield show


@contextlib.contextmanager
def counted(label: str, batches: Iterable[pa.RecordBatch]) -> Iterator[Iterable[pa.RecordBatch]]:
    """Gives the same batches, and counts a stream's rows as they are taken. A list stays one, to be sent again."""
    if isinstance(batches, list):
        with waiting(label):
            yield batches
    elif not _is_watched():
        yield batches
    else:
        with _bar(label, None, _STREAM) as bar:

            def counting() -> Iterator[pa.RecordBatch]:
                for batch in batches:
                    yield batch
                    bar.update(batch.num_rows)

            yield counting()


@contextlib.contextmanager
def waiting(label: str, choice: Choice = None) -> Iterator[None]:
    """Shows the time that a call has taken so far."""
    if not _shows(choice):
        yield
        return
    ended = threading.Event()

    def tick() -> None:
        if not ended.wait(_DELAY_SECONDS):
            with _bar(label, True, _WAIT) as bar:
                bar.start_t -= _DELAY_SECONDS
                while not ended.wait(_REDRAW_SECONDS):
                    bar.update(0)

    ticker = threading.Thread(target=tick, name="sarissa-progress", daemon=True)
    ticker.start()
    try:
        yield
    finally:
        ended.set()
        ticker.join()
