import { readdirSync, readFileSync } from 'node:fs';
import { setTimeout as sleep } from 'node:timers/promises';
import { hasCode } from '../errors.ts';
import { runBlocking } from './start.ts';

export const MARKER_PREFIX = 'HARNESS_MARK_';
const GRACE_MS = 500;
const GIVE_UP_MS = 5000;

/** Puts the markers of `env` in a shell's arguments too, since `ps` on macOS hides the environment of `/bin/sh`. */
export function markScript(script: string, env: Record<string, string>): string {
  const markers = Object.keys(env).filter((name) => name.startsWith(MARKER_PREFIX) && /^\w+$/.test(name));
  return `: ${markers.join(' ')}; ${script}`;
}

/** The other processes that have an environment variable whose name starts with `marker`. */
export function findMarked(marker: string): number[] {
  const pids = process.platform === 'linux' ? findInProc(marker) : findInPs(marker);
  return pids.filter((pid) => pid !== process.pid);
}

/**
 * Sends SIGTERM first, so that git and others can remove their locks. It searches repeatedly, since a dying process may
 * fork.
 */
export async function endMarked(marker: string): Promise<void> {
  const started = performance.now();
  const asked = new Set<number>();
  for (let pids = findMarked(marker); pids.length > 0; pids = findMarked(marker)) {
    const waited = performance.now() - started;
    for (const pid of pids) {
      if (waited > GRACE_MS) signalTree(pid, 'SIGKILL');
      else if (!asked.has(pid)) signalTree(pid, 'SIGTERM');
      asked.add(pid);
    }
    if (waited > GIVE_UP_MS) return;
    await sleep(25);
  }
}

export async function endGroups(leaders: number[]): Promise<void> {
  const asked = leaders.filter((leader) => signalGroup(leader, 'SIGTERM'));
  if (asked.length > 0) await sleep(GRACE_MS);
  for (const leader of asked) signalGroup(leader, 'SIGKILL');
}

/** Signals the group that `leader` started, which also reaches children that shed their marker. */
export function signalGroup(leader: number, signal: NodeJS.Signals): boolean {
  return send(-leader, signal);
}

export function signalTree(pid: number, signal: NodeJS.Signals): void {
  if (!signalGroup(pid, signal)) send(pid, signal);
}

function send(target: number, signal: NodeJS.Signals): boolean {
  try {
    return process.kill(target, signal);
  } catch (error) {
    if (hasCode(error, 'ESRCH', 'EPERM')) return false;
    throw error;
  }
}

function findInProc(marker: string): number[] {
  return readdirSync('/proc')
    .map(Number)
    .filter((pid) => pid > 1 && `\0${environmentOf(pid)}`.includes(`\0${marker}`));
}

function environmentOf(pid: number): string {
  try {
    return readFileSync(`/proc/${pid}/environ`, 'latin1');
  } catch {
    // It has ended, or it is another user's.
    return '';
  }
}

function findInPs(marker: string): number[] {
  const options = { maxBuffer: 2 ** 28, env: {}, reject: true };
  return markedInListing(runBlocking('/bin/ps', ['-xEww', '-o', 'pid=,command='], options).stdout, marker);
}

/** Reads lines of `ps` that hold a pid, then the arguments, then as much of the environment as it shows. */
export function markedInListing(listing: string, marker: string): number[] {
  return listing
    .split('\n')
    .filter((line) => line.includes(` ${marker}`))
    .map((line) => Number.parseInt(line, 10))
    .filter((pid) => pid > 1);
}
