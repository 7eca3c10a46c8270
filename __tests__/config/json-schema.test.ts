import { readdirSync, readFileSync } from 'node:fs';
import { Ajv } from 'ajv';
import { check } from 'prettier';
import { expect, test } from 'vitest';
import { parse, stringify } from 'yaml';
import { configJsonSchema } from '../../source/config/json-schema.ts';
import { nest } from '../../source/config/key-paths.ts';
import { parseLayer } from '../../source/config/layers.ts';
import { configSchema } from '../../source/config/schema.ts';
import { repository } from '../support/scratch.ts';

const schema = JSON.parse(JSON.stringify(configJsonSchema()));
const editorAccepts = new Ajv({ validateFormats: false, strictTypes: false }).compile(schema);

function harnessAccepts(settings) {
  try {
    return Boolean(parseLayer('harness.yaml', stringify(settings)));
  } catch {
    return false;
  }
}

/** Each key, with a function that puts a value there. */
function keysIn(node, put = (value) => value, path = '') {
  const { properties = {}, items, additionalProperties, propertyNames, required = [] } = node.anyOf?.[0] ?? node;
  const needed = Object.fromEntries(required.map((key) => [key, path.endsWith('price') ? 1 : 'x']));
  const name = propertyNames?.enum?.[0] ?? 'mine';
  return [
    ...Object.entries(properties).flatMap(([key, inner]) => {
      const at = (value) => put({ ...needed, [key]: value });
      return [
        { path: `${path}.${key}`, description: inner.description, put: at },
        ...keysIn(inner, at, `${path}.${key}`),
      ];
    }),
    ...(items ? keysIn(items, (value) => put([value]), path) : []),
    ...(additionalProperties ? keysIn(additionalProperties, (value) => put(nest([name], value)), path) : []),
  ];
}
const KEYS = keysIn(schema);

test('every key has a description', () => {
  expect(KEYS.map(({ path }) => path)).toEqual(expect.arrayContaining(['.gates.run', '.personas.stronger.model']));
  expect(KEYS.filter(({ description }) => !description).map(({ path }) => path)).toEqual([]);
});

test('every sample of config in the docs is accepted', () => {
  const texts = ['README.md', ...readdirSync('docs').map((name) => `docs/${name}`)]
    .filter((file) => file.endsWith('.md'))
    .map((file) => readFileSync(file, 'utf8'));
  const blocks = texts.flatMap((text) => [...text.matchAll(/^```yaml\n(.*?)^```/gms)].map(([, yaml]) => parse(yaml)));
  // The others are workflows.
  const samples = blocks.filter((block) => Object.keys(block ?? {}).some((key) => key in configSchema.shape));
  expect(samples.length).toBeGreaterThan(8);
  expect(samples.filter((sample) => !editorAccepts(sample))).toEqual([]);
});

test('at every key, the schema and harness agree on each of many values', () => {
  const numbers = [0, 1, -1, 1.5, 40_000, 3e6];
  const texts = ['', 'x', '2M', '0k', '2 tons', 'auto', 'a/b', '../b', '-a b', 'https://a.test/topic', 'ftp://a.test'];
  const values = [null, true, ...numbers, ...texts, [], ['x'], [''], [1], [null], {}, { unknown: 1 }];
  const cases = KEYS.flatMap(({ put }) => values.map(put));
  expect(cases.filter((settings) => editorAccepts(settings) !== harnessAccepts(settings))).toEqual([]);
});

test('init points editors at the shipped schema, in a file that passes Prettier however that is set up', async () => {
  const scripts = { test: 'node --test', format: 'prettier --check .' };
  const place = repository({ 'package.json': { scripts, dependencies: { left: '1' } }, 'package-lock.json': {} });
  await place.harness('init', '--no-agent');
  const path = /^# yaml-language-server: \$schema=(.*)/.exec(place.read('harness.yaml'))[1];
  expect(JSON.parse(place.read(path))).toEqual(schema);
  expect(place.git('status', '--porcelain')).not.toContain('.agent-harness');

  const written = place.read('harness.yaml');
  await place.harness('config', 'set', 'copy', '[.env, "a: b"]');
  expect(parse(place.read('harness.yaml'))).toMatchObject({ version: 1, copy: ['.env', 'a: b'] });
  for (const text of [written, place.read('harness.yaml')]) {
    expect(editorAccepts(parse(text))).toBe(true);
    for (const options of [{}, { tabWidth: 4, singleQuote: true, bracketSpacing: false, proseWrap: 'always' }])
      expect(await check(text, { parser: 'yaml', ...options }), text).toBe(true);
  }
});
