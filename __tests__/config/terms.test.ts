import { expect, test } from 'vitest';
import { takeAtStart, takeLanded, takeNamed, takeTightening } from '../../source/pipeline/terms/take-changes.ts';

const gate = (name, run, more = {}) => ({ name, run, timeout_seconds: 1800, when: 'round', ...more });
const gates = (...list) => ({ gates: list });
const roots = (...allowed_roots) => ({ policy: { allowed_roots } });
const [TEST, LINT] = [gate('test', 'npm test'), gate('lint', 'npm run lint')];

test.each([
  ['a cap below the default', {}, { budget: { tokens: 1000 } }],
  ['a first dollar cap', {}, { budget: { usd: 50 } }],
  ['a gate that runs more often', gates({ ...TEST, when: 'sprint' }), gates(TEST)],
  ['a gate ahead of the others', gates(TEST), gates(LINT, TEST)],
  ['a smaller root', roots('.'), roots('src')],
  ['a required proof', {}, { proof: { mode: 'require' } }],
  ['a proof, where there was none', { proof: { mode: 'off' } }, {}],
  ['more time for the breaks', {}, { proof: { seconds: 600 } }],
  ['the sandbox', { sandbox: false }, { sandbox: 'auto' }],
  ["an agent's own sandbox", { sandbox: 'auto' }, { sandbox: true }],
  ['less access', { access: { write: ['~/a', '~/b'] } }, { access: { write: ['~/a'] } }],
  ['a gate that enters the sandbox', gates({ ...TEST, sandbox: false }), gates(TEST)],
  ['no services for the proof', { proof: { services: true } }, { proof: { services: false } }],
  ['an end to paid usage', { budget: { overage: true } }, { budget: { overage: false } }],
  ['more checkpoints', { checkpoints: 'phase' }, { checkpoints: 'feature' }],
])('%s is taken at once, and taking it back is not', (_name, loose, tight) => {
  expect(takeTightening(loose, tight)).toEqual(tight);
  const undone = takeTightening(tight, loose);
  expect(undone.gates?.toSorted((one, other) => one.name.localeCompare(other.name))).toEqual(tight.gates);
  expect({ ...undone, gates: null }).toEqual({ ...tight, gates: null });
});

test.each([
  ['a cap above the default', {}, { budget: { tokens: 9_000_000 } }],
  ['a root outside the project', roots('.'), roots('../lib')],
  ['a root that shares nothing with the old one', roots('src'), roots('lib')],
  ['a longer time for a gate', gates(TEST), gates({ ...TEST, timeout_seconds: 9000 })],
  ['paid usage', {}, { budget: { overage: true } }],
  [
    'a lower price',
    { providers: { codex: { price: { input: 5 } } } },
    { providers: { codex: { price: { input: 1 } } } },
  ],
  ['making a gate optional', gates(TEST), gates({ ...TEST, optional: true })],
  ['another fallback', gates({ ...TEST, optional: true, fallback: 'jest' }), gates({ ...TEST, optional: true })],
  ['a gate that is said to run no tests', gates(TEST), gates({ ...TEST, tests: false })],
  ['a set-up', {}, { setup: 'npm ci' }],
  ['a teardown', {}, { teardown: 'rm -r ~' }],
  ['an added gate outside the sandbox', gates(TEST), gates(TEST, { ...LINT, sandbox: false })],
  ['a token', { access: { env: [] } }, { access: { env: ['GH_TOKEN'] } }],
  ['services for the proof', {}, { proof: { services: true } }],
])('%s waits', (_name, inForce, onDisk) => {
  expect(takeTightening(inForce, onDisk)).toEqual(inForce);
});

test('of a mixed edit, only the tightening is taken', () => {
  const inForce = { ...gates(TEST), budget: { tokens: 900, usd: 5 }, policy: { protected: ['a'] } };
  const onDisk = { ...gates(gate('test', 'true'), LINT), budget: { tokens: 600 }, policy: { protected: ['b'] } };
  expect(takeTightening(inForce, onDisk)).toEqual({
    ...gates(TEST, LINT),
    budget: { tokens: 600, usd: 5 },
    policy: { protected: ['a', 'b'] },
  });
});

test('a landing may change or rename a detected gate, and may not remove one', () => {
  const landed = (...to) => takeLanded(gates(TEST, LINT), [{ path: ['gates'], from: [TEST, LINT], to }]).gates;
  const [changed, renamed] = [gate('test', 'pnpm test'), gate('node-lint', LINT.run)];
  expect(landed(changed, renamed)).toEqual([changed, renamed]);
  expect(landed(changed)).toEqual([changed, LINT]);
});

test('naming one key of a gate takes no other', () => {
  const onDisk = gates(gate('test', 'true', { when: 'land' }));
  expect(takeNamed(gates(TEST, LINT), onDisk, ['gates', 'test', 'when'])).toEqual(
    gates({ ...TEST, when: 'land' }, LINT),
  );
});

test('a start takes the keys at which nothing waits', () => {
  const waiting = [{ path: ['budget', 'tokens'], from: 600, to: 900, skipped: false }];
  const known = { inForce: { budget: { tokens: 600, usd: 1 } }, waiting, checkpoint: null, unwatched: false };
  expect(takeAtStart(known, { budget: { tokens: 950, usd: 2 } })).toEqual({ budget: { tokens: 600, usd: 2 } });
});
