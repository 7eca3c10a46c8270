"""Decides which tests to run for each break, and which of their results to believe."""

import json
import os
import time
from collections import defaultdict

from harness_forks import Files


class CannotGoOn(Exception):
    pass


class Trials:
    def __init__(self, request, control, answer):
        self.request, self.control, self.answer = request, control, answer
        self.files = Files(request["directory"])

    def run(self):
        reached = [id for id in self.request["breaks"] if id in self.control.reached]
        survivors = []
        try:
            for id in reached:
                if self.is_late():
                    break
                if self.survives_its_tests(id):
                    survivors.append(id)
            # Only one break at a time can be on in a program that a test starts, and each import is a case of its own.
            apart = self.control.outside | self.control.at_import
            self.confirm([id for id in survivors if id not in apart])
            for id in survivors:
                if id in apart and not self.is_late():
                    self.confirm([id])
        except (CannotGoOn, OSError):
            pass

    def is_late(self):
        return time.time() > self.request["deadline"]

    def survives_its_tests(self, id):
        """Tries the tests that are likeliest to notice. True if they pass, and others have yet to be run."""
        control = self.control
        if id in control.at_import and not control.before_import:
            return False
        if id in control.at_import:
            tests = [test for test in control.tests if test in control.new_tests]
        else:
            tests = self.likeliest_first(control.tests_reaching[id])
        if not tests:
            return True
        ran = self.attempt([id], tests)
        if id not in control.at_import and len(tests) == len(control.tests) and ran.is_green and self.was_on(id, ran):
            self.answer(id, outcome="unnoticed")
            return False
        # What runs at import may be noticed by any test, so a crash of the new ones settles nothing.
        return not ((ran.has_asserted or id not in control.at_import) and self.blames(id, ran))

    def likeliest_first(self, tests):
        """The new tests, and then the quickest files. A file's tests stay together, since they may share fixtures."""
        seconds = defaultdict(list)
        for test in tests:
            seconds[file_of(test)].append(self.control.seconds[test])
        means = {file: sum(times) / len(times) for file, times in seconds.items()}
        return sorted(tests, key=lambda test: (test not in self.control.new_tests, means[file_of(test)], file_of(test)))

    def confirm(self, ids):
        """A cache or a fixture can hand a broken value to a test that never reaches the break, so all tests run.

        That is seldom so. The breaks are therefore turned on together, and parted only if a test fails.
        """
        if not ids:
            return
        ran = self.attempt(ids, None)
        unnoticed = [id for id in ids if ran.is_green and self.was_on(id, ran)]
        for id in unnoticed:
            self.answer(id, outcome="unnoticed")
        rest = [id for id in ids if id not in unnoticed]
        if len(ids) == 1:
            self.blames(ids[0], ran)
            return
        for part in [rest] if unnoticed else [rest[::2], rest[1::2]]:
            if not self.is_late():
                self.confirm(part)

    def was_on(self, id, ran):
        return id in ran.seen or id in self.control.outside

    def blames(self, id, ran):
        """Answers for a break that made tests fail, if the same tests in the same order pass without it."""
        if not (ran.failures or ran.has_hung):
            return False
        tests, imports = ran.until_failure, id in self.control.at_import
        # The control has shown that its own order is sound, which leaves only the doubt that a test dislikes a fork.
        is_in_order = len(tests) > 1 and len(ran.failures) == 1 and tests == self.control.tests[: len(tests)]
        choices = [tests[-1:], tests] if is_in_order else [tests]
        if not any(self.attempt([], some, imports).is_green for some in choices):
            return False
        self.answer(id, outcome="crash", failures=[] if ran.has_hung else ran.failures)
        return True

    def attempt(self, ids, tests, imports=False):
        """`tests` is None for all, in their own order."""
        control = self.control
        if tests is None and control.is_worker:
            tests = control.tests
        # The other workers of xdist may be using what they wrote.
        if not self.files.restore(may_delete=not control.is_worker):
            raise CannotGoOn
        imports = imports or not control.at_import.isdisjoint(ids)
        usual = control.shared_seconds + sum(control.seconds[test] for test in tests or control.tests)
        events, endless = (os.path.join(control.trace.folder, name) for name in ("events-%d" % os.getpid(), "endless"))
        open(events, "w").close()
        limit = max(self.request["limit"], 100 * control.trace.count)
        job = {"on": ids, "tests": tests, "limit": limit, "events": events}
        in_time = (control.before_import if imports else control.before_tests).run(job, 5 + 3 * usual)
        was_endless = bool(ids) and os.path.exists(endless)
        if was_endless:
            os.remove(endless)
        with open(events) as lines:
            return Attempt([json.loads(line) for line in lines if line.endswith("\n")], was_endless or not in_time)


def file_of(test):
    return test.partition("::")[0]


class Attempt:
    def __init__(self, events, has_hung):
        self.has_hung = has_hung
        self.failures, self.until_failure, self.seen = [], [], None
        started = []
        for kind, value in events:
            if kind == "test":
                started.append(value)
            elif kind == "failure":
                self.failures.append(value)
                self.until_failure = started[:]
            else:
                self.seen = set(value)
        if has_hung:
            self.until_failure = started
        self.is_green = self.seen is not None and not self.failures and not has_hung
        self.has_asserted = any(failure["isLast"] for failure in self.failures)
