"""Read, append to and backfill very large Lance tables through a Sarissa server.

with sarissa.connect("corpus") as connection:
    docs = connection.table("docs")
    docs.backfill("embedding", embed, inputs=["text"], job="embed-v2")
    rows = docs.scan(columns=["id", "embedding"], where="lang = 'de'").read_all()
"""

from ._backfill import BackfillResult
from ._connection import Connection, connect
from ._errors import (
    AuthenticationError,
    BusyError,
    CommitUnknownError,
    ConflictError,
    CorruptTableError,
    ExpiredTaskError,
    FunctionError,
    InvalidInputError,
    NotFoundError,
    SarissaError,
    StorageError,
    UnavailableError,
    UnsupportedError,
)
from ._executors import Ray, Threads
from ._job import Commit, Job, Progress, Task
from ._table import CompactionResult, ScanPart, Table

__all__ = [
    "AuthenticationError",
    "BackfillResult",
    "BusyError",
    "Commit",
    "CommitUnknownError",
    "CompactionResult",
    "ConflictError",
    "Connection",
    "CorruptTableError",
    "ExpiredTaskError",
    "FunctionError",
    "InvalidInputError",
    "Job",
    "NotFoundError",
    "Progress",
    "Ray",
    "SarissaError",
    "ScanPart",
    "StorageError",
    "Table",
    "Task",
    "Threads",
    "UnavailableError",
    "UnsupportedError",
    "connect",
]
