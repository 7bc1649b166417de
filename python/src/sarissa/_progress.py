"""A line of progress on standard error."""

import sys
import time

from ._job import Progress

_REDRAW_SECONDS = 0.2
_LOG_SECONDS = 10.0
_WIDTH = 24


class ProgressLine:
    """It is redrawn on a terminal, and printed now and then anywhere else."""

    def __init__(self, job: str) -> None:
        self._label = "".join(letter if letter.isprintable() else "?" for letter in job[:40])
        self._is_terminal = sys.stderr.isatty()
        self._start = time.monotonic()
        self._next = self._start
        self._first: int | None = None
        self._line = ""

    def __call__(self, progress: Progress) -> None:
        now = time.monotonic()
        done = progress.done_rows + progress.staged_rows
        total = done + progress.pending_rows
        self._first = done if self._first is None else self._first
        rate = (done - self._first) / max(now - self._start, 1e-3)
        filled = _WIDTH * done // total if total else _WIDTH
        self._line = f"{self._label} [{'#' * filled:{_WIDTH}}] {done:,}/{total:,} rows, {rate:,.0f}/s"
        if now >= self._next:
            self._next = now + (_REDRAW_SECONDS if self._is_terminal else _LOG_SECONDS)
            self._print("" if self._is_terminal else "\n")

    def close(self) -> None:
        if self._line:
            self._print("\n")

    def _print(self, end: str) -> None:
        print(f"\r{self._line}\x1b[K" if self._is_terminal else self._line, end=end, file=sys.stderr, flush=True)
