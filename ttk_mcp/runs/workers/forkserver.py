"""The nursery's own side. It lives as long as its control socket is open, and takes its workers with it."""

import importlib
import os
import signal
import socket
import sys
from contextlib import suppress

from ttk_mcp.devices.cann import worker_environment
from ttk_mcp.runs.workers.nursery import SPAWN, TUNING
from ttk_mcp.runs.workers.preloading import preload

_SERVE = "ttk_mcp.runs.workers.serve"
_RESTARTED = "--restarted"


def main(mode: str) -> None:
    # The loader reads its library path only when a process starts.
    if _RESTARTED not in sys.argv and (toolkit := worker_environment()):
        os.execve(sys.executable, [*sys.orig_argv, _RESTARTED], os.environ | toolkit)
    control = socket.socket(fileno=os.dup(0))
    os.dup2(os.open(os.devnull, os.O_RDONLY), 0)
    preload(_SERVE, "ttk_mcp.runs.pipeline", f"ttk_mcp.modes.{mode}.trial")
    for name, _ in TUNING.items() & os.environ.items():  # It is not meant for compilers, or for users' programs.
        del os.environ[name]
    workers: set[int] = set()
    with suppress(ConnectionError):
        while (message := socket.recv_fds(control, 32, 8))[0]:
            if not message[0].isdigit():
                preload(message[0].decode())
                continue
            request = int(message[0])
            if request == SPAWN:
                reply = _fork_worker(mode, control, message[1])
                workers.add(reply)
            else:
                workers.discard(request)
                _kill(request)
                reply = os.waitstatus_to_exitcode(os.waitpid(request, 0)[1])
            control.send(b"%d" % reply)
    for pid in workers:
        _kill(pid)
    for pid in workers:
        os.waitpid(pid, 0)
    os._exit(0)  # Tearing torch down in order takes longer than most runs.


def _fork_worker(mode: str, control: socket.socket, descriptors: list[int]) -> int:
    parent = os.getpid()
    pid = os.fork()
    if pid == 0:
        try:
            control.close()
            importlib.import_module(_SERVE).main(mode, parent, *descriptors)
        finally:
            os._exit(1)
    os.setpgid(pid, pid)
    for descriptor in descriptors:
        os.close(descriptor)
    return pid


def _kill(pid: int) -> None:
    os.kill(pid, signal.SIGKILL)
    with suppress(ProcessLookupError):
        os.killpg(pid, signal.SIGKILL)


if __name__ == "__main__":
    main(sys.argv[1])
