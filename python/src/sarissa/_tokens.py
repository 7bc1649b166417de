"""Finding the token that a server of this user made for itself."""

import contextlib
import dataclasses
import ipaddress
import os
import socket
import tempfile
import zlib
from collections.abc import Iterator
from pathlib import Path
from urllib.parse import urlsplit

_DIRECTORY_VARIABLE = "SARISSA_TOKEN_DIR"

# The tokens of the servers within this process, by port. Testing such a server's lock from here would release it.
served_here: dict[int, str] = {}


def default_directory() -> str:
    return os.path.abspath(os.environ.get(_DIRECTORY_VARIABLE) or os.path.expanduser("~/.sarissa/tokens"))


def is_usable(directory: str) -> bool:
    """Whether a server can keep its token there: the directory has private files, and locks."""
    try:
        os.makedirs(directory, mode=0o700, exist_ok=True)
        with tempfile.NamedTemporaryFile(dir=directory, prefix=".") as trial:
            return not _is_locked(trial.name) and not os.stat(directory).st_mode & 0o022
    except OSError:
        return False


@dataclasses.dataclass(frozen=True)
class MadeToken:
    """The token of whichever server this user runs at a loopback address.

    It holds no secret, and is read anew for each call. So it follows a server that restarts with a new token, and a
    pickled copy on another machine finds the token of that machine's server, or none.
    """

    address: str
    port: int
    directory: str

    @staticmethod
    def find(uri: str) -> "MadeToken | None":
        """A name such as localhost has several addresses. Calls must go to the one that this finds, and no other."""
        parts = urlsplit(uri)
        directory = default_directory()
        with contextlib.suppress(OSError, UnicodeError):
            if parts.port and any(f"-{parts.port}-" in name for name in os.listdir(directory)):
                for *_, address in socket.getaddrinfo(parts.hostname, parts.port, type=socket.SOCK_STREAM):
                    candidate = MadeToken(str(address[0]), parts.port, directory)
                    if ipaddress.ip_address(candidate.address).is_loopback and candidate.read():
                        return candidate
        return None

    @property
    def authority(self) -> str:
        return f"[{self.address}]:{self.port}" if ":" in self.address else f"{self.address}:{self.port}"

    def read(self) -> str | None:
        """None unless the server is running: the port of one that has died may be anyone's by now."""
        if self.address == "127.0.0.1" and self.port in served_here:
            return served_here[self.port]
        name = f"{'ipv6' if ':' in self.address else self.address}-{self.port}-{_loopback_id()}"
        for directory in dict.fromkeys((self.directory, default_directory())):
            with contextlib.suppress(OSError, UnicodeError):
                if _is_locked(os.path.join(directory, f"{name}.lock")):
                    with _open_private(os.path.join(directory, name)) as file:
                        return os.read(file, 1024).decode("ascii").strip()
        return None


def _loopback_id() -> str:
    """Machines and containers may share a home directory, but each has a loopback of its own."""
    identity = b""
    with contextlib.suppress(OSError):
        identity += Path("/proc/sys/kernel/random/boot_id").read_bytes()
        identity += os.readlink(b"/proc/self/ns/net")
    return f"{zlib.crc32(identity):08x}"


def _is_locked(path: str) -> bool:
    with _open_private(path) as file:
        import fcntl  # Windows has none, and no server either.

        try:
            fcntl.lockf(file, fcntl.LOCK_SH | fcntl.LOCK_NB)
        except (BlockingIOError, PermissionError):
            return True
    return False


@contextlib.contextmanager
def _open_private(path: str) -> Iterator[int]:
    file = os.open(path, os.O_RDONLY)
    try:
        status = os.fstat(file)
        if status.st_mode & 0o077 or status.st_uid != os.geteuid():
            raise PermissionError(f"{path} is not this user's alone.")
        yield file
    finally:
        os.close(file)
