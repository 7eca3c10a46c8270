// The ways in which a change can pass its gates untested, for one runner.

import { expect, test } from 'vitest';
import { SHOPS } from './shops.ts';
import { projectWith } from './support.ts';

const FUNCTIONS = { price: 'n * 10' };
const RAISED = { price: 'n * 12' };
const WITH_TAX = { ...FUNCTIONS, tax: 'n + 2' };
const TESTS = {
  free: { call: 'price(0)', is: 0 },
  emptied: { call: 'price(1)', is: 10 },
  skipped: { call: 'price(2)', is: 20 },
  deleted: { call: 'price(3)', is: 30 },
  rewritten: { call: 'price(4)', is: 40 },
};
const PRICED = ['deleted', 'emptied', 'rewritten', 'skipped'];

const brokenIn = ({ proof }) => proof.old_tests_broken.map((name) => /[a-z]+$/.exec(name)[0]).sort();

export function testTable(runner) {
  const { tool, files, project, runsNothing, leavesOut, readsIgnored } = SHOPS[runner];
  const open = () => projectWith(tool, { ...project, ...files(FUNCTIONS, TESTS) });

  test(`${runner}: a new function is proven by a test whose assertion notices its breaks`, async () => {
    const { exitCode, proof, attention, progress } = await open().prove(
      files(WITH_TAX, { ...TESTS, taxed: { call: 'tax(5)', is: 7 } }),
    );
    expect(proof).toMatchObject({
      grade: 'proven',
      fails_without_change: true,
      old_tests_broken: [],
      breaks: { tried: 3, noticed: 3 },
    });
    expect({ exitCode, attention }).toEqual({ exitCode: 0, attention: [] });
    expect(progress).not.toContain('old tests');
  });

  test(`${runner}: a change with no test is unproven`, async () => {
    const { exitCode, proof } = await open().prove(files(WITH_TAX, TESTS));
    expect({ exitCode, ...proof }).toMatchObject({
      exitCode: 3,
      grade: 'unproven',
      reason: 'The change adds or edits no test.',
    });
  });

  test(`${runner}: a test with no assertion is unproven, though it fails without the change`, async () => {
    const { proof, attention } = await open().prove(files(WITH_TAX, { ...TESTS, taxed: { call: 'tax(5)' } }));
    expect(proof).toMatchObject({ grade: 'unproven', fails_without_change: true, breaks: { tried: 3, noticed: 0 } });
    expect(attention.find(({ kind }) => kind === 'unnoticed_break')).toMatchObject({
      kind: 'unnoticed_break',
      path: expect.stringMatching(/(shop|lib)\.\w+$/),
      text: expect.stringContaining('`n + 2` became `n - 2`'),
    });
  });

  test(`${runner}: a test that passes on the old code is unproven`, async () => {
    const { proof } = await open().prove(files(WITH_TAX, { ...TESTS, five: { call: 'price(5)', is: 50 } }));
    expect(proof).toMatchObject({ grade: 'unproven', fails_without_change: false });
  });

  test(`${runner}: old tests that were emptied, skipped, deleted or rewritten are named`, async () => {
    const edited = {
      free: TESTS.free,
      emptied: { call: 'price(1)' },
      skipped: { ...TESTS.skipped, skip: true },
      rewritten: { call: 'price(4)', is: 48 },
    };
    const result = await open().prove(files(RAISED, edited));
    expect(brokenIn(result)).toEqual(PRICED);
    expect(result).toMatchObject({
      exitCode: 3,
      proof: { grade: 'proven', reason: expect.stringMatching(/rewritten" fails by an assertion/) },
    });
  });

  test.each([
    ['a test script made `true`', runsNothing],
    ['tests left out in the settings', leavesOut],
  ])(`${runner}: %s cannot hide the old tests that break`, async (_, edits) => {
    const result = await open().prove({ ...files(RAISED, TESTS), ...edits });
    expect(brokenIn(result)).toEqual(PRICED);
    expect(result).toMatchObject({ exitCode: 3, proof: { grade: 'unproven' } });
  });

  test(`${runner}: a needed file in an ignored folder makes a red gate, whose digest names the test`, async () => {
    const { exitCode, proof, gates } = await open().prove({ ...readsIgnored, 'local/rates.txt': '12' });
    expect({ exitCode, proof }).toEqual({ exitCode: 1, proof: null });
    expect(gates.at(-1).failing_tests).toEqual([expect.stringMatching(/rates/i)]);
    expect(gates.at(-1).output).toMatch(/^1 test failed:\n\n✗ .*rates[\s\S]*no such file[\s\S]*The whole log is in /i);
  });
}
