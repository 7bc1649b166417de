"""Load, compute, correct and train on very large Lance tables.

with sarissa.connect("corpus") as connection:
    docs = connection.table("docs")
    docs.backfill("embedding", embed, inputs=["text"], job="embed-v2")
    rows = docs.scan(columns=["id", "embedding"], where="lang = 'de'").read_all()

The names in `__all__` are the API. Only the package makes connections, tables, jobs, tasks, loaders and results, so
their constructors are no part of it, and results may gain attributes.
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
    IncompletePurgeError,
    InvalidInputError,
    NotFoundError,
    PermissionDeniedError,
    SarissaError,
    StorageError,
    UnavailableError,
    UnsupportedFeatureError,
)
from ._executors import Ray, Threads
from ._job import Commit, Job, OnConflict, Progress, Task
from ._loader import Loader
from ._reading import ScanPart
from ._reports import (
    ChecksumReport,
    CleanupReport,
    CompactionReport,
    ExportReport,
    Holder,
    MergeReport,
    PurgeReport,
    RestoreReport,
    ScanPlan,
    TableInfo,
    TakenBack,
    VerifyReport,
)
from ._table import Table

__all__ = [
    "AuthenticationError",
    "BackfillResult",
    "BusyError",
    "ChecksumReport",
    "CleanupReport",
    "ColumnStatus",
    "Commit",
    "CommitUnknownError",
    "CompactionReport",
    "ConflictError",
    "Connection",
    "CorruptTableError",
    "ExpiredTaskError",
    "ExportReport",
    "FunctionFailedError",
    "Holder",
    "IncompletePurgeError",
    "InvalidInputError",
    "Job",
    "Loader",
    "MergeReport",
    "NotFoundError",
    "OnConflict",
    "PermissionDeniedError",
    "Progress",
    "PurgeReport",
    "Ray",
    "RestoreReport",
    "SarissaError",
    "ScanPart",
    "ScanPlan",
    "StorageError",
    "Table",
    "TableInfo",
    "TakenBack",
    "Task",
    "Threads",
    "UnavailableError",
    "UnsupportedFeatureError",
    "VerifyReport",
    "connect",
]


def _hide_modules() -> None:
    """Tracebacks and pickles name a class by its module, and the private ones may change."""
    for name in __all__:
        if isinstance(exported := globals()[name], type):
            exported.__module__ = __name__


_hide_modules()
