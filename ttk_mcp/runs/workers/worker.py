"""The coordinator's handle on one worker process."""

import os
import signal
from collections.abc import Hashable
from contextlib import suppress
from multiprocessing.connection import Pipe
from typing import Any

from ttk_mcp.runs.workers import mailbox
from ttk_mcp.runs.workers.batch import Batch
from ttk_mcp.runs.workers.freshness import Stamp, stamp
from ttk_mcp.runs.workers.nursery import Nursery

_STACK_DUMP_SECONDS = 0.5


class Worker:
    def __init__(self, nursery: Nursery, key: Hashable) -> None:
        self.key = key
        """What this worker has been used for. It is never given work with another key."""
        self.spoiled = False
        self._nursery = nursery
        self._outbox, self._log = mailbox.create("outbox"), mailbox.create("log")
        self._read_offset = 0
        self._files: dict[str, Stamp] = {}
        self._connection, theirs = Pipe()
        with theirs:
            self.pid = nursery.spawn([theirs.fileno(), self._outbox, self._log])

    def fileno(self) -> int:
        """Readable when a batch is finished, or the worker dead."""
        return self._connection.fileno()

    @property
    def log_bytes(self) -> int:
        return mailbox.size(self._log)

    def is_current(self) -> bool:
        """Whether this idle worker is alive, and no file that it read has changed."""
        return not self._connection.poll() and all(stamp(path) == old for path, old in self._files.items())

    def send(self, batch: Batch) -> None:
        os.ftruncate(self._outbox, 0)
        self._read_offset = 0
        with suppress(ConnectionError):  # The death is noticed, like any other, when the channel is read.
            self._connection.send(batch)

    def collect(self) -> list[tuple[Any, str]]:
        """The answers posted since the last call, each with its log."""
        answers, self._read_offset = mailbox.collect(self._outbox, self._read_offset)
        return answers

    def finish_batch(self) -> bool:
        """Read the channel; False if the worker is dead."""
        try:
            files, self.spoiled = self._connection.recv()
        except (EOFError, ConnectionError):
            return False
        self._files |= files
        return True

    def abort(self) -> None:
        """Make the worker write its stack to the log and die."""
        with suppress(ProcessLookupError):
            os.kill(self.pid, signal.SIGABRT)
        self._connection.poll(_STACK_DUMP_SECONDS)

    def stop(self) -> tuple[int, str]:
        """End the worker; gives its exit status and what it printed since its last answer."""
        status = self._nursery.reap(self.pid)
        log = mailbox.take_text(self._log)
        self.release()
        return status, log

    def release(self) -> None:
        self._connection.close()
        os.close(self._outbox)
        os.close(self._log)
