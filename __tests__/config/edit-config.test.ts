import { existsSync, lstatSync, symlinkSync } from 'node:fs';
import { expect, test } from 'vitest';
import { setConfigValues } from '../../source/config/edit-config.ts';
import { configured } from '../support/configured.ts';

function edited(text, ...changes) {
  const place = configured({ 'harness.yaml': text });
  setConfigValues(
    place.path('harness.yaml'),
    changes.map(([key, value]) => [key.split('.'), value]),
  );
  return place.read('harness.yaml');
}

const COMMENTED = `# Ours
copy: [.env]      # aligned
budget:
  # agreed in May
  tokens: 5M # for now

gates:
  - { name: test, run: npm test }
  - name: lint
    run: "npm run lint"
`;

test('only the value changes: comments, order, quotes and brackets stay', () => {
  expect(edited(COMMENTED, ['budget.tokens', '2M'])).toBe(COMMENTED.replace('5M', '2M'));
});

test('a BOM, CRLF and wide indentation stay', () => {
  expect(edited('\uFEFFrounds:\r\n    code: 2\r\n', ['rounds.plan', 3])).toBe(
    '\uFEFFrounds:\r\n    code: 2\r\n    plan: 3\r\n',
  );
});

test.each(['# notes\n', '# notes\nbudget:\n', '# notes\nbudget: null\n', '# notes\n---\n'])(
  'a section is opened in %j',
  (text) => {
    expect(edited(text, ['budget.usd', 4])).toMatch(/^# notes\n[\s-]*budget:\n {2}usd: 4\n$/);
  },
);

test('a change through an alias leaves the original alone', () => {
  const text = edited('personas:\n  neo: &critic { model: a }\n  peter: *critic\n', ['personas.peter.model', 'b']);
  expect(configured({ 'harness.yaml': text }).load().personas).toEqual({ neo: { model: 'a' }, peter: { model: 'b' } });
});

test('null removes a key, and the sections that it leaves empty', () => {
  const text = 'theme: dark\npersonas:\n  peter:\n    model: a\n';
  expect(edited(text, ['personas.peter.model', null], ['budget.usd', null])).toBe('theme: dark\n');
});

test('text stays text', () => {
  const gates = [{ name: 'true', run: '! grep "a: b" # c\n*x' }];
  expect(configured({ 'harness.yaml': edited('', ['gates', gates]) }).load().gates).toMatchObject(gates);
});

test('an invalid result is not written', () => {
  const place = configured({ 'harness.yaml': COMMENTED });
  const file = place.path('harness.yaml');
  expect(() => setConfigValues(file, [[['parallel'], 0]])).toThrow(/parallel must be above 0/);
  expect(() => setConfigValues(file, [[['copy', 'first'], 'a']])).toThrow(/copy is a list/);
  expect(() => setConfigValues(file, [[['default', 'provider'], 'nobody']], place.project)).toThrow(/unknown provider/);
  expect(place.read('harness.yaml')).toBe(COMMENTED);
  expect(() => setConfigValues(place.path('new/config.yaml'), [[['nonsense'], 1]])).toThrow(/unknown key/);
  expect(existsSync(place.path('new'))).toBe(false);
});

test('a linked file is edited through its link', () => {
  const place = configured({ 'shared.yaml': 'parallel: 1\n' });
  symlinkSync('shared.yaml', place.path('harness.yaml'));
  setConfigValues(place.path('harness.yaml'), [[['parallel'], 2]]);
  expect(lstatSync(place.path('harness.yaml')).isSymbolicLink()).toBe(true);
  expect(place.read('shared.yaml')).toBe('parallel: 2\n');
});
