// fixtures/released-interface.json lists what release 0.1.0 offered. Scripts rely on it, so nothing leaves the list.
import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { FIXTURES, recordedRun } from '../support/recorded-run.ts';
import { scratch } from '../support/scratch.ts';

const released = JSON.parse(readFileSync(join(FIXTURES, 'released-interface.json'), 'utf8'));

const flagsIn = (help) => [...help.matchAll(/^ {2}(?:(-\w), )?(--[\w-]+)/gm)].flatMap((match) => match.slice(1));

/** Such as `features[].measured.rounds`. */
function keysOf(value, path = '') {
  if (Array.isArray(value)) return value.flatMap((item) => keysOf(item, `${path}[]`));
  if (value === null || typeof value !== 'object') return [];
  return Object.entries(value).flatMap(([key, inner]) => {
    const name = path ? `${path}.${key}` : key;
    return [name, ...keysOf(inner, name)];
  });
}

test('every released command is listed, and has its flags', async () => {
  const place = scratch();
  const helps = {};
  for (const [command, flags] of Object.entries(released.commands)) {
    const [, ...words] = command.split(' ');
    helps[command] = (await place.harness(...words, '--help')).stdout;
    expect(helps[command]).toContain(`Usage: ${command}`);
    expect(flagsIn(helps[command]), command).toEqual(expect.arrayContaining(flags));
    if (words.length > 0) expect(helps[command.replace(/ \S+$/, '')]).toMatch(new RegExp(`^ {2}${words.at(-1)} `, 'm'));
  }
});

test.each(Object.entries(released.json))('%s has every released key', async (command, keys) => {
  const { stdout } = await recordedRun('version-1').expectExit(0, ...command.split(' '));
  expect(keysOf(JSON.parse(stdout))).toEqual(expect.arrayContaining(keys));
});
