import { utimesSync } from 'node:fs';
import { setTimeout as sleep } from 'node:timers/promises';
import { expect, test } from 'vitest';
import { runAndRead } from '../../source/checks/run-gate.ts';
import { execAt } from '../support/exec.ts';
import { locate, scratch } from '../support/scratch.ts';

const lcov = (path, ...lines) =>
  ['TN:', `SF:${path}`, ...lines.map((line) => `DA:${line}`), 'end_of_record\n'].join('\n');

/** Has a gate write the reports, and gives the lines that it is found to have run and missed. */
async function coverageOf(place, reports) {
  place.write(Object.fromEntries(Object.entries(reports).map(([path, text]) => [`../reports/${path}`, text])));
  const gate = { name: 'test', run: `${locate('cp')} -R ../reports/. .`, timeout_seconds: 600 };
  const run = await execAt(place)({ kind: 'check' }, (launcher) => runAndRead(gate, { launcher }));
  return Object.fromEntries([...run.coverage()].map(([path, lines]) => [path, Object.fromEntries(lines)]));
}

test('LCOV reports are merged, whatever their paths start from', async () => {
  const place = scratch({ 'src/my cart.c': '', 'api/lib/tax.rb': '', 'lib/tax.rb': '' });
  const coverage = await coverageOf(place, {
    'build/coverage.info': lcov(place.path('src/my cart.c'), '1,3,abc', '2,0', '4,0') + lcov('/bin/sh', '1,1'),
    'coverage/lcov.info': `\uFEFF${lcov('src/my cart.c', '1,0', '2,1e+06')}${lcov('gone.c', '1,1')}`.replaceAll(
      '\n',
      '\r\n',
    ),
    'api/coverage/lcov/api.lcov': lcov('./lib/tax.rb', '7,0'),
  });
  expect(coverage).toEqual({ 'src/my cart.c': { 1: true, 2: true, 4: false }, 'api/lib/tax.rb': { 7: false } });
});

test('a Cobertura path starts from one of its sources, and other XML is passed over', async () => {
  const place = scratch({ 'app/Cart.cs': '', 'Cart.cs': '', 'lib/Tax.cs': '' });
  const type = (file, number, hits) =>
    `<class filename="${file}"><lines><line number="${number}" hits="${hits}"/></lines></class>`;
  const coverage = await coverageOf(place, {
    'TestResults/1/coverage.cobertura.xml': `<?xml version="1.0"?>
      <!DOCTYPE coverage SYSTEM "coverage-04.dtd">
      <coverage><sources><source>${place.path('app')}</source><source>lib</source></sources>
      <packages><package><classes>${type('Cart.cs', 3, 2)}${type('Cart.cs', 9, 0)}${type('Tax.cs', 1, 0)}</classes></package></packages>
      </coverage>`,
    'junit.xml': '<testsuite><testcase name="adds"/></testsuite>',
    'half.xml': '<coverage><packages>',
  });
  expect(coverage).toEqual({ 'app/Cart.cs': { 3: true, 9: false }, 'lib/Tax.cs': { 1: false } });
});

test('a report from before the run is not read, even if it is dated in the future', async () => {
  const place = scratch({ 'cart.c': '', 'old.info': lcov('cart.c', '1,1'), 'odd.info': lcov('cart.c', '2,1') });
  utimesSync(place.path('odd.info'), new Date('2100-01-01'), new Date('2100-01-01'));
  // The clock of the file system moves in steps.
  await sleep(20);
  expect(await coverageOf(place, { 'lcov.info': lcov('cart.c', '1,0') })).toEqual({ 'cart.c': { 1: false } });
});
