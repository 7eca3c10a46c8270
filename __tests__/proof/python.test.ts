import { writeFileSync } from 'node:fs';
import { expect, test } from 'vitest';
import { gates, projectWith } from './support.ts';

const PYTEST = 'python3 -m pytest';
const WHOLE_RUNS = 'with one run of the tests for each';
const project = (files = {}, gate = PYTEST) => projectWith('python', { ...gates(gate), ...files });
const unnoticedIn = ({ attention }) =>
  attention.filter(({ kind }) => kind === 'unnoticed_break').map(({ line }) => line);

const SYNTAX = `"""A module."""
from __future__ import annotations
import asyncio, contextlib, enum, sys
from typing import TYPE_CHECKING, Protocol
if TYPE_CHECKING:
\tfrom nowhere import Nothing
class Sized(Protocol):
\tdef size(self) -> Nothing: raise NotImplementedError
class Colour(enum.Enum):
\tRED = "red"
class Till:
\t"""A class."""
\tdef __init__(self): self.__total = 0; self.last = None
\t@property
\tdef total(self):
\t\t"""
\t\t>>> Till().total
\t\t0
\t\t"""
\t\treturn self.__total
@contextlib.contextmanager
def opened(log):
\ttry:
\t\tyield
\texcept KeyError:
\t\tlog += ["caught"]
def kind(value):
\tmatch value:
\t\tcase int() if 0 < value < 3:
\t\t\treturn f"{value + 1}"
\t\tcase _:
\t\t\treturn "other"
async def doubled(values):
\tawait asyncio.sleep(0)
\treturn [
\t\tvalue * 2  # each
\t\tfor value in values
\t]
def line(skip):
\tif skip: return None
\telif not skip and skip is not None:
\t\treturn sys._getframe().f_lineno
`;
const SYNTAX_TEST = `import asyncio, shop
from shop import *

def test_all():
    assert (shop.__doc__, Till.__doc__) == ("A module.", "A class.")
    assert [name for name in globals() if "harness" in name] == []
    assert [colour.value for colour in Colour] == ["red"]
    assert vars(Till()) == {"_Till__total": 0, "last": None}
    log = []
    with opened(log):
        raise KeyError
    assert log == ["caught"]
    assert [kind(n) for n in range(4)] == ["other", "2", "3", "other"]
    assert asyncio.run(doubled([3])) == [6]
    assert [line(True), line(False), line(None)] == [None, 42, None]
`;

test('probes and switches keep what the code does and its line numbers, with tabs, CRLF and a BOM', async () => {
  const result = await project({}, `${PYTEST} --doctest-modules`).prove({
    'shop.py': `\uFEFF${SYNTAX.replaceAll('\n', '\r\n')}`,
    'test_shop.py': SYNTAX_TEST,
  });
  expect(result.proof).toMatchObject({ grade: 'proven', lines: { changed: 32, run: 32 }, breaks: { skipped: 0 } });
  expect(unnoticedIn(result)).toEqual([34, 40]);
});

test('unittest: a file in Latin-1 is traced and broken in a program that has no environment', async () => {
  const place = project({}, 'python3 -m unittest');
  const source = '# coding: latin-1\ndef size():\n    return len("é") + 1\nprint(size())\n';
  writeFileSync(place.path('size.py'), Buffer.from(source, 'latin1'));
  const { proof } = await place.prove({
    'test_size.py': `import subprocess, sys, unittest
class Size(unittest.TestCase):
    def test_size(self):
        self.assertEqual(subprocess.check_output([sys.executable, "-I", "size.py"], env={}), b"2\\n")
`,
  });
  expect(proof).toMatchObject({ grade: 'proven', lines: { changed: 3, run: 3 }, breaks: { tried: 3, noticed: 3 } });
});

test('one tested function beside an untested one is unproven, with its lines', async () => {
  const { proof } = await project().prove({
    'shop.py': 'def tax(n):\n    return n + 2\n\ndef fee(n):\n    if n > 14:\n        return 20\n',
    'test_shop.py': 'from shop import tax\ndef test_tax():\n    assert tax(1) == 3\n',
  });
  expect(proof).toMatchObject({
    grade: 'unproven',
    reason: expect.stringContaining('No test enters the function at shop.py:4'),
    lines: { changed: 5, run: 3 },
  });
});

test('a break that only an old test catches is noticed, and a boundary that none tries is not', async () => {
  const result = await project({
    'shop.py': 'def fee(days):\n    return 0\n',
    'test_old.py': 'from shop import fee\ndef test_free():\n    assert fee(1) == 0\n',
  }).prove({
    'shop.py': 'def fee(days):\n    if days > 14:\n        return 20\n    return days - 1\n',
    'test_new.py': 'from shop import fee\ndef test_late():\n    assert fee(30) == 20\n',
  });
  expect(result.proof).toMatchObject({ grade: 'proven', breaks: { tried: 4, noticed: 3 } });
  expect(unnoticedIn(result)).toEqual([2]);
  expect(result.progress).not.toContain(WHOLE_RUNS);
});

test('a break is noticed through a cache, a shared fixture, an import or a program, by a test that may not reach it', async () => {
  const result = await project().prove({
    'shop.py': `import functools
RATE = 7
@functools.cache
def tax(n):
    return n + 2
def fee(n):
    return n + 3
def tip(n):
    return n + 4
def toll(n):
    return n + 5
`,
    'test_shop.py': `import pytest, shop, subprocess, sys
@pytest.fixture(scope="module")
def fee():
    return shop.fee(1)
def test_first(fee):
    shop.tax(1), shop.tip(1)
def test_second(fee):
    assert (shop.RATE, shop.tax(1), fee) == (7, 3, 4)
def test_program():
    assert subprocess.check_output([sys.executable, "-c", "import shop; print(shop.toll(1))"]) == b"6\\n"
`,
  });
  expect(result.proof).toMatchObject({ grade: 'proven', breaks: { tried: 5, noticed: 4, skipped: 0 } });
  expect(unnoticedIn(result)).toEqual([9]);
  expect(result.progress).not.toContain(WHOLE_RUNS);
});

test.each([
  ['an earlier test', 'STATE = []\ndef test_first():\n    STATE.append(1)\n', 'assert STATE'],
  ['a file that it makes', '', 'assert not os.path.exists("made"); open("made", "w").close()'],
  ['a file that it edits', '', 'assert open("count").read() == "0"; open("count", "w").write("10")'],
])('a hollow test that depends on %s notices nothing', async (_, before, check) => {
  const { proof } = await project({ count: '0' }, `${PYTEST} && printf 0 > count && rm -f made`).prove({
    'shop.py': 'def tax(n):\n    return n + 2\n',
    'test_shop.py': `import os, shop\n${before}def test_tax():\n    shop.tax(1)\n    ${check}\n`,
  });
  expect(proof).toMatchObject({ grade: 'unproven', breaks: { tried: 3, noticed: 0 } });
});

test('a break at import is not blamed for a port that the first import still holds', async () => {
  const { proof } = await project().prove({
    'shop.py': 'RATE = 7\n',
    'test_shop.py': `import os, shop, socket
held = socket.create_server(("127.0.0.1", int(os.environ["HARNESS_PORT"])))
def test_rate():
    shop.RATE
`,
  });
  expect(proof).toMatchObject({ grade: 'unproven', breaks: { tried: 1, noticed: 0 } });
});

test('an endless loop and a wait that never ends count as crashes', async () => {
  const result = await project({}, `PYTHONPATH=src ${PYTEST}`).prove({
    'src/shop.py': 'def settle(done, owed):\n    while owed:\n        owed //= 2\n    done.set()\n',
    'test_shop.py':
      'import shop, threading\ndef test_settle():\n    done = threading.Event()\n    shop.settle(done, 0)\n    done.wait()\n',
  });
  expect(result.proof).toMatchObject({ grade: 'unproven', breaks: { tried: 2, noticed: 2, skipped: 0 } });
  expect(result.progress).not.toContain(WHOLE_RUNS);
});

test('under xdist, a break is unnoticed only if no worker notices it', async () => {
  const place = projectWith('xdist', gates(`${PYTEST} -p xdist.plugin -n 2`));
  const result = await place.prove({
    'shop.py': 'def tax(n):\n    return n + 2\ndef fee(n):\n    return n + 3\ndef tip(n):\n    return n + 4\n',
    'test_shop.py': `from shop import *
def test_tax():
    assert tax(1) == 3, (fee(1), tip(1))
def test_fee():
    tax(1), tip(1)
    assert fee(1) == 4
`,
  });
  expect(result.proof).toMatchObject({ grade: 'proven', breaks: { tried: 3, noticed: 2 } });
  expect(unnoticedIn(result)).toEqual([6]);
  expect(result.progress).not.toContain(WHOLE_RUNS);
});
