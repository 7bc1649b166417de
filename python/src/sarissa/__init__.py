"""Read, append to and backfill very large Lance tables through a Sarissa server.

with sarissa.connect("corpus") as connection:
    docs = connection.table("docs")
    docs.backfill("embedding", embed, inputs=["text"], job="embed-v2")
    rows = docs.scan(columns=["id", "embedding"], where="lang = 'de'").read_all()

The names in `__all__` are the API. Only the package makes connections, tables, jobs, tasks and results, so their
constructors are no part of it, and results may gain attributes.
"""

from ._backfill import BackfillResult
from ._computed import ColumnStatus
from ._connection import Connection, connect
from ._errors import (
    AuthenticationError,
    BusyError,
    CommitUnknownError,
    ConflictError,
    CorruptTableError,
    ExpiredTaskError,
    FunctionFailedError,
    InvalidInputError,
    NotFoundError,
    SarissaError,
    StorageError,
    UnavailableError,
    UnsupportedFeatureError,
)
from ._executors import Ray, Threads
from ._job import Commit, Job, OnConflict, Progress, Task
from ._reports import CleanupReport, Holder, MergeReport, PurgeReport, RestoreReport, TakenBack
from ._table import CompactionReport, ScanPart, Table

__all__ = [
    "AuthenticationError",
    "BackfillResult",
    "BusyError",
    "CleanupReport",
    "ColumnStatus",
    "Commit",
    "CommitUnknownError",
    "CompactionReport",
    "ConflictError",
    "Connection",
    "CorruptTableError",
    "ExpiredTaskError",
    "FunctionFailedError",
    "Holder",
    "InvalidInputError",
    "Job",
    "MergeReport",
    "NotFoundError",
    "OnConflict",
    "Progress",
    "PurgeReport",
    "Ray",
    "RestoreReport",
    "SarissaError",
    "ScanPart",
    "StorageError",
    "Table",
    "TakenBack",
    "Task",
    "Threads",
    "UnavailableError",
    "UnsupportedFeatureError",
    "connect",
]


def _hide_modules() -> None:
    """Tracebacks and pickles name a class by its module, and the private ones may change."""
    for name in __all__:
        if isinstance(exported := globals()[name], type):
            exported.__module__ = __name__


_hide_modules()
