// These install from the npm registry, and from what is committed, so `npm test` leaves them out.
import { lstatSync, readdirSync, readFileSync, rmSync } from 'node:fs';
import { join, resolve } from 'node:path';
import { execa } from 'execa';
import { expect, test } from 'vitest';
import { scratch } from '../support/scratch.ts';
import { openTerminal } from '../support/terminal.ts';

const CHECKOUT = resolve(import.meta.dirname, '../..');
const REGISTRY_SETTINGS = ['NODE_EXTRA_CA_CERTS', 'npm_config_registry', 'npm_config_cache'];

function newMachine() {
  const place = scratch();
  const settings = REGISTRY_SETTINGS.filter((name) => process.env[name]).map((name) => [name, process.env[name]]);
  const prefix = join(place.base, 'global');
  const env = { ...place.env, ...Object.fromEntries(settings), npm_config_prefix: prefix };
  const run = (program, ...args) => execa(program, args, { cwd: place.root, env, extendEnv: false });
  place.git('clone', '-q', CHECKOUT, '.');
  return { ...place, run, prefix, harness: join(prefix, 'bin/harness') };
}

function expectSmallInstall({ prefix }, { stdout, stderr }) {
  expect(`${stdout}\n${stderr}`).not.toMatch(/warn/i);
  // On Linux the sandbox needs one native module.
  expect(stdout).toMatch(process.platform === 'linux' ? /added 2 packages\b/ : /added 1 package\b/);
  const sizes = readdirSync(prefix, { recursive: true }).map((file) => lstatSync(join(prefix, file)).size);
  expect(sizes.reduce((sum, size) => sum + size)).toBeLessThan(10_000_000);

  const licences = readFileSync(
    join(prefix, 'lib/node_modules/agent-harness-tui/dist/THIRD-PARTY-LICENSES.txt'),
    'utf8',
  );
  // Nothing of ours imports `scheduler`: it comes with React's reconciler.
  for (const library of ['ink', 'scheduler', '@ai-sdk/anthropic']) {
    expect(licences).toMatch(new RegExp(`^${library} \\d.*\\n\\n[^=]*Copyright`, 'm'));
  }
  expect(licences).not.toMatch(/^vitest /m);
}

async function expectWorkingInstall(machine) {
  for (const name of readdirSync(machine.root)) rmSync(machine.path(name), { recursive: true });
  await machine.run(machine.harness, 'demo', '--headless', '--dir', 'demo');
  // The demo turns the sandbox off where it does not work.
  expect(machine.read('demo/harness.yaml')).not.toContain('sandbox');
  const { stdout } = await machine.run(machine.harness, 'status', '--json', '--project', 'demo');
  expect(JSON.parse(stdout)).toMatchObject({ phase: 'done', features: { pending: 0, blocked: 0 } });

  const args = ['tui', '--project', 'demo', '--theme', 'light'];
  const terminal = openTerminal(machine, args, { command: [machine.harness] });
  await terminal.waitFor('Board');
  terminal.press('q');
  expect(await terminal.exited).toBe(0);
}

test('npm start on a fresh clone installs, builds and runs the demo', async () => {
  const { stderr } = await newMachine().run('npm', 'start');
  expect(stderr).toContain('The demo project is deleted');
});

test('npm test on a fresh clone installs what it needs', async () => {
  const { stdout } = await newMachine().run('npm', 'test', '--', '--no-color', '__tests__/agents/prices.test.ts');
  expect(stdout).toMatch(/Tests +\d+ passed/);
});

test('the packed package is small, and runs with no checkout', async () => {
  const machine = newMachine();
  const { stdout } = await machine.run('npm', 'pack', '--silent');
  expect(machine.git('status', '--porcelain')).toBe('');
  expectSmallInstall(machine, await machine.run('npm', 'install', '--global', machine.path(stdout.trim())));
  await expectWorkingInstall(machine);
});

test('a global install from a git URL is small, and runs with no checkout', async () => {
  const machine = newMachine();
  const url = `git+file://${machine.root}`;
  const flags = ['--global', '--install-links', `--allow-scripts=${url}`];
  expectSmallInstall(machine, await machine.run('npm', 'install', ...flags, url));
  await expectWorkingInstall(machine);
});
