import { spawnSync } from 'node:child_process';

/** A zombie is not: in a container, nothing may be there to reap it. */
export function isAlive(pid) {
  const { stdout } = spawnSync('ps', ['-o', 'stat=', '-p', String(pid)], { encoding: 'utf8' });
  return /^\s*[^Z\s]/.test(stdout);
}
