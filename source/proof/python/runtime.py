"""The protocol of trace.ts. Switched source runs this file once in each process, with FOLDER defined."""

# Tests may mock these later, or count the modules that are imported.
import sys
from os import O_APPEND, O_CREAT, O_WRONLY, _exit, close, environ, write
from os import open as open_file

NONE_ON = frozenset()


class Trace:
    """A fast path steers this object, which it finds on `sys`."""

    def __init__(self, folder):
        self.folder = folder
        self.watcher = environ.get("HARNESS_WATCHER")
        self.on = NONE_ON
        self.seen = set()
        self.count = 0
        self.limit = 65535
        choice = environ.get("HARNESS_BREAK") or self.read("break")
        if choice:
            chosen, self.limit = map(int, choice.split())
            self.on = frozenset([chosen])

    def hit(self, id):
        self.count += 1
        if self.count > self.limit:
            self.pass_limit()
        if id not in self.seen:
            self.seen.add(id)
            if not self.on:
                self.log(id)
        return id in self.on

    def pass_limit(self):
        if self.on:
            self.append("endless", min(self.on))
            # The loop might catch an exception.
            _exit(1)
        self.log("#%d" % self.count)
        self.limit = 2 * self.limit + 1

    def log(self, text):
        self.append("hits-" + self.watcher if self.watcher else "hits", text)

    def append(self, name, text):
        try:
            file = open_file(self.folder + "/" + name, O_WRONLY | O_APPEND | O_CREAT, 0o666)
            write(file, ("%s\n" % text).encode())
            close(file)
        except OSError:
            pass

    def read(self, name):
        try:
            with sys.modules["io"].FileIO(self.folder + "/" + name) as file:
                return file.read()
        except OSError:
            return b""


sys._harness_trace = Trace(FOLDER)
