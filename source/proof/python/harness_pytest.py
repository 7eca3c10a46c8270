"""The plugin behind pytest.ts. It notes which breaks each test reaches, and then tries them in forks.

PYTEST_DONT_REWRITE
"""

import json
import os
import re
import sys
import time
import traceback
from collections import defaultdict
from contextlib import suppress
from pathlib import Path

import pytest
from harness_forks import Snapshot
from harness_trials import Trials

REQUEST = json.loads(Path(__file__).with_name("request.json").read_text(encoding="utf-8"))
TEST_CODE = re.compile(r"(^|/)(tests?/|test_|conftest\.py$)|_test\.py$")
UNEXPLAINED = {"message": "", "frames": [], "isLast": False}


@pytest.hookimpl(hookwrapper=True, tryfirst=True)
def pytest_load_initial_conftests(early_config):
    if not hasattr(sys, "_harness_trace"):
        exec(Path(REQUEST["runtime"]).read_bytes(), {"FOLDER": REQUEST["folder"]})
    control = Control(early_config, sys._harness_trace)
    early_config.pluginmanager.register(control)
    if (yield).excinfo:
        control.end_if_copy()


class Control:
    """Watches the run with nothing broken."""

    def __init__(self, config, trace):
        self.config, self.trace = config, trace
        self.started, self.process = time.perf_counter(), os.getpid()
        self.is_worker = "PYTEST_XDIST_WORKER" in os.environ
        self.tests, self.new_tests, self.tests_reaching = [], set(), defaultdict(list)
        self.seconds, self.longest_setup, self.has_failed = defaultdict(float), 0, False
        # `outside` holds what other processes reached.
        self.reached, self.at_import, self.outside = set(), set(), set()
        self.log = os.path.join(trace.folder, "hits-pytest")
        open(self.log, "a").close()
        self.log_read = os.path.getsize(self.log)

        trace.watcher = os.environ["HARNESS_WATCHER"] = "pytest"
        trace.seen.clear()
        write_log = trace.log
        trace.log = lambda text: os.getpid() == self.process or write_log(text)
        self.before_import = None if self.is_worker else Snapshot.take()
        self.copy = self.before_import and self.before_import.job and Copy(config, trace, self.before_import.job)

    def take_hits(self):
        own, self.trace.seen = self.trace.seen, set()
        outside = set()
        if os.path.getsize(self.log) > self.log_read:
            with open(self.log, "rb") as log:
                log.seek(self.log_read)
                outside = {int(line) for line in log.read().split() if line.isdigit()}
                self.log_read = log.tell()
        self.outside |= outside
        self.reached |= own | outside
        return own | outside

    @pytest.hookimpl(hookwrapper=True, trylast=True)
    def pytest_runtestloop(self, session):
        # The workers of xdist answer for themselves.
        if self.config.pluginmanager.hasplugin("dsession"):
            self.stop_watching()
            yield
            return
        # A pytest that a test starts is a program like any other.
        os.environ["PYTEST_ADDOPTS"] = os.environ.get("PYTEST_ADDOPTS", "").replace("-p " + __name__, "")
        if self.copy:
            self.copy.run(session)
        self.at_import = self.take_hits()
        self.shared_seconds = time.perf_counter() - self.started
        self.before_tests = Snapshot.take()
        if self.before_tests and self.before_tests.job:
            self.copy = Copy(self.config, self.trace, self.before_tests.job)
            self.copy.run(session)
        trials = Trials(REQUEST, self, self.answer)
        outcome = yield
        self.stop_watching()
        # Whichever test comes first sets up the fixtures that it shares.
        self.shared_seconds += self.longest_setup
        if self.before_tests and not (outcome.excinfo or self.has_failed):
            trials.run()

    @pytest.hookimpl(hookwrapper=True, tryfirst=True)
    def pytest_runtest_protocol(self, item):
        yield
        if self.copy:
            return
        self.tests.append(item.nodeid)
        if getattr(item, "originalname", item.name) in REQUEST["newTests"]:
            self.new_tests.add(item.nodeid)
        for id in self.take_hits():
            self.tests_reaching[id].append(item.nodeid)

    def pytest_runtest_logreport(self, report):
        self.has_failed |= report.failed
        self.seconds[report.nodeid] += report.duration
        if report.when == "setup":
            self.longest_setup = max(self.longest_setup, report.duration)

    @pytest.hookimpl(tryfirst=True)
    def pytest_sessionfinish(self):
        self.end_if_copy()

    def end_if_copy(self):
        """A break may stop pytest before its tests. The copy must not go on to write reports, or to clean up."""
        if self.copy:
            os._exit(1)

    def pytest_unconfigure(self):
        self.end_if_copy()
        self.stop_watching()

    def stop_watching(self):
        """What is reached from here on, as by a hook at the end, goes to the log that no fast path answers for."""
        if not self.trace.watcher:
            return
        self.take_hits()
        del self.trace.log
        self.trace.log("\n".join(["#%d" % self.trace.count, *map(str, self.reached)]))
        self.trace.watcher = None
        os.environ.pop("HARNESS_WATCHER", None)
        self.write({"reached": list(self.reached)})

    def answer(self, id, outcome, failures=()):
        self.write({"id": id, "outcome": outcome, "failures": failures})

    def write(self, record):
        self.trace.append("answers-pytest-%d" % self.process, json.dumps(record))


class Copy:
    """Runs one job in a fork, and ends it."""

    def __init__(self, config, trace, job):
        self.trace, self.job = trace, job
        self.events = os.open(job["events"], os.O_WRONLY | os.O_APPEND)
        self.places, self.is_done = set(), False
        trace.on, trace.seen, trace.count, trace.limit = frozenset(job["on"]), set(), 0, job["limit"]
        trace.log = lambda text: None
        if len(job["on"]) == 1:
            os.environ["HARNESS_BREAK"] = "%d %d" % (job["on"][0], job["limit"])
        config.pluginmanager.register(self)

    def tell(self, kind, value):
        os.write(self.events, (json.dumps([kind, value]) + "\n").encode())

    def run(self, session):
        try:
            self.run_tests(session)
        finally:
            os._exit(0)

    def run_tests(self, session):
        config = session.config
        # It is the only style that does not parse the source of each frame.
        config.option.tbstyle = "native"
        for plugin in config.pluginmanager.get_plugins():
            if type(plugin).__name__ == "WorkerInteractor":
                config.pluginmanager.unregister(plugin)
        items = session.items
        if self.job["tests"] is not None:
            by_id = {item.nodeid: item for item in items}
            items = [by_id[test] for test in self.job["tests"]]
        for item, following in zip(items, [*items[1:], None]):
            self.tell("test", item.nodeid)
            config.hook.pytest_runtest_protocol(item=item, nextitem=following)
            if self.is_done:
                with suppress(Exception):
                    session._setupstate.teardown_exact(None)
                return
        self.tell("seen", list(self.trace.seen))

    def pytest_collectreport(self, report):
        if report.failed:
            self.fail(report, UNEXPLAINED)

    @pytest.hookimpl(hookwrapper=True, tryfirst=True)
    def pytest_runtest_makereport(self, call):
        report = (yield).get_result()
        if report.failed and call.excinfo:
            report.harness_failure = describe(call)

    def pytest_runtest_logreport(self, report):
        if report.failed:
            self.fail(report, getattr(report, "harness_failure", UNEXPLAINED))

    def fail(self, report, failure):
        self.is_done |= failure["isLast"] or len(self.job["on"]) != 1
        # A crash in shared code fails many tests alike.
        place = json.dumps([failure["message"].split(":")[0][:20], failure["frames"][:1]])
        if failure["isLast"] or place not in self.places:
            self.places.add(place)
            file, _, name = report.nodeid.partition("::")
            self.tell("failure", dict(failure, name=name, file=file))


def describe(call):
    """`isLast` marks a test's own assertion, after which no other test could change the answer."""
    error = call.excinfo.value
    if type(error).__name__ in ("DocTestFailure", "MultipleDoctestFailures"):
        return {"message": "AssertionError", "frames": [], "isLast": True}
    directory = os.path.join(os.path.realpath(REQUEST["directory"]), "")
    frames = [
        (os.path.realpath(frame.f_code.co_filename), line)
        for frame, line in traceback.walk_tb(error.__traceback__)
        if os.path.isfile(frame.f_code.co_filename) and not frame.f_locals.get("__tracebackhide__")
    ]
    own = [(path[len(directory) :], line) for path, line in reversed(frames) if path.startswith(directory)]
    own = [{"path": path, "line": line} for path, line in own if "-packages/" not in path]
    # A JUnit report names no exception for a fixture's error.
    message = call.excinfo.exconly(tryshort=True)[:500] if call.when == "call" else "failed on " + call.when
    is_assertion = message.startswith(("assert ", "AssertionError", "Failed: DID NOT"))
    is_in_test = not own or TEST_CODE.search(own[0]["path"]) is not None
    return {"message": message, "frames": own, "isLast": is_assertion and is_in_test}
