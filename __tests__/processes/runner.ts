import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { dirname, join, relative, resolve } from 'node:path';
import { buildSync } from 'esbuild';
import { expect, onTestFinished } from 'vitest';
import { CLI } from '../support/scratch.ts';

/** Starts a script, which imports from source/, as a process with its own group. It lives until it is killed. */
export function startRunner(place, script) {
  const outfile = join(place.base, 'runner.mjs');
  buildSync({
    stdin: {
      contents: `import './node-20.ts'; setInterval(() => {}, 1000); ${script}`,
      resolveDir: resolve(import.meta.dirname, '../../source'),
    },
    banner: {
      js: "import { createRequire } from 'node:module'; const require = createRequire(import.meta.url), __filename = '';",
    },
    // The bundle looks for the sandbox's launcher from the folder above its own.
    define: { 'process.env.HARNESS_DIST': JSON.stringify(relative(dirname(place.base), dirname(CLI))) },
    bundle: true,
    platform: 'node',
    mainFields: ['module', 'main'],
    format: 'esm',
    outfile,
  });
  const runner = spawn(process.execPath, [outfile], {
    cwd: place.root,
    env: place.env,
    detached: true,
    stdio: ['ignore', 'ignore', 'inherit'],
  });
  onTestFinished(() => void runner.kill('SIGKILL'));
  return {
    pid: runner.pid,
    async kill({ group }) {
      process.kill(group ? -runner.pid : runner.pid, 'SIGKILL');
      await once(runner, 'exit');
    },
  };
}

export async function pidIn(place, file) {
  await expect.poll(() => place.read(file)).toMatch(/^\d+\n/);
  return Number(place.read(file));
}
