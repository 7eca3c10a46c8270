"""Keeps a process as it is now, to run jobs in copies of it later."""

import json
import os
import random
import shutil
import signal
import tempfile
import threading
import time
import warnings
from contextlib import suppress

NOT_WRITTEN_BY_TESTS = {"__pycache__", "node_modules", "site-packages", "target", "venv"}


class Snapshot:
    """`take` returns twice or more: in the process that called it, and in each copy, where `job` is set."""

    job = None

    @classmethod
    def take(cls):
        """None if there are other threads, which a fork would lose."""
        if threading.active_count() > 1:
            return None
        self = cls()
        (jobs, to_jobs), (ends, to_ends) = os.pipe(), os.pipe()
        seed = random.getstate()
        between = fork()
        if between:
            os.waitpid(between, 0)
            os.close(jobs)
            os.close(to_ends)
            self.jobs, self.ends = to_jobs, ends
            return self
        # A test that waits for all of its children must not find this one among them.
        if fork():
            os._exit(0)
        os.close(to_jobs)
        os.close(ends)
        try:
            silence()
            self.job = serve(jobs, to_ends)
        finally:
            if self.job is None:
                os._exit(0)
        # Python seeds each fork anew.
        random.setstate(seed)
        tempfile.tempdir = os.environ["TMPDIR"] = self.job["temporary"]
        return self

    def run(self, job, seconds):
        """Whether the copy ended in time."""
        temporary = tempfile.mkdtemp()
        with open(self.jobs, "w", closefd=False) as jobs:
            print(json.dumps(dict(job, seconds=seconds, temporary=temporary)), file=jobs)
        in_time = os.read(self.ends, 1) == b"1"
        shutil.rmtree(temporary, ignore_errors=True)
        return in_time


def fork():
    # Python warns of threads that native libraries keep, and pytest may make errors of warnings.
    with warnings.catch_warnings():
        warnings.simplefilter("ignore")
        return os.fork()


def serve(jobs, to_ends):
    """Returns the job in each copy, and None once there are no more."""
    with open(jobs) as lines, open(to_ends, "wb", buffering=0) as ends:
        for line in lines:
            job = json.loads(line)
            copy = fork()
            if not copy:
                return job
            ends.write(b"1" if ends_within(copy, job["seconds"]) else b"0")
    return None


def ends_within(process, seconds):
    deadline = time.monotonic() + seconds
    while time.monotonic() < deadline:
        if os.waitpid(process, os.WNOHANG)[0]:
            return True
        time.sleep(0.002)
    os.kill(process, signal.SIGKILL)
    os.waitpid(process, 0)
    return False


def silence():
    """pytest keeps duplicates of the output's descriptors, and what a copy prints must not be read as results."""
    outputs = [os.fstat(1), os.fstat(2)]
    null = os.open(os.devnull, os.O_RDWR)
    for descriptor in map(int, os.listdir("/dev/fd")):
        with suppress(OSError):
            if any(os.path.samestat(os.fstat(descriptor), output) for output in outputs):
                os.dup2(null, descriptor, os.get_inheritable(descriptor))
    os.close(null)


class Files:
    """The files of a folder as they are now, less dependencies and the hidden ones that tools keep."""

    def __init__(self, folder):
        self.folder = folder
        self.before = dict(stamps_in(folder))

    def restore(self, may_delete):
        """Deletes what has been added. False if the files still differ."""
        now = dict(stamps_in(self.folder))
        added = now.keys() - self.before.keys()
        if any(now.get(path) != stamp for path, stamp in self.before.items()) or (added and not may_delete):
            return False
        for path in sorted(added, reverse=True):
            (shutil.rmtree if now[path] == "folder" else os.remove)(path)
        return True


def stamps_in(folder):
    for entry in list(os.scandir(folder)):
        if entry.name.startswith(".") or entry.name in NOT_WRITTEN_BY_TESTS:
            continue
        if entry.is_dir(follow_symlinks=False):
            yield entry.path, "folder"
            yield from stamps_in(entry.path)
        else:
            stats = entry.stat(follow_symlinks=False)
            yield entry.path, (stats.st_size, stats.st_mtime_ns)
