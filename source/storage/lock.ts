import { mkdirSync, readdirSync, readlinkSync, rmSync, symlinkSync } from 'node:fs';
import { join } from 'node:path';
import { hasCode } from '../errors.ts';
import { startTimeOf } from '../processes/identity.ts';

// A lock is a numbered symbolic link whose target is "<pid> <start time>", and the highest number counts.
// Taking over means creating the next number, which only one process can do; nothing is ever replaced.
const NAME = /^lock\.(\d+)$/;

function numbers(folder: string): number[] {
  try {
    return readdirSync(folder).flatMap((name) => NAME.exec(name)?.slice(1).map(Number) ?? []);
  } catch (error) {
    if (hasCode(error, 'ENOENT')) return [];
    throw error;
  }
}

function latest(folder: string): { number: number; pid: number | null } {
  const number = Math.max(0, ...numbers(folder));
  if (number === 0) return { number, pid: null };
  try {
    const [pid, ...started] = readlinkSync(join(folder, `lock.${number}`)).split(' ');
    return { number, pid: Number(pid) > 0 && startTimeOf(Number(pid)) === started.join(' ') ? Number(pid) : null };
  } catch (error) {
    if (hasCode(error, 'ENOENT')) return latest(folder);
    throw error;
  }
}

/** The pid of the live holder, if there is one. */
export function lockHolder(folder: string): number | null {
  return latest(folder).pid;
}

function claim(folder: string, number: number, holder: string): boolean {
  try {
    symlinkSync(holder, join(folder, `lock.${number}`));
  } catch (error) {
    if (hasCode(error, 'EEXIST')) return false;
    throw error;
  }
  const all = numbers(folder);
  for (const older of all.filter((other) => other < number)) rmSync(join(folder, `lock.${older}`), { force: true });
  // A process that slept between looking and claiming may have claimed a number long since passed.
  return number === Math.max(...all);
}

/** Null while a live process holds the lock. A dead holder's lock is taken over at once. */
export function acquireLock(folder: string): { release(): void } | null {
  mkdirSync(folder, { recursive: true, mode: 0o700 });
  const { number, pid } = latest(folder);
  if (pid !== null) return null;
  if (!claim(folder, number + 1, `${process.pid} ${startTimeOf(process.pid)}`)) return acquireLock(folder);
  return { release: () => void claim(folder, number + 2, 'free') };
}
