"""Taking the snapshot in a child process while a quick command imports its modules, which takes about as long."""

import marshal
import os
from contextlib import suppress

from sessctl.base.paths import cache_path
from sessctl.index.snapshot import scan_all  # before the fork, since both processes need it

_SIGKILL = 9  # importing `signal` would delay the fork
_PIPE_BYTES = 1 << 20
_LENGTH_BYTES = 8


class Prefetch:
    """The child shows nothing and fails in silence: the parent then does the work itself, and reports the fault."""

    def __init__(self) -> None:
        reader, writer = os.pipe()
        self._child = os.fork()
        if not self._child:
            try:
                for descriptor in {0, 1, 2, reader} - {writer}:
                    os.close(descriptor)
                _send(writer)
            finally:
                os._exit(0)
        os.close(writer)
        self._pipe = open(reader, "rb")  # noqa: SIM115 - until `close`

    def cache_folder(self) -> str | None:
        """Ask this first. It comes early, so that the cache can be loaded while the child looks at the stores."""
        folder = self._receive()
        return folder if isinstance(folder, str) else None

    def result(self) -> object:
        """What `scan_all` returned, as plain tuples. Ask only once."""
        return self._receive()

    def _receive(self) -> object:
        """None if the child failed."""
        with suppress(EOFError, ValueError):
            return marshal.loads(self._pipe.read(int.from_bytes(self._pipe.read(_LENGTH_BYTES))))
        return None

    def close(self) -> None:
        """Collect the child, since in a container nobody else may."""
        if self._child:
            self._pipe.close()
            with suppress(ProcessLookupError, ChildProcessError):
                os.kill(self._child, _SIGKILL)
                os.waitpid(self._child, 0)
            self._child = 0


def _send(writer: int) -> None:
    import fcntl

    with suppress(OSError, AttributeError):  # Linux can spare the child its waits for the reader
        fcntl.fcntl(writer, fcntl.F_SETPIPE_SZ, _PIPE_BYTES)
    with open(writer, "wb") as pipe:
        for work in cache_path, scan_all:
            data = marshal.dumps(work())
            pipe.writelines((len(data).to_bytes(_LENGTH_BYTES), data))
            pipe.flush()
