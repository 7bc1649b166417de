"""The one JVM of this process, in which the engine runs. It starts on first use, and ends with the process."""

import atexit
import contextlib
import ctypes
import gc
import os
import signal
import sys
import tempfile
import threading
import time
from collections.abc import Iterator
from pathlib import Path
from typing import Any

from ._errors import InvalidInputError, UnavailableError
from ._launcher import jvm_command

_PACKAGE = "dev.sarissa.server.internal.embedded"
_OPTIONS = [
    # Python keeps Ctrl-C and the other signals that end a process.
    "-Xrs",
    # The heap holds metadata. Rows lie outside it, and are as many as the program keeps.
    "-Xms64m",
    "-Xmx2g",
    "-XX:MaxNewSize=128m",
    "-XX:MaxDirectMemorySize=1024t",
    # Less inlining gets the decoders compiled sooner, which a script feels more than the last of their speed.
    "-XX:MaxInlineLevel=6",
    "-XX:FreqInlineSize=100",
    "-XX:InlineSmallCode=1000",
    # For PythonHost.adopt.
    "--add-opens=java.base/java.util=ALL-UNNAMED",
]
# More than any system's `struct sigaction` takes.
_SIGACTION_BYTES = 256
_EXIT_SECONDS = 5.0

_lock = threading.Lock()
_started: "Jvm | None" = None


def jvm() -> "Jvm":
    """The JVM, which this starts if it has to."""
    global _started
    if _started is None:
        with _lock, _ctrl_c_deferred():
            _started = _started or Jvm()
    return _started


class Jvm:
    """Every call to Java is made within a `with` block on this."""

    def __init__(self) -> None:
        jpype = _start()
        self._process = os.getpid()
        self._threads = threading.local()
        self._java_thread = jpype.JClass("java.lang.Thread")
        self._faults = _FaultHandlers()
        # It has an item for each block that is open.
        self._calls: list[None] = []
        self._exiting = False
        self.host = jpype.JClass(f"{_PACKAGE}.PythonHost")
        self.embedded = jpype.JClass(f"{_PACKAGE}.Embedded")
        with tempfile.TemporaryDirectory(prefix="sarissa-") as scratch:
            self.host.start(scratch)
        atexit.register(self._prepare_exit)

    @property
    def is_usable(self) -> bool:
        """A forked child has the JVM's memory and not its threads, so a call would hang."""
        return os.getpid() == self._process and not (self._exiting and not is_main_thread())

    def __enter__(self) -> "Jvm":
        self._calls.append(None)
        if not self.is_usable:
            self._calls.pop()
            if os.getpid() == self._process:
                raise SystemExit
            raise InvalidInputError(
                "This process was forked after the engine had started, which Java does not survive. "
                'Start workers with the "spawn" or "forkserver" method, or connect only after the fork.'
            )
        self._faults.restore()
        if not hasattr(self._threads, "attachment"):
            self._threads.attachment = _Attachment(self)
        return self

    def __exit__(self, *_: object) -> None:
        self._calls.pop()

    def keep_if_forked(self, *references: Any) -> None:
        """Freeing a reference to a Java object calls the JVM too, so a forked child holds these for good."""
        if os.getpid() != self._process:
            ctypes.pythonapi.Py_IncRef(ctypes.py_object(references))

    def detach(self) -> None:
        if self.is_usable:
            self._java_thread.detach()

    def _prepare_exit(self) -> None:
        """A daemon thread that came back from Java while Python ends would abort the process, so all leave first."""
        if self.is_usable:
            self._exiting = True
            # Batches that are freed from here on still call into the JVM.
            self._faults.restore()
            deadline = time.monotonic() + _EXIT_SECONDS
            while self._calls and time.monotonic() < deadline:
                time.sleep(0.01)


def is_main_thread() -> bool:
    return threading.get_ident() == threading.main_thread().ident


class _Attachment:
    """JPype attaches each thread that calls it, and Java would keep it for ever. This goes when its thread ends."""

    def __init__(self, owner: Jvm) -> None:
        self._owner = owner
        self._thread = None if is_main_thread() else threading.get_ident()

    def __del__(self, current: Any = threading.get_ident) -> None:
        if self._thread == current():
            self._owner.detach()


class _FaultHandlers:
    """Compiled Java code raises these signals as a matter of course, and the JVM passes on those that are real faults.

    A library that installs its own handler afterwards, as `faulthandler` and Ray do, would take each for a crash.
    """

    def __init__(self) -> None:
        # A call is too short to be worth releasing the GIL.
        self._sigaction = ctypes.PyDLL(None).sigaction
        self._handlers = []
        for number in (signal.SIGSEGV, signal.SIGBUS, signal.SIGFPE):
            self._handlers.append((int(number), handler := ctypes.create_string_buffer(_SIGACTION_BYTES)))
            self._sigaction(int(number), None, handler)
        # The engine's threads may be running when Ray starts, so Ray is also asked to leave the handlers alone.
        os.environ.setdefault("RAY_DISABLE_FAILURE_SIGNAL_HANDLER", "1")

    def restore(self) -> None:
        for number, handler in self._handlers:
            self._sigaction(number, handler, None)


def _start() -> Any:
    try:
        import jpype
        import jpype.config
    except ImportError:
        raise UnavailableError(
            "To open a root, the engine and JPype are needed. Install sarissa in place of sarissa-client, or connect "
            "to a grpc:// address."
        ) from None
    if jpype.isJVMStarted():
        raise UnavailableError(
            "This process has started a JVM of its own, which lacks the engine. Call sarissa.connect() first, or run "
            "'sarissa serve' and connect to its grpc:// address."
        )
    java, *options = jvm_command()
    # Where java is only a stub, as on macOS, JPype knows where to look.
    library = next(Path(java).resolve().parents[1].glob("lib/server/libjvm.*"), None)
    # Stopping the JVM would wait for its threads, and leave no one to free the batches that Python still holds.
    jpype.config.onexit = False
    callbacks = list(gc.callbacks)
    try:
        with _utf8_locale():
            given = os.environ.get("SARISSA_JAVA_OPTS", "").split()
            jpype.startJVM(*options, *_OPTIONS, *given, jvmpath=library, interrupt=False)
    except (OSError, RuntimeError, ValueError) as error:
        raise UnavailableError(f"Cannot start the JVM of {java}: {error}. Check it, and SARISSA_JAVA_OPTS.") from None
    # JPype would answer Python's collections with full ones of Java's.
    gc.callbacks[:] = callbacks
    return jpype


@contextlib.contextmanager
def _ctrl_c_deferred() -> Iterator[None]:
    """A process can start only one JVM, so a start that was cut short could never be made good."""
    usual = signal.getsignal(signal.SIGINT)
    if not (is_main_thread() and callable(usual)):
        yield
        return
    caught = []
    signal.signal(signal.SIGINT, lambda *arguments: caught.append(arguments))
    try:
        yield
    finally:
        signal.signal(signal.SIGINT, usual)
        if caught:
            usual(*caught[0])


@contextlib.contextmanager
def _utf8_locale() -> Iterator[None]:
    """Python names files in UTF-8 even in an ASCII locale. A JVM that started in one could not open them."""
    given = os.environ.get("LC_ALL")
    if sys.platform == "linux" and sys.getfilesystemencoding() == "utf-8":
        os.environ["LC_ALL"] = "C.UTF-8"
    try:
        yield
    finally:
        if given is None:
            os.environ.pop("LC_ALL", None)
        else:
            os.environ["LC_ALL"] = given
