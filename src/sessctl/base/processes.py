"""Questions about processes."""

import os
import sys
from contextlib import suppress


def is_running(pid: int) -> bool:
    """A zombie has ended. It only waits for its parent to collect it, which in a container may never happen."""
    try:
        os.kill(pid, 0)
    except PermissionError:
        pass  # it is another user's
    except (OSError, OverflowError):
        return False
    return pid > 0 and not _is_zombie(pid)


def _is_zombie(pid: int) -> bool:
    import psutil

    try:
        return psutil.Process(pid).status() == psutil.STATUS_ZOMBIE
    except (psutil.Error, OSError):
        return False


def own_command() -> list[str]:
    """How another program can start sessctl. By its full path, since that program may have another PATH."""
    program = os.path.abspath(sys.argv[0])
    return [program] if os.path.basename(program) == "sessctl" else [sys.executable, "-P", "-m", "sessctl"]


def usable_cores() -> int:
    return len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count() or 1


def start_ticks(pid: int) -> str | None:
    """When a running process started, in Linux's clock ticks since boot, which no change of the clock moves."""
    try:
        with open(f"/proc/{pid}/stat", "rb") as file:
            fields = file.read().rpartition(b")")[2].split()
        return None if fields[0] == b"Z" else fields[19].decode()
    except (OSError, IndexError):
        return None


def start_time(pid: int) -> float | None:
    import psutil

    try:
        return psutil.Process(pid).create_time()
    except (psutil.Error, OSError):
        return None


def open_files() -> dict[tuple[int, int], int]:
    """By device and inode, a process that may be writing the file. macOS does not tell readers from writers."""
    import psutil

    holders = {}
    for process in psutil.process_iter():
        with suppress(psutil.Error, OSError):  # it has ended, or is another user's
            for file in process.open_files() if process.pid != os.getpid() else ():
                if getattr(file, "mode", None) != "r":
                    with suppress(OSError):
                        status = os.stat(file.path)
                        holders[status.st_dev, status.st_ino] = process.pid
    return holders
