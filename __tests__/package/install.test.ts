// These install from the npm registry, and from what is committed, so `npm test` leaves them out.
import { readdirSync, rmSync } from 'node:fs';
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
  const env = { ...place.env, ...Object.fromEntries(settings), npm_config_prefix: join(place.base, 'global') };
  const run = (program, ...args) => execa(program, args, { cwd: place.root, env, extendEnv: false });
  place.git('clone', '-q', CHECKOUT, '.');
  return { ...place, run, harness: join(env.npm_config_prefix, 'bin/harness') };
}

async function expectWorkingInstall(machine) {
  for (const name of readdirSync(machine.root)) rmSync(machine.path(name), { recursive: true });
  await machine.run(machine.harness, 'demo', '--headless', '--dir', 'demo');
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

test('the packed package runs with no checkout', async () => {
  const machine = newMachine();
  const { stdout } = await machine.run('npm', 'pack', '--silent');
  await machine.run('npm', 'install', '--global', machine.path(stdout.trim()));
  await expectWorkingInstall(machine);
});

test('a global install from a git URL runs with no checkout', async () => {
  const machine = newMachine();
  await machine.run('npm', 'install', '--global', '--install-links', `git+file://${machine.root}`);
  await expectWorkingInstall(machine);
});
