// How harness hands a program and its rules to the launcher.

import { parseArgs } from 'node:util';
import type { Invocation, Rules } from '../rules.ts';

/** The version of Landlock that brought each kind of rule. */
export const SINCE = { moves: 2, truncation: 3, ports: 4, signals: 6, sockets: 9 };

/** Node acts on its own variables as it starts, and those are meant for the program, so they travel under this prefix. */
const HELD = 'HARNESS_HELD_';
const LIST = { type: 'string', multiple: true } as const;

/** Each path is an argument of its own, since Linux limits one argument to 128 KB. */
export function throughLauncher(launcher: string, rules: Rules, { program, args, env }: Invocation): Invocation {
  const flags = (['write', 'read', 'hide'] as const).flatMap((name) => rules[name].map((path) => `--${name}=${path}`));
  const held = Object.entries(env).map(([name, value]) => [name.startsWith('NODE_') ? HELD + name : name, value]);
  return {
    program: process.execPath,
    args: [launcher, ...flags, ...(rules.ports ? [`--ports=${rules.ports}`] : []), '--', program, ...args],
    env: Object.fromEntries(held),
  };
}

/** Reads the launcher's own arguments, and gives the held variables their names back. */
export function receive(): { rules: Rules; command: string[] } {
  for (const name of Object.keys(process.env).filter((name) => name.startsWith(HELD))) {
    process.env[name.slice(HELD.length)] = process.env[name];
    delete process.env[name];
  }
  const options = { write: LIST, read: LIST, hide: LIST, ports: { type: 'string' } } as const;
  const { values, positionals } = parseArgs({ options, allowPositionals: true });
  const { write = [], read = [], hide = [], ports } = values;
  return {
    rules: { write, read, hide, ports: ports?.split(',').filter(Boolean).map(Number) ?? null },
    command: positionals,
  };
}
