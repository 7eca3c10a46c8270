import { statSync } from 'node:fs';
import fc from 'fast-check';
import { describe, expect, test } from 'vitest';
import { addFeatures, saveSprint, setStatus, splitFeature } from '../../source/tasks/edit-board.ts';
import { BOARDS, boardIn, draft } from './support.ts';

const SAVED_AS = {
  'as it is': (text) => text,
  'with a BOM': (text) => `\uFEFF${text}`,
  'with CRLF': (text) => text.replaceAll('\n', '\r\n'),
  'with tabs': (text) => text.replace(/^ +/gm, (spaces) => '\t'.repeat(spaces.length / 2)),
  'with no final line end': (text) => text.trimEnd(),
};
const JSON_SAVED_AS = {
  'on one line': (text) => JSON.stringify(JSON.parse(text)),
  'with comments': (text) => `/* a " and a [ */\n${text.replaceAll('\n', ' // note\n')}`,
  'with trailing commas': (text) => text.replace(/(?<=[^[{])\n(?=\s*[\]}])/g, ',\n'),
  'with both': (text) => text.replace(/(?<=[^[{])\n(?=\s*[\]}])/g, ', // last\n'),
  'with capitals in keys': (text) => text.replace(/"(?!master)(\w+)":/g, (key) => key.toUpperCase()),
  'with nulls': (text) => text.replaceAll('"id":', '"notes": null, "files": null, "id":'),
};

function waitsFor(board, key) {
  const { dependencies } = board.features.find((feature) => feature.key === key);
  return dependencies.flatMap((need) => [need, ...waitsFor(board, need)]);
}

function isSubsequence(short, long) {
  let at = 0;
  for (const character of long) if (character === short[at]) at++;
  return at === short.length;
}

describe.each(Object.entries(BOARDS))('%s', (format, { name, text, tick, newIds }) => {
  const variants = Object.entries({ ...SAVED_AS, ...(format === 'checklist' ? {} : JSON_SAVED_AS) });
  const pair = [draft('a'), draft('b', { dependencies: ['a'] })];

  test('is recognised by its content', () => {
    const board = boardIn('todo.txt', text).read();
    expect(board).toMatchObject({ format, storesBlocked: format === 'native' });
    expect(board.features).toMatchObject([
      { title: 'Store jars', status: 'completed', criteria: ['Store jars'] },
      { title: 'List jars', status: 'pending', criteria: ['Sorted'], fault: null, held: false },
      { title: 'Find jars', status: 'pending', dependencies: [board.features[1].key] },
    ]);
  });

  test.each(variants)('saved %s, reads the same and changes only what it must', (_how, save) => {
    const board = boardIn(name, save(text));
    const { features } = board.read();
    expect(features).toEqual(boardIn(name, text).read().features);

    setStatus(...board.at, features[1].key, 'completed');
    expect(board.text()).toBe(save(text).replace(...tick));
    setStatus(...board.at, features[1].key, 'pending');
    expect(board.text()).toBe(save(text));

    addFeatures(...board.at, null, pair);
    expect(board.column('id').slice(3)).toEqual(newIds);
    expect(isSubsequence(save(text), board.text())).toBe(true);
    expect(/[^\r]\n/.test(board.text())).toBe(/[^\r]\n/.test(save(text)));
  });

  test('a change of nothing writes nothing', () => {
    const board = boardIn(name, text);
    const { ino } = statSync(board.at[0]);
    setStatus(...board.at, board.column('key')[0], 'completed');
    setStatus(...board.at, 'gone/away', 'completed');
    expect(statSync(board.at[0]).ino).toBe(ino);
  });

  test('a sprint is saved once, with its dependencies', () => {
    const board = boardIn(name, text);
    const sprint = { name: 'Labels', goal: 'Print labels', features: pair.toReversed() };
    const save = () => saveSprint(...board.at, sprint, { into: null, status: 'in_progress' });
    const saved = save();
    const written = board.text();
    expect(save()).toEqual(saved);
    expect(board.text()).toBe(written);
    const [b, a] = saved.keys.map((key) => board.read().features.find((feature) => feature.key === key));
    expect(a).toMatchObject({ title: 'Build a', criteria: ['a works'], sprint: saved.sprint });
    expect(b).toMatchObject({ title: 'Build b', dependencies: [a.key] });
  });

  test('saving into a sprint updates open features, adds the rest, and can be repeated', () => {
    const board = boardIn(name, text);
    const before = board.read().features;
    const features = [
      draft('x', { title: 'store JARS' }),
      draft(before[1].id, { title: 'List all jars', acceptance_criteria: ['Sorted', 'Paged'], dependencies: ['new'] }),
      draft('new'),
    ];
    const save = () =>
      saveSprint(...board.at, { name: 'S', goal: null, features }, { into: before[0].sprint, status: 'in_progress' });
    const { keys } = save();
    const written = board.text();
    expect(keys).toEqual([before[0].key, before[1].key, `${before[0].sprint}/${newIds[0]}`]);
    const after = board.read().features;
    expect(after).toHaveLength(4);
    expect(after[0]).toEqual(before[0]);
    const updated = after.find(({ key }) => key === keys[1]);
    expect(updated).toMatchObject({ title: 'List all jars', criteria: ['Sorted', 'Paged'], dependencies: [keys[2]] });
    expect(updated.fingerprint).not.toBe(before[1].fingerprint);
    expect(save().keys).toEqual(keys);
    expect(board.text()).toBe(written);
  });

  test('a fix is added once while it is open, and again after it is completed', () => {
    const board = boardIn(name, text);
    const add = () => addFeatures(...board.at, null, [draft('fix')]);
    const [key] = add();
    expect(add()).toEqual([key]);
    setStatus(...board.at, key, 'completed');
    expect(add()).not.toEqual([key]);
    expect(board.column('status').slice(3)).toEqual(['completed', 'pending']);
  });

  test('a split feature waits for its parts, which wait for what it did', () => {
    const board = boardIn(name, text);
    const [, list, find] = board.column('key');
    const parts = [draft('a', { title: 'Find jars', dependencies: [board.column('id')[2]] }), draft('b')];
    const keys = splitFeature(...board.at, find, parts);
    expect(splitFeature(...board.at, find, parts)).toEqual(keys);
    expect(board.column('fault')).toEqual([null, null, null, null, null]);
    expect(keys).toHaveLength(2);
    expect(waitsFor(board.read(), find)).toEqual(expect.arrayContaining(keys));
    for (const key of keys) expect(waitsFor(board.read(), key)).toContain(list);
  });

  test("an agent's text adds one feature and harms no other", () => {
    const board = boardIn(name, text);
    const before = board.read().features;
    const pieces = ['\n', '\r', '- [x] ', '```', '<!--', '-->', '# ', 'T009 ', '[P] ', '"', '\\', '$&', '\u2028', '词'];
    const words = fc.array(fc.constantFrom(...pieces), { maxLength: 6 }).map((chosen) => `${chosen.join('')}w`);
    const property = fc.property(words, words, words, (title, description, criterion) => {
      board.place.write({ [name]: text });
      const drafts = [draft('a', { title, description, acceptance_criteria: [criterion] })];
      const keys = addFeatures(...board.at, null, drafts);
      expect(addFeatures(...board.at, null, drafts)).toEqual(keys);
      expect(board.read().features).toEqual([...before, expect.objectContaining({ key: keys[0], status: 'pending' })]);
    });
    fc.assert(property, { seed: 11, numRuns: 40 });
  });
});
