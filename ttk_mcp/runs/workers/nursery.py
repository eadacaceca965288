"""The handle on a nursery: a process that imports the slow libraries once, then forks workers in milliseconds.

This module imports little, so that a nursery can be started before the rest of the program has loaded.
"""

import os
import socket
import subprocess
import sys
import threading
from contextlib import suppress

SPAWN = 0
"""The request for a new worker. Any other number asks for the end of the worker with that pid, and a name for an
import, which is not answered."""

TUNING = {
    # Cached small blocks would split the large freed ones, and would escape being poisoned.
    "GLIBC_TUNABLES": "glibc.malloc.tcache_count=0",
    # Otherwise numpy's threads spin for a tenth of a second after it is imported, and after each product.
    "OPENBLAS_THREAD_TIMEOUT": "16",
}
"""A nursery's environment, where the user's does not say otherwise."""


class Nursery:
    def __init__(self, mode: str) -> None:
        self._lock = threading.Lock()
        self._control, theirs = socket.socketpair(socket.AF_UNIX, socket.SOCK_SEQPACKET)
        self.has_answered = False
        with theirs:
            # Started by exec, so that it inherits no protocol pipe; in its own session, so that Ctrl-C reaches only us.
            self._process = subprocess.Popen(
                [sys.executable, "-P", "-u", "-m", "ttk_mcp.runs.workers.forkserver", mode],
                stdin=theirs.fileno(),
                stdout=subprocess.DEVNULL,
                stderr=subprocess.DEVNULL,
                start_new_session=True,
                env={**TUNING, **os.environ},
            )

    @property
    def alive(self) -> bool:
        return self._process.poll() is None

    def preload(self, libraries: list[str]) -> None:
        """Workers that are forked from now on start with these imported."""
        with self._lock, suppress(OSError):  # A nursery's death is reported when it is next asked for a worker.
            for library in libraries:
                self._control.send(library.encode())

    def spawn(self, descriptors: list[int]) -> int:
        """Fork a worker that holds these descriptors, and give its pid."""
        return self._ask(SPAWN, descriptors)

    def reap(self, pid: int) -> int:
        """Kill a worker and what it started. Gives its exit status, negative for a signal."""
        try:
            return self._ask(pid, [])
        except OSError:
            return -9  # Workers are killed when their nursery dies.

    def dismiss(self) -> None:
        """Have it end with its workers, without waiting for that."""
        if not self.has_answered:
            self._process.kill()
        self._control.shutdown(socket.SHUT_RDWR)

    def close(self) -> None:
        self.dismiss()
        self._process.wait()
        self._control.close()

    def _ask(self, request: int, descriptors: list[int]) -> int:
        with self._lock:
            socket.send_fds(self._control, [b"%d" % request], descriptors)
            reply = self._control.recv(32)
        if not reply:
            raise ChildProcessError(f"the process that starts workers ended with status {self._process.wait()}")
        self.has_answered = True
        return int(reply)


def usable_cpus() -> int:
    return len(os.sched_getaffinity(0))
