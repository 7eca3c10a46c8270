import fc from 'fast-check';
import { describe, expect, test } from 'vitest';
import { storedPlan } from '../../source/change/edit-plan.ts';
import { parsePlan, readManifest, readPlan } from '../../source/change/protocol-files.ts';
import { Refusal } from '../../source/change/refusal.ts';
import { scratch } from '../support/scratch.ts';
import { change, planOf, remove, replace, write } from './support.ts';

const PLAN = planOf(write('a.txt'), replace('b.txt', 'b', 'b', 'c'), remove('c.txt', 'c'));
const MANIFEST = { allowedRoots: ['src'], verification: [{ kind: 'build', project: 'App.csproj' }] };

const AS_SAVED = {
  'a BOM': (text) => `\uFEFF${text}`,
  CRLF: (text) => text.replaceAll('\n', '\r\n'),
  tabs: (text) => text.replaceAll('  ', '\t'),
  comments: (text) => `// Mine\n${text.replace('{', '{ /* all of it */')}`,
  'trailing commas': (text) => text.replace(/(["}\]])\n/g, '$1,\n'),
  'keys in PascalCase': (text) => text.replace(/"(\w)(\w+)":/g, (_, first, rest) => `"${first.toUpperCase()}${rest}":`),
  'kinds in capitals': (text) => text.replace(/"(write|replace|delete|build)"/g, (kind) => kind.toUpperCase()),
  'null for unused keys': (text) =>
    text.replaceAll('"kind"', '"replacements": null, "expectedOccurrences": null, "timeoutSeconds": null, "kind"'),
};

describe.each([
  ['plan', PLAN, readPlan],
  ['manifest', MANIFEST, readManifest],
])('a %s', (_, value, read) => {
  test.each(Object.keys(AS_SAVED))('with %s reads as the clean one', (variant) => {
    const text = JSON.stringify(value, null, 2);
    const place = scratch({ clean: text, saved: AS_SAVED[variant](text) });
    expect(place.read('saved')).not.toBe(text);
    expect(read(place.path('saved'))).toEqual(read(place.path('clean')));
  });

  test.each([
    ['is empty', '', /this is empty/],
    ['is cut short', '{\n"goal": ', /:2: this is not valid JSON/],
    ['is a list', '[]', /the top level: expected object/],
    ['is UTF-16', Buffer.from('\uFEFF{}', 'utf16le'), /not UTF-8 text/],
    ['nests too deep', '['.repeat(100_000), /deeper than the limit of 100/],
    ['has too many values', `{"operations":[${'1,'.repeat(100_000)}1]}`, /more than the limit of 100000 values/],
    ['is too large', ' '.repeat(21 * 1024 * 1024), /larger than the limit of \d+ MB/],
  ])('that %s is refused', (_fault, content, reason) => {
    const reading = () => read(scratch({ bad: content }).path('bad'));
    expect(reading).toThrow(reason);
    expect(reading).toThrow(Refusal);
  });
});

test.each([
  [
    { ...PLAN, schemaVersion: 2 },
    'plan:2: schemaVersion: This version of harness reads only schemaVersion 1 (found 2).',
  ],
  [{ goal: 'x' }, 'plan:1: operations: expected array, and it is missing.'],
  [planOf({ kind: 'run', path: 'a' }), /plan:7: operations\[0\].kind: .*"write"\|"replace"\|"delete" \(found "run"\)/],
  [planOf({ kind: 'replace', path: 'a', oldText: 'a' }), /plan:6: .*newText: expected string, and it is missing/],
  [planOf({ ...PLAN.operations[1], replacements: [{ oldText: 'a', newText: 'b' }] }), 'not both'],
])('a faulty plan is refused with its line (%#)', (plan, reason) => {
  expect(() => parsePlan('plan', JSON.stringify(plan, null, 2))).toThrow(reason);
});

test('a saved plan reads back the same', () => {
  const plan = parsePlan('plan', JSON.stringify(PLAN));
  expect(parsePlan('saved', JSON.stringify(storedPlan(plan)))).toEqual(plan);
});

test('a misspelt key in a manifest is named', () => {
  const { warnings } = readManifest(scratch({ m: { allowedRoot: ['src'] } }).path('m'));
  expect(warnings).toEqual([expect.stringContaining('ignored allowedRoot. The keys are allowedRoots')]);
});

test('any JSON gives a plan or a refusal', () => {
  const keys = fc.constantFrom(
    'kind',
    'path',
    'content',
    'oldText',
    'NewText',
    'replacements',
    'expectedSha256',
    '__proto__',
  );
  const operation = fc.dictionary(keys, fc.oneof(fc.constantFrom('write', 'replace'), fc.jsonValue()));
  const plan = fc.oneof(fc.jsonValue(), fc.record({ operations: fc.array(operation) }));
  const check = (value) => {
    try {
      expect(parsePlan('plan', JSON.stringify(value)).schemaVersion).toBe(1);
    } catch (error) {
      expect(error).toBeInstanceOf(Refusal);
    }
  };
  fc.assert(fc.property(plan, check), { seed: 7, numRuns: 1000 });
});

test('a replacement that would swell a file to gigabytes is refused under a small heap', async () => {
  const content = 'a'.repeat(100_000);
  const place = scratch({ 'a.txt': content });
  place.env.NODE_OPTIONS = '--max-old-space-size=64';
  const operation = { ...replace('a.txt', content, 'a', 'b'.repeat(100_000)), expectedOccurrences: 100_000 };
  const { exitCode, stderr } = await change(place, planOf(operation));
  expect([exitCode, stderr]).toEqual([1, expect.stringContaining('past the limit of 1048576 bytes')]);
});
