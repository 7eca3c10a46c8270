// `npm run test:agents [-- VITEST ARGUMENTS]`: installs the pinned CLIs here, and tests them with no way out to a network.
import { existsSync, readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { execa } from 'execa';

const here = import.meta.dirname;
const lock = readFileSync(join(here, 'package-lock.json'), 'utf8');
const installed = join(here, 'node_modules', '.installed-lock');

if (!existsSync(installed) || readFileSync(installed, 'utf8') !== lock) {
  const npm = execa({ cwd: here, stdio: 'inherit' });
  // Not `npm ci`, which refuses a lock file that lacks the packages of other platforms.
  await npm`npm install --prefix ${here} --no-save --ignore-scripts`;
  // These two put their native program in place from an install script.
  await npm`npm rebuild --prefix ${here} @anthropic-ai/claude-code opencode-ai`;
  writeFileSync(installed, lock);
}

async function loopbackOnly() {
  for (const flags of ['-n', '-rn']) {
    const prefix = ['unshare', flags, 'sh', '-c', 'PATH="$PATH:/usr/sbin:/sbin" ip link set lo up && exec "$@"', 'sh'];
    const { failed } = await execa(prefix[0], [...prefix.slice(1), 'true'], { reject: false });
    if (!failed) return prefix;
  }
  console.warn('No network namespace can be made here, so only their settings keep the CLIs on loopback.');
  return [];
}

const vitest = ['vitest', 'run', '--config', join(here, 'vitest.config.ts'), ...process.argv.slice(2)];
const byHand = [process.execPath, join(here, 'by-hand.mjs')];
const [program, ...args] = [...(await loopbackOnly()), ...(process.argv[2] === '--by-hand' ? byHand : vitest)];
const { exitCode } = await execa(program, args, { preferLocal: true, stdio: 'inherit', reject: false });
process.exitCode = exitCode ?? 1;
