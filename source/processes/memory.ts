// The kernel's limits count reserved address space, of which V8, Go and the JVM take gigabytes. So memory is sampled.

import { readdirSync } from 'node:fs';
import { statOf } from './identity.ts';
import { signalTree } from './marked.ts';
import { runBlocking } from './start.ts';

const SAMPLE_MS = 100;
const PAGE_BYTES = 4096;

export interface MemoryUse {
  /** In bytes. */
  readonly peak: number;
  /** The programs were ended for passing the limit. */
  readonly isExceeded: boolean;
}

interface Process {
  pid: number;
  parent: number;
  group: number;
  bytes: number;
}

/** Ends the programs that are added, and all that they started, once they hold more than the limit together. */
export function watchMemory(limit: number | undefined) {
  const leaders = new Set<number | undefined>();
  const timer = limit === undefined ? undefined : setInterval(sample, SAMPLE_MS, limit);
  const watch = {
    peak: 0,
    isExceeded: false,
    add: (leader: number | undefined) => void leaders.add(leader),
    stop: () => clearInterval(timer),
  };

  function sample(most: number): void {
    const all = listProcesses();
    const family = new Set(all.filter(({ group }) => leaders.has(group)));
    for (const { pid } of family) for (const other of all) if (other.parent === pid) family.add(other);
    const bytes = [...family].reduce((sum, member) => sum + member.bytes, 0);
    watch.peak = Math.max(watch.peak, bytes);
    if (bytes <= most) return;
    watch.isExceeded = true;
    for (const { pid } of family) signalTree(pid, 'SIGKILL');
  }
  return watch;
}

function listProcesses(): Process[] {
  if (process.platform === 'linux') {
    const pids = readdirSync('/proc').map(Number).filter(Boolean);
    return pids.map((pid) => {
      const fields = statOf(pid)?.map(Number) ?? [];
      return { pid, parent: fields[1] ?? 0, group: fields[2] ?? 0, bytes: (fields[21] ?? 0) * PAGE_BYTES };
    });
  }
  const { stdout } = runBlocking('/bin/ps', ['-xo', 'pid=,ppid=,pgid=,rss='], { env: {} });
  return stdout.split('\n').map((line) => {
    const [pid = 0, parent = 0, group = 0, kilobytes = 0] = line.trim().split(/\s+/).map(Number);
    return { pid, parent, group, bytes: kilobytes * 1024 };
  });
}
