import { Socket } from 'node:net';
import { startProcess } from './start.ts';

// The marker comes on stdin, so that the shell never finds itself. Each later line lists the process groups of the
// jobs under way, and the input ends when the runner does.
const SCRIPT = `
read -r marker || exit
groups=
while read -r line; do groups=$line; done
marked() {
  if [ -r /proc/self/environ ]; then
    grep -lsz "^$marker" /proc/[0-9]*/environ | while IFS=/ read -r _ _ pid _; do echo "$pid"; done
  else
    ps -xEww -o pid=,command= | while read -r pid rest; do case "$rest" in *" $marker"*) echo "$pid" ;; esac; done
  fi
}
for signal in TERM KILL KILL KILL KILL KILL KILL KILL; do
  pids=$(marked)
  [ -n "$pids$groups" ] || exit
  for group in $groups; do kill -s "$signal" -- "-$group"; done
  for pid in $pids; do kill -s "$signal" -- "-$pid" || kill -s "$signal" "$pid"; done
  if [ "$signal" = TERM ]; then sleep 0.4; else groups=; fi
done
`;

export interface Watchdog {
  /** Adds a process group to what it ends, until the returned function is called. */
  watchGroup(leader: number): () => void;
  release(): void;
}

/** Starts a shell that ends the marked processes and the watched groups once this process dies or releases it. */
export async function startWatchdog(marker: string): Promise<Watchdog> {
  const shell = startProcess('/bin/sh', ['-c', SCRIPT, 'harness-watchdog'], {
    cwd: '/',
    // With no marker of its own, it outlives the sweep of an enclosing runner and still does its job.
    env: { PATH: `/usr/bin:/bin:${process.env.PATH ?? ''}`, LC_ALL: 'C' },
    stdio: ['pipe', 'ignore', 'ignore'],
  });
  if (shell.pid === undefined) throw await shell;
  shell.unref();
  if (shell.stdin instanceof Socket) shell.stdin.unref();
  // A watchdog that someone has killed is no reason to end the run.
  shell.stdin.on('error', () => {});
  await new Promise((written) => shell.stdin.write(`${marker}\n`, written));
  const groups = new Set<number>();
  const sendGroups = () => void shell.stdin.write(`${[...groups].join(' ')}\n`);
  return {
    watchGroup(leader) {
      groups.add(leader);
      sendGroups();
      return () => {
        groups.delete(leader);
        sendGroups();
      };
    },
    release: () => void shell.stdin.destroy(),
  };
}
