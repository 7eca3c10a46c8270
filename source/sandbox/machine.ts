// The sandbox that this machine has, if any.

import { existsSync, mkdtempSync, rmSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import type { Config } from '../config/schema.ts';
import { UsageError } from '../errors.ts';
import { packageFile } from '../package-files.ts';
import { startProcess } from '../processes/start.ts';
import { SINCE, throughLauncher } from './linux/protocol.ts';
import { type Invocation, type Rules, SANDBOX_VARIABLE } from './rules.ts';
import { throughSeatbelt } from './seatbelt.ts';

const LAUNCHER = packageFile(`${process.env.HARNESS_DIST ?? 'dist'}/launcher.cjs`);
export const TURN_OFF = 'harness config set sandbox false --user';

export interface Sandbox {
  name: string;
  /** What it refuses besides reading and writing files. Older kernels lack some. */
  refuses: Record<'truncation' | 'signals' | 'ports' | 'sockets', boolean>;
}

/** `lack` says why there is none. */
type Found = { sandbox: Sandbox } | { sandbox: null; lack: string };

let found: Promise<Found> | undefined;

export function confined(rules: Rules, invocation: Invocation): Invocation {
  return process.platform === 'darwin'
    ? throughSeatbelt(rules, invocation)
    : throughLauncher(LAUNCHER, rules, invocation);
}

export function findSandbox(): Promise<Found> {
  found ??= trySandbox();
  return found;
}

export async function hasSandbox(): Promise<boolean> {
  return (await findSandbox()).sandbox !== null;
}

/** Throws if the config asks for a sandbox that this machine lacks. */
export async function requireSandbox(config: Config): Promise<void> {
  const result = config.sandbox === false ? null : await findSandbox();
  if (result?.sandbox === null) throw new UsageError(describeLack(result.lack));
}

export function describeLack(lack: string): string {
  return `This machine has no sandbox (${lack}), so agents and gates would have all your rights. To run without one: ${TURN_OFF}`;
}

/** The sandbox is believed only once it has refused a write. */
async function trySandbox(): Promise<Found> {
  const folder = mkdtempSync(join(tmpdir(), 'harness-probe-'));
  const decoy = join(folder, 'decoy');
  const script = ['-c', `echo "$${SANDBOX_VARIABLE}"; echo > "$1"`, 'sh', decoy];
  const { program, args, env } = confined(
    { write: [], read: [], hide: [], ports: null },
    { program: '/bin/sh', args: script, env: {} },
  );
  const { stdout = '', stderr = '' } = await startProcess(program, args, { cwd: '/', env, stdin: 'ignore' });
  const hasWritten = existsSync(decoy);
  rmSync(folder, { recursive: true });
  if (hasWritten) return { sandbox: null, lack: 'a write that it should refuse went through' };
  if (stdout !== '') return { sandbox: sandboxNamed(stdout) };
  return { sandbox: null, lack: /^(Error|Landlock|sandbox-exec)\b.*/m.exec(stderr)?.[0] ?? 'it did not start' };
}

function sandboxNamed(name: string): Sandbox {
  const version = Number(/^landlock-(\d+)$/.exec(name)?.[1] ?? Infinity);
  const has = (rule: keyof typeof SINCE) => version >= SINCE[rule];
  return {
    name: version === Infinity ? 'Seatbelt' : `Landlock ${version}`,
    refuses: { truncation: has('truncation'), signals: has('signals'), ports: has('ports'), sockets: has('sockets') },
  };
}
