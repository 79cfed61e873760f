"""Writing our own files: private, and whole or not at all."""

import os
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from io import BufferedWriter

from sessctl.base.processes import is_running

DRAFT = ".sessctl-draft"


def make_private_folder(path: str, *, durable: bool = False) -> None:
    """Like `makedirs`, but the parents that it creates are private too."""
    if path and not os.path.isdir(path):
        make_private_folder(os.path.dirname(path), durable=durable)
        try:
            os.makedirs(path, 0o700, exist_ok=True)
        except FileExistsError as error:
            why = "it is a link to a folder that is missing" if not os.path.exists(path) else "it is not a folder"
            raise NotADirectoryError(error.errno, why, path) from error
        if durable:
            sync_folder(os.path.dirname(path) or ".")


def obstacle(path: str) -> str | None:
    """Why a path is out of reach. None if it is there, or has only never been made."""
    try:
        os.stat(path)
    except FileNotFoundError:
        if os.path.islink(path):
            return f"{path} links to {os.readlink(path)}, which is missing"
        parent = os.path.dirname(path)
        return obstacle(parent) if parent and parent != path else None
    except OSError as error:
        return (error.strerror or "unreadable").lower()
    return None


def private_opener(path: str, flags: int) -> int:
    return os.open(path, flags, 0o600)


@contextmanager
def replacing(path: str, *, durable: bool = False) -> Iterator[BufferedWriter]:
    """Write a draft that takes the place of `path` once complete. `durable` waits for the disk."""
    with drafting(os.path.dirname(path) or ".", durable=durable) as file:
        yield file
        publish(file, path, durable=durable)


@contextmanager
def drafting(folder: str, *, durable: bool = False) -> Iterator[BufferedWriter]:
    """A hidden file, of which nothing stays unless it is published."""
    make_private_folder(folder, durable=durable)
    draft = os.path.join(folder, f".{os.getpid()}-{os.urandom(4).hex()}{DRAFT}")
    try:
        with open(draft, "xb", opener=private_opener) as file:
            yield file
    finally:
        remove(draft)


def publish(draft: BufferedWriter, path: str, *, durable: bool, overwrite: bool = True) -> None:
    draft.flush()
    if durable:
        os.fsync(draft.fileno())
    if overwrite:
        os.replace(draft.name, path)
    else:
        try:
            os.link(draft.name, path)
        except OSError:
            if os.path.lexists(path):
                raise FileExistsError(path) from None
            os.replace(draft.name, path)  # a file system without links
    if durable:
        sync_folder(os.path.dirname(path) or ".")


def flush_drive(path: str) -> None:
    """On macOS, what `fsync` wrote may still be in the drive's own memory."""
    import fcntl

    if hasattr(fcntl, "F_FULLFSYNC"):
        with open(path, "rb") as file, suppress(OSError):  # network file systems lack it
            fcntl.fcntl(file, fcntl.F_FULLFSYNC)


@contextmanager
def exclusively(lock_path: str, *, wait: bool = True) -> Iterator[None]:
    """Hold a lock that ends with the process, however that ends. Without `wait`, may raise BlockingIOError."""
    make_private_folder(os.path.dirname(lock_path), durable=True)
    with open(lock_path, "ab", opener=private_opener) as lock:
        take_lock(lock.fileno(), wait=wait)
        yield


def take_lock(descriptor: int, *, wait: bool = True) -> None:
    """Until the file is closed. Without `wait`, may raise BlockingIOError."""
    import fcntl

    fcntl.flock(descriptor, fcntl.LOCK_EX | (0 if wait else fcntl.LOCK_NB))


def read_at(descriptor: int, length: int, offset: int) -> bytes:
    """It moves no position, which forked workers would share."""
    return os.pread(descriptor, length, offset)


def sync_folder(path: str) -> None:
    descriptor = os.open(path, os.O_RDONLY)
    try:
        os.fsync(descriptor)
    finally:
        os.close(descriptor)


def remove(path: str) -> None:
    with suppress(FileNotFoundError, NotADirectoryError):
        os.unlink(path)


def sweep_drafts(folder: str) -> None:
    """Remove the drafts that killed processes left in a folder."""
    with suppress(OSError):
        for name in os.listdir(folder):
            writer = name[1:].partition("-")[0]
            if name.endswith(DRAFT) and writer.isdecimal() and not is_running(int(writer)):
                remove(os.path.join(folder, name))
