import { expect, test } from 'vitest';
import { freePort } from '../support/free-port.ts';
import { project } from '../support/project.ts';
import { hook } from '../workspace/fixture.ts';

/** The first lane to bind the port keeps it until the other has failed to, and a while longer than a second try takes. */
const BINDS_A_PORT = `
import { existsSync, writeFileSync } from 'node:fs';
import { createServer } from 'node:net';
import { setTimeout as sleep } from 'node:timers/promises';
const [port, mark] = process.argv.slice(2);
const server = createServer().listen(Number(port), '127.0.0.1');
server.on('error', (error) => {
  writeFileSync(mark, '');
  throw error;
});
if (process.env.HARNESS_FEATURE && !existsSync(mark)) {
  while (!existsSync(mark)) await sleep(20);
  await sleep(1500);
}
server.close();
`;

test.each(['gate', 'hook'])("a %s that another lane's tests kept from a port is tried again alone", async (kind) => {
  const place = project({ features: ['a', 'b'], config: null, files: { 'bind.mjs': BINDS_A_PORT } });
  const run = `node bind.mjs ${await freePort()} ${place.base}/collided`;
  place.write({ 'harness.yaml': { gates: [{ name: 'test', run: kind === 'gate' ? run : 'true' }] } });
  place.commit();
  if (kind === 'hook') hook(place, 'pre-commit', `HARNESS_FEATURE=$(git diff --cached --name-only) ${run}`);
  await place.expectExit(0, 'code', '--parallel', '2');
  await place.reached('collided');
  expect(place.landed().sort()).toEqual(['a', 'b']);
  expect(place.turns('lucy').map(({ round }) => round)).toEqual([1, 1]);
});

test("no turn or gate sees the user's .env once setup edits it, though setup fails once and the user changes it", async () => {
  const place = project({
    features: ['a', 'b'],
    config: null,
    files: { '.gitignore': '.env\n' },
    script: {
      lucy({ feature }, { read, write, folder }) {
        write(`${folder}/seen-${feature}`, read('.env'));
        write('.env', 'DB=lucy\n');
      },
      async peter({ feature }, { mark, until }) {
        mark(`reviewing-${feature}`);
        await until('changed');
      },
    },
  });
  const once = (name) => `{ test -e ${place.base}/${name} || { touch ${place.base}/${name}; false; }; }`;
  const setup = `echo "$(cat .env)_lane" > .env; ! grep changed .env || ${once('setup-failed')}`;
  const gate = `cat .env >> ${place.base}/gated; echo DB=gate > .env; ${once('gate-failed')}`;
  place.write({ '.env': 'DB=shop\n', 'harness.yaml': { copy: ['.env'], setup, gates: [{ name: 'test', run: gate }] } });
  place.commit();
  const run = place.start('code');
  await place.reached('reviewing-a');
  place.write({ '.env': 'DB=changed\n' });
  place.release('changed');

  expect((await run).exitCode).toBe(0);
  expect(['a', 'b'].map((id) => place.read(`../seen-${id}`))).toEqual(['DB=shop_lane\n', 'DB=changed_lane\n']);
  expect([...new Set(place.read('../gated').trim().split('\n'))]).toEqual(['DB=shop_lane', 'DB=changed_lane']);
  expect(place.read('.env')).toBe('DB=changed\n');
});

test.each([true, false])('a run and doctor name the entries of copy that match nothing. Git: %s', async (git) => {
  const copy = ['.env', '.evn.local', 'keys', '*.pem', 'config/*.yml', 'README.md'];
  const files = {
    '.gitignore': '.env\nkeys\n*.yml\n',
    '.env': '',
    'keys/one': '',
    'config/a.yml': '',
    'README.md': '',
  };
  const place = project({ config: { copy }, files, git });
  const warning = 'No file matches .evn.local or *.pem under "copy"';
  expect((await place.expectExit(0, 'doctor', '--quick', '--no-call')).stdout).toContain(`warn  copy    ${warning}`);
  expect((await place.expectExit(0, 'code')).stderr).toContain(warning);
});
