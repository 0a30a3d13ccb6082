"""Sees what the scanner does to a file, and catches it in the act."""

import contextlib
import ctypes
import fcntl
import os
import select
import signal
import subprocess

from support import BINARY, NO_ENGINES, Outcome, Report

READ, WRITE, ONCE = 0x1, 0x2, 0x80000000  # inotify's. To list a folder is to read it


class Watch(contextlib.AbstractContextManager):
    """For the first such event of a file, or of a folder and what is in it."""

    def __init__(self, path, events):
        libc = ctypes.CDLL(None)
        self.fd = libc.inotify_init1(os.O_CLOEXEC)
        assert libc.inotify_add_watch(self.fd, os.fsencode(path), ctypes.c_uint(events | ONCE)) >= 0

    def __exit__(self, *_):
        os.close(self.fd)

    def send(self, number, pid):
        """The kernel will send the signal, from within the system call."""
        fcntl.fcntl(self.fd, fcntl.F_SETFL, os.O_ASYNC)
        fcntl.fcntl(self.fd, fcntl.F_SETOWN, pid)
        fcntl.fcntl(self.fd, fcntl.F_SETSIG, number)

    def happened(self, within=0):
        return bool(select.select([self.fd], [], [], within)[0])


def report_with_pause(path, meanwhile, *arguments):
    """The scanner and its workers stand still once they have read `path`, during `meanwhile`."""
    with Watch(path, READ) as watch, subprocess.Popen(
        [BINARY, *map(str, arguments), "--format=json"],
        env=NO_ENGINES,
        text=True,
        stdout=subprocess.PIPE,
        stderr=subprocess.PIPE,
        start_new_session=True,
        preexec_fn=lambda: watch.send(signal.SIGSTOP, -os.getpid()),
    ) as scanner:
        try:
            assert watch.happened(within=60)
            os.waitpid(scanner.pid, os.WUNTRACED)
            meanwhile()
        finally:
            fcntl.fcntl(watch.fd, fcntl.F_SETFL, 0)
            os.killpg(scanner.pid, signal.SIGCONT)
        try:
            out, err = scanner.communicate(timeout=60)
        finally:
            scanner.kill()
    return Report(Outcome(scanner.returncode, out, err))
