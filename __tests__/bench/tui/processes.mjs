// What a program and its descendants cost, from Linux's /proc.
import { readdirSync, readFileSync } from 'node:fs';

const TICKS_A_SECOND = 100;

function describe(pid) {
  try {
    const read = (name) => readFileSync(`/proc/${pid}/${name}`, 'utf8');
    const fields = read('stat').split(') ').at(-1).split(' ');
    const kilobytes = Number(/VmRSS:\s*(\d+)/.exec(read('status'))?.[1] ?? 0);
    const seconds = (Number(fields[11]) + Number(fields[12])) / TICKS_A_SECOND;
    return [{ pid, parent: Number(fields[1]), seconds, megabytes: kilobytes / 1024 }];
  } catch {
    return [];
  }
}

export function familyOf(pid) {
  const all = readdirSync('/proc').map(Number).filter(Boolean).flatMap(describe);
  const family = all.filter((member) => member.pid === pid);
  for (const { pid: parent } of family) family.push(...all.filter((other) => other.parent === parent));
  return family;
}

/** CPU time and resident memory, the stand-in agent's left out. */
export function costOf(pid) {
  const isAgent = (member) => readFileSync(`/proc/${member.pid}/cmdline`, 'utf8').includes('claude.mjs');
  const counted = familyOf(pid).filter((member) => !isAgent(member));
  const sum = (name) => counted.reduce((total, member) => total + member[name], 0);
  return { seconds: sum('seconds'), megabytes: sum('megabytes') };
}

export function end(pids) {
  for (const pid of pids) {
    try {
      process.kill(pid, 'SIGKILL');
    } catch (error) {
      if (error.code !== 'ESRCH') throw error;
    }
  }
}
