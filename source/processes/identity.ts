import { spawnSync } from 'node:child_process';
import { readFileSync } from 'node:fs';
import { hasCode } from '../errors.ts';

/** With its pid, this tells a process from any that reuses the pid. Null if it is dead or a zombie. */
export function startTimeOf(pid: number): string | null {
  if (!Number.isInteger(pid) || pid <= 0) return null;
  return process.platform === 'linux' ? startTimeInProc(pid) : startTimeInPs(pid);
}

function startTimeInProc(pid: number): string | null {
  const fields = statOf(pid);
  if (!fields || fields[0] === 'Z' || fields[0] === 'X') return null;
  return `${fields[19]}@${readFileSync('/proc/sys/kernel/random/boot_id', 'latin1').trim()}`;
}

/** The fields of Linux's /proc/PID/stat from the third on, which is the state. Null if the process has gone. */
export function statOf(pid: number): string[] | null {
  try {
    const stat = readFileSync(`/proc/${pid}/stat`, 'latin1');
    // The name before the bracket may hold spaces.
    return stat.slice(stat.lastIndexOf(')') + 2).split(' ');
  } catch (error) {
    if (hasCode(error, 'ENOENT', 'ESRCH', 'EPERM')) return null;
    throw error;
  }
}

// This avoids start.ts, because `harness status` reads the lock with it, and loading execa would slow that.
function startTimeInPs(pid: number): string | null {
  const { stdout } = spawnSync('/bin/ps', ['-o', 'state=,lstart=', '-p', String(pid)], {
    encoding: 'utf8',
    env: { LC_ALL: 'C', TZ: 'UTC' },
  });
  return /^\s*[^Z\s]\S*\s+(.*\S)/.exec(stdout)?.[1] ?? null;
}
