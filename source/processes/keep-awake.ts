import { Socket } from 'node:net';
import { startProcess } from './start.ts';

/** Holds off idle sleep where the system offers that, until the returned function is called or this process dies. */
export function keepAwake(): () => void {
  const [program, flags]: [string, string[]] =
    process.platform === 'darwin'
      ? ['caffeinate', ['-i']]
      : ['systemd-inhibit', ['--what=idle', '--who=harness', '--why=A run is under way']];
  // The hold lasts as long as `cat`, which lasts as long as our end of its pipe.
  // A failure to start is ignored: servers and containers lack the program, and do not sleep.
  const holder = startProcess(program, [...flags, 'cat'], { cwd: '/', stdio: ['pipe', 'ignore', 'ignore'] });
  holder.unref();
  if (holder.stdin instanceof Socket) holder.stdin.unref();
  return () => holder.stdin.destroy();
}
