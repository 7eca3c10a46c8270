import { readFileSync, symlinkSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { parse } from 'yaml';
import { startPostgres } from '../support/postgres.ts';
import { project } from '../support/project.ts';
import { locate, repository } from '../support/scratch.ts';
import { unprivilegedHarness } from '../support/unprivileged.ts';

async function withUsersDatabase(place) {
  const postgres = await startPostgres(place);
  await postgres.ask('postgres', 'create database shop');
  await postgres.ask('shop', "create table orders as select 'mine' as item");
  return postgres;
}

/** Replaces the orders of whichever database `.env` names, and notes where it did that. */
const USES_DATABASE = `set -e
. ./.env
used=$(psql "$DATABASE_URL" -qAtX -c 'drop table if exists orders' -c 'create table orders ()' -c 'select current_database()')
echo "$(basename "$PWD") $used" >> "$LOG"
`;

test("the manual's recipe gives each lane a database of its own, and drops them all", async () => {
  const manual = readFileSync(join(import.meta.dirname, '../../docs/lanes.md'), 'utf8');
  const recipe = parse(/### A database for each lane.*?```yaml\n(.*?)```/s.exec(manual)[1]);
  const place = project({
    features: ['a', 'b'],
    files: { '.gitignore': '.env\n', 'use.sh': USES_DATABASE },
    config: { ...recipe, gates: [{ name: 'test', run: 'sh use.sh' }] },
    script: { lucy: (_, { sh }) => void sh('sh use.sh') },
  });
  symlinkSync(locate('mv'), join(place.bin, 'mv'));
  const postgres = await withUsersDatabase(place);
  // Compose's own variable is often in this file, and must not choose the database that is dropped.
  const settings = `DATABASE_URL=${postgres.urlOf('shop')}\nCOMPOSE_PROJECT_NAME=shop\nLOG=${place.base}/used`;
  place.write({ '.env': settings });

  const { stderr } = await place.expectExit(0, 'code', '--parallel', '2');
  expect(place.landed().sort()).toEqual(['a', 'b']);
  expect(stderr).not.toContain('teardown failed');
  const uses = [...new Set(place.read('../used').trim().split('\n'))].sort().map((line) => line.split(' '));
  expect(uses.map(([lane]) => lane)).toEqual(['gate-1', 'gate-2', 'lane-1', 'lane-2']);
  for (const [lane, database] of uses) expect(database).toContain(`lane-harness-${lane}-`);
  expect(await postgres.ask('shop', 'select item from orders')).toBe('mine');
  expect(place.read('.env')).toBe(settings);
  const left = await postgres.ask('postgres', 'select datname from pg_database where not datistemplate order by 1');
  expect(left).toBe('postgres\nshop');
});

const emptiesOrders = (choice) => `import { execFileSync } from 'node:child_process';

export function emptyOrders(mode) {
  const url = ${choice};
  return execFileSync('psql', [url, '-qAtX', '-c', 'delete from orders', '-c', 'select current_database()']).toString().trim();
}
`;
const TEST_OF_CHOICE = `import assert from 'node:assert';
import { test } from 'node:test';
import { emptyOrders } from '../src/orders.mjs';

test('uses the test database', () => assert.equal(emptyOrders('test'), 'shop_test'));
`;

test("a break in code that chooses between a test's database and the real one never reaches the real one", async () => {
  const place = repository({ 'harness.yaml': { setup: '', gates: [{ name: 'test', run: 'node --test' }] } });
  const postgres = await withUsersDatabase(place);
  await postgres.ask('postgres', 'create database shop_test template shop');
  const [real, forTests] = ['shop', 'shop_test'].map((name) => `'${postgres.urlOf(name)}'`);
  // The code from before the change is run too, and it knows only the real one.
  place.write({ 'src/orders.mjs': emptiesOrders(real) });
  place.commit();
  place.write({
    'src/orders.mjs': emptiesOrders(`mode === 'test' ? ${forTests} : ${real}`),
    'test/orders.test.mjs': TEST_OF_CHOICE,
  });
  const before = postgres.connectionsTo('shop');

  const refused = await unprivilegedHarness(place, 'prove', '--json');
  expect(JSON.parse(refused.stdout), refused.stderr).toMatchObject({
    gates: [{ passed: true }],
    proof: { grade: 'unproven', reason: expect.stringContaining('`proof.services: true`') },
  });
  expect(postgres.connectionsTo('shop')).toBe(before);
  expect(await postgres.ask('shop', 'select item from orders')).toBe('mine');

  // That advice works, and shows what was at stake.
  place.write({ '../home/.config/harness/config.yaml': { proof: { services: true } } });
  const allowed = await unprivilegedHarness(place, 'prove', '--json');
  expect(JSON.parse(allowed.stdout).proof.grade).toBe('proven');
  expect(await postgres.ask('shop', 'select item from orders')).toBe('');
});
