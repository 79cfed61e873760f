"""Processes in states that sessctl has to tell apart."""

import subprocess
from contextlib import contextmanager

import psutil

from support.desktop import eventually


@contextmanager
def zombie():
    """The pid of a process that has ended, and that its parent has not collected yet."""
    with subprocess.Popen(["true"]) as process:
        eventually(lambda: psutil.Process(process.pid).status() == psutil.STATUS_ZOMBIE)
        yield process.pid
