"""The exceptions, and how they are read from the service's errors."""

import json
import re
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from ._reports import PurgeReport, VerifyReport

_CONTROLS = re.compile("[\x00-\x08\x0b-\x1f\x7f-\x9f\u2028-\u202e\u2066-\u2069]")


def printable(text: str) -> str:
    """Escapes what a terminal would obey, since messages quote names, values and the errors of functions."""
    return _CONTROLS.sub(lambda match: f"\\u{ord(match[0]):04x}", text)


def summary(sentences: list[str], most: int = 5) -> str:
    """The first findings of a report, for the message of the error that carries it."""
    return " ".join(sentences[:most]) + (" The error's report has more." if len(sentences) > most else "")


class SarissaError(Exception):
    """The root of Sarissa's errors. Each message gives the cause and the next step.

    The classes are API, and the words of the messages are not.
    """

    def __str__(self) -> str:
        return printable(super().__str__())


class InvalidInputError(SarissaError, ValueError):
    """A wrong call or bad input. Nothing was changed, and the same call will fail again."""


class NotFoundError(InvalidInputError, LookupError):
    """The named table, version, tag or job does not exist."""


class ExpiredTaskError(InvalidInputError):
    """What a task was to read is gone. Its rows are still pending, and `Job.pending` has them."""


class FunctionFailedError(SarissaError):
    """A backfill's function raised, returned the wrong length or type, or killed its worker. Other work stays staged.

    Attributes:
        fragment_id: The first fragment on which it failed, or None if it could not be loaded.
        row_id: The `_rowid` of a row there on which it fails, or None if no single row is to blame.
    """

    def __init__(self, message: str, *, fragment_id: int | None = None, row_id: int | None = None) -> None:
        super().__init__(message)
        self.fragment_id = fragment_id
        self.row_id = row_id


class ConflictError(SarissaError):
    """Another change got there first. The table and all staged work are as they were."""


class StorageError(SarissaError):
    """The store failed or refused a request. The call may succeed once the cause is gone."""


class CommitUnknownError(SarissaError):
    """The store or the server never said whether a commit landed. A repeat with the same key applies exactly once.

    It is no `StorageError`, since a repeat without the key could apply the change twice.

    Attributes:
        key: That of the change, whether it was given or made. A call that takes no `key` needs none.
    """

    def __init__(self, message: str, *, key: str | None = None) -> None:
        super().__init__(message)
        self.key = key


class CorruptTableError(StorageError):
    """A file of the table is missing or damaged. The message names it.

    Attributes:
        report: All that `Table.verify` has found, or None if another call met the damage.
    """

    def __init__(self, message: str, *, report: "VerifyReport | None" = None) -> None:
        super().__init__(message)
        self.report = report


class IncompletePurgeError(SarissaError):
    """A purge has erased what it could, and something may still hold the rest.

    Attributes:
        report: What it did. Its `held_by` says what to let go of before the next purge.
    """

    report: "PurgeReport"


class UnsupportedFeatureError(SarissaError):
    """The table, or this client, needs another release."""


class AuthenticationError(SarissaError):
    """The server wants a token, or another one."""


class PermissionDeniedError(SarissaError):
    """The server knows the token, which does not allow this call. Nothing was changed."""


class UnavailableError(SarissaError, ConnectionError):
    """The server could not be reached or went away during the call, or the engine could not be started."""


class BusyError(UnavailableError):
    """The server is at its limit of streams, or it or the engine is out of memory."""


class NotSentError(UnavailableError):
    """The server that made the connection's token is gone, so nothing was sent to its address."""


_KINDS: dict[str, type[SarissaError]] = {
    "invalid_input": InvalidInputError,
    "not_found": NotFoundError,
    "expired_task": ExpiredTaskError,
    "conflict": ConflictError,
    "storage": StorageError,
    "commit_unknown": CommitUnknownError,
    "corrupt_table": CorruptTableError,
    "unsupported": UnsupportedFeatureError,
    "unauthenticated": AuthenticationError,
    "permission_denied": PermissionDeniedError,
    "busy": BusyError,
}


def kind_of(error: SarissaError) -> str:
    """The server's word for an error."""
    if isinstance(error, UnavailableError):
        return "unavailable"
    return next((kind for kind, known in _KINDS.items() if type(error) is known), "internal")


def from_report(text: str, start: int = 0) -> SarissaError:
    """The service's error, from the JSON object at a position of a text."""
    report, _ = json.JSONDecoder().raw_decode(text, start)
    return _KINDS.get(report["error"], SarissaError)(report["message"])


def from_flight(error: Exception, uri: str) -> SarissaError:
    """The server's own error, which pyarrow wraps in words of its own, or else a failure of the connection."""
    text = str(error.args[0]) if len(error.args) == 1 else str(error)
    start = text.find('{"error":')
    if start >= 0:
        return from_report(text, start)
    reason = re.sub(r"^Flight returned .*? with message: |\. (gRPC client debug context|Detail): .*", "", text)
    tls = "that tls_root_certs has its authority" if uri.startswith("grpc+tls") else "that it does not need grpc+tls://"
    return UnavailableError(
        f"Cannot reach the server at {uri}: {reason}. Check the address, that it is running, and {tls}."
    )


def may_have_committed(error: Exception) -> bool:
    """Whether a call that ended so may have made its change."""
    if type(error) is UnavailableError:
        return "failed to connect to all addresses" not in str(error)
    return isinstance(error, CommitUnknownError)


def commit_unknown(key: str, cause: Exception) -> CommitUnknownError:
    return CommitUnknownError(
        f"The change may have been committed. Repeat it with key={key!r}, and it applies only once. The cause: {cause}",
        key=key,
    )
