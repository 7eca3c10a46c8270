import { spawn } from 'node:child_process';
import { Socket } from 'node:net';

/** Holds off idle sleep where the system offers that, until the returned function is called or this process dies. */
export function keepAwake(): () => void {
  const [program, flags]: [string, string[]] =
    process.platform === 'darwin'
      ? ['caffeinate', ['-i']]
      : ['systemd-inhibit', ['--what=idle', '--who=harness', '--why=A run is under way']];
  // The hold lasts as long as `cat`, which lasts as long as our end of its pipe.
  const holder = spawn(program, [...flags, 'cat'], { cwd: '/', detached: true, stdio: ['pipe', 'ignore', 'ignore'] });
  // Servers and containers lack the program, and do not sleep.
  holder.on('error', () => {});
  holder.unref();
  if (holder.stdin instanceof Socket) holder.stdin.unref();
  return () => holder.stdin.destroy();
}
