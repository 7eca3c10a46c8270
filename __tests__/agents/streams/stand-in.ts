import { expect } from 'vitest';
import { scratch } from '../../support/scratch.ts';
import { runTurn } from './turn.ts';

const PRELUDE = `
import fs from 'node:fs';
import readline from 'node:readline';
const print = (...lines) => process.stdout.write(lines.map((line) => JSON.stringify(line) + '\\n').join(''));
const hang = () => setInterval(() => {}, 1000);
const onMessage = (handle) => readline.createInterface(process.stdin).on('line', (line) => handle(JSON.parse(line)));
`;

/** Source for a stand-in that prints these lines. */
export const printing = (...lines) => `print(...${JSON.stringify(lines)});`;

/** Runs a turn whose agent is a Node program with the given source. */
export async function standIn(agent, source, { route = {}, ...settings } = {}) {
  const place = scratch();
  const code = typeof source === 'function' ? source(place) : source;
  place.write({ '../agent.mjs': PRELUDE + code });
  const command = [process.execPath, place.path('../agent.mjs')];
  return { place, ...(await runTurn(place, { ...settings, route: { agent, command, ...route } })) };
}

export const failure = (kind, words = '') => ({
  kind: 'failed',
  failure: kind,
  message: expect.stringContaining(words),
});
