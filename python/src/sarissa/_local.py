"""A server that this process starts for itself."""

import json
import os
import shutil
import subprocess
import tempfile
import threading
import time
from urllib.parse import urlsplit

from ._errors import InvalidInputError, SarissaError, UnavailableError
from ._tokens import DIRECTORY_VARIABLE, MadeToken, default_directory, is_usable

_EARLY_DEATHS_MAX = 5
_EARLY_SECONDS = 60
_STOP_SECONDS = 30
_LOG_BYTES_SHOWN = 4000
_BAD_INPUT_STATUS = 2


class LocalServer:
    """Runs `sarissa serve` on loopback, and starts it again on the same port if it dies.

    It ends when its standard input closes, so it never outlives this process, however that ends. It makes a token at
    each start, which keeps out the machine's other users.
    """

    def __init__(self, root: str) -> None:
        command = shutil.which("sarissa")
        if command is None:
            raise UnavailableError(
                f"To serve {root}, the sarissa command must be on PATH. Put it there, or connect to a grpc:// address."
            )
        # Serving a directory must work with no home directory to write to, as in many containers.
        self._scratch = None if is_usable(default_directory()) else tempfile.mkdtemp(prefix="sarissa-")
        tokens = self._scratch or default_directory()
        self._environment = {**os.environ, DIRECTORY_VARIABLE: tokens}
        self._environment.pop("SARISSA_TOKEN", None)
        self._command = [os.path.abspath(command), "serve", root, "--json", "--until-stdin-closes", "--grace", "2s"]
        self._owner = os.getpid()
        self._lock = threading.Lock()
        self._stopped = False
        try:
            self._process, self.uri = self._start(0)
        except BaseException:
            self._remove_scratch()
            raise
        self.token = MadeToken("127.0.0.1", urlsplit(self.uri).port or 0, tokens)
        threading.Thread(target=self._supervise, name="sarissa-server", daemon=True).start()

    def _start(self, port: int) -> tuple["subprocess.Popen[bytes]", str]:
        with tempfile.TemporaryFile() as log:
            # In a session of its own it misses a Ctrl-C, after which this process may still have work for it.
            process = subprocess.Popen(
                [*self._command, "--port", str(port)],
                stdin=subprocess.PIPE,
                stdout=subprocess.PIPE,
                stderr=log,
                env=self._environment,
                start_new_session=True,
            )
            try:
                for line in process.stdout or ():
                    if line.startswith(b"{"):
                        return process, json.loads(line)["uri"]
            except BaseException:
                process.kill()
                _end(process)
                raise
            _end(process)
            log.seek(max(0, log.seek(0, os.SEEK_END) - _LOG_BYTES_SHOWN))
            reason = log.read().decode(errors="replace").strip().rpartition("error: ")[2]
        if process.returncode == _BAD_INPUT_STATUS:
            raise InvalidInputError(reason)
        raise UnavailableError(f"The server ended with status {process.returncode} as it started: {reason}")

    def _supervise(self) -> None:
        early_deaths = 0
        while True:
            started = time.monotonic()
            self._process.wait()
            early_deaths = early_deaths + 1 if time.monotonic() - started < _EARLY_SECONDS else 0
            with self._lock:
                if self._stopped or early_deaths > _EARLY_DEATHS_MAX:
                    return
                _end(self._process)
                try:
                    self._process, _uri = self._start(self.token.port)
                except (SarissaError, OSError):
                    return  # Calls then report that the server cannot be reached.

    def stop(self) -> None:
        if os.getpid() == self._owner:
            with self._lock:
                self._stopped = True
                # Closing its input would not do, as a forked child may hold that too.
                self._process.terminate()
                _end(self._process)
                self._remove_scratch()

    def _remove_scratch(self) -> None:
        if self._scratch is not None:
            shutil.rmtree(self._scratch, ignore_errors=True)


def _end(process: "subprocess.Popen[bytes]") -> None:
    try:
        process.wait(_STOP_SECONDS)
    except subprocess.TimeoutExpired:
        process.kill()
        process.wait()
    for pipe in (process.stdin, process.stdout):
        if pipe:
            pipe.close()
