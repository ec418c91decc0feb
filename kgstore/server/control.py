"""Starting, finding and stopping the private server."""

import time
from collections.abc import Callable
from contextlib import AbstractContextManager, suppress
from pathlib import Path

import psutil

from kgstore.errors import ServerError
from kgstore.progress import Progress, silent
from kgstore.server.files import Credentials, ServerFiles, write_private

_START_SECONDS = 600  # recovery after a crash in a large import takes minutes
_STOP_SECONDS = 120
_POLL_SECONDS = 0.1


class PrivateServer:
    def __init__(self, home: Path) -> None:
        self.files = ServerFiles(home / "server")

    def running(self) -> psutil.Process | None:
        """The server's process, if it takes connections."""
        with suppress(FileNotFoundError, psutil.Error):
            process = psutil.Process(int(self.files.ready.read_text()))
            if self._is_ours(process):
                return process
        return None

    def start(self, progress: Progress = silent, *, keep: bool = False) -> Credentials:
        """Make sure that the server runs; with `keep`, until it is stopped."""
        try:
            self.files.folder.mkdir(mode=0o700, parents=True, exist_ok=True)
            # Touched before the look, and `stop` looks after withdrawing `ready`: one side always sees the other.
            self.files.used.touch()
            if not self.running():
                with self._lock():
                    self._bring_up(progress)
            if keep:
                self.files.keep.touch()
            return self.files.read_credentials()
        except OSError as error:
            raise ServerError(
                f"Cannot run the private Neo4j in {self.files.folder}: {error}. "
                "Free some space, or point KGSTORE_HOME at a folder that you can write to."
            ) from error

    def stop(self, *, unless: Callable[[], bool] = lambda: False) -> bool:
        """Stop the server cleanly, and say whether there was one to stop."""
        if not self.files.folder.exists():
            return False
        with self._lock():
            self.files.ready.unlink(missing_ok=True)
            process = self.find()
            if process is None:
                return False
            if unless():
                self._announce(process)
                return False
            self.files.keep.unlink(missing_ok=True)
            with suppress(psutil.NoSuchProcess):
                process.terminate()
                deadline = time.monotonic() + _STOP_SECONDS
                while self._is_ours(process) and time.monotonic() < deadline:
                    time.sleep(_POLL_SECONDS)
                process.kill()
            return True

    def find(self) -> psutil.Process | None:
        """The server's process, also while it starts."""
        return next(filter(self._is_ours, psutil.process_iter()), None)

    def _bring_up(self, progress: Progress) -> None:
        if self.running():
            return
        self.files.ready.unlink(missing_ok=True)
        if self.find() is None:  # else an interrupted command left it starting
            from kgstore.server.launch import launch

            self.files.keep.unlink(missing_ok=True)
            launch(self.files, progress)
        progress("Starting Neo4j", 0, 0)
        process, deadline = self.find(), time.monotonic() + _START_SECONDS
        while process and self._is_ours(process) and time.monotonic() < deadline:
            if b" Started." in self.files.log.read_bytes():
                self.files.used.touch()
                self._announce(process)
                progress("Starting Neo4j", 1, 1)
                return
            time.sleep(_POLL_SECONDS)
        raise ServerError(f"The private Neo4j did not start: {self._last_complaint()} See {self.files.log}.")

    def _announce(self, process: psutil.Process) -> None:
        write_private(self.files.ready, str(process.pid).encode())

    def _last_complaint(self) -> str:
        lines = self.files.log.read_text(errors="replace").splitlines()
        causes = [line for line in lines if line.startswith("Caused by") or " ERROR " in line]
        return (causes or lines or ["it printed nothing."])[-1][:300]

    def _is_ours(self, process: psutil.Process) -> bool:
        with suppress(psutil.Error):
            return self.files.marker in process.cmdline()
        return False

    def _lock(self) -> AbstractContextManager[object]:
        from filelock import FileLock

        return FileLock(self.files.lock)
