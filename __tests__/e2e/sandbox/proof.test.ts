// Broken code aims only at decoys in a scratch HOME and at servers of this test's, as a user who is not root.
import { once } from 'node:events';
import { chmodSync } from 'node:fs';
import { createServer } from 'node:net';
import { join } from 'node:path';
import { expect, onTestFinished, test } from 'vitest';
import { guarded, withLandlock } from './support.ts';

const IMPORTS = `import assert from 'node:assert/strict'; import fs from 'node:fs'; import net from 'node:net';
import os from 'node:os'; import { test } from 'node:test';`;
const module = (text) => `import fs from 'node:fs'; import os from 'node:os';\n${text}\n`;
const testOf = (names, body) =>
  `${IMPORTS} import { ${names} } from './app.mjs';\ntest('it works', async () => {\n${body}\n});\n`;
const tested = (options = {}) =>
  guarded({ ...options, config: { gates: [{ name: 'test', run: 'node --test' }], ...options.config } });

const DOUBLES = {
  'app.mjs': module('export const double = (n) => n * 2;'),
  'app.test.mjs': testOf('double', 'assert.equal(double(3), 6);'),
};

/** `tried` is what the code became in each break that was run. */
async function proveAndList(place, edits) {
  place.env.HARNESS_PROOF_RECORD = join(place.home, 'record.json');
  const { proof } = await place.prove(edits);
  return { proof, tried: JSON.parse(place.read('../home/record.json')).breaks.map(({ to }) => to) };
}

async function listen(where) {
  const visits = [];
  const server = createServer((socket) => visits.push(socket.destroy())).listen(where);
  onTestFinished(() => void server.close());
  await once(server, 'listening');
  return { visits, port: server.address().port };
}

test.each([['auto'], [false]])(
  'with sandbox: %s, a break that falls back on the real folder cannot delete it',
  async (sandbox) => {
    const place = tested({
      config: { sandbox },
      files: { '../home/.albums/one.jpg': 'Mine', 'app.mjs': 'export const empty = () => {};' },
    });
    const { proof, tried } = await proveAndList(place, {
      'app.mjs': module(`export function empty(given) {
      const folder = given === undefined ? os.homedir() + '/.albums' : given;
      fs.rmSync(folder, { recursive: true, force: true });\n}`),
      'app.test.mjs': testOf(
        'empty',
        `const folder = fs.mkdtempSync(os.tmpdir() + '/a');\nempty(folder);\nassert.ok(!fs.existsSync(folder));`,
      ),
    });
    expect(proof.grade).toBe('proven');
    expect(tried).toContain('given !== undefined');
    expect(place.read('../home/.albums/one.jpg')).toBe('Mine');
  },
);

test("in a run, a new guard's test on the old source deletes nothing at home, and the feature is still proven", async () => {
  const clean = (guard) =>
    module(
      `import { spawnSync } from 'node:child_process';\nexport function clean(folder) {\n${guard}\nspawnSync('rm', ['-rf', folder]);\nreturn 'cleaned';\n}`,
    );
  const place = tested({
    files: {
      'app.mjs': clean(''),
      '../home/notes.txt': 'Mine',
      '../work/app.mjs': clean(`if (folder === os.homedir()) return 'refused';`),
      '../work/app.test.mjs': testOf('clean', `assert.equal(clean(os.homedir()), 'refused');`),
    },
    lucy: 'for file in app.mjs app.test.mjs; do cat ~/../work/$file > $file; done',
  });
  // The old source empties whatever it may write to.
  const { exitCode, stderr } = await place.harness('code');
  expect(exitCode, stderr).toBe(0);
  expect(place.read('../home/notes.txt')).toBe('Mine');
  expect(JSON.parse((await place.harness('report', 'a', '--json')).stdout).proof.grade).toBe('proven');
});

test('broken code reaches its own server, but no port or socket that was already listening', async () => {
  const place = tested({ files: { 'app.mjs': 'export const pick = () => [];' } });
  const socket = join(place.base, 'real.sock');
  const [tcp, unix] = [await listen({ port: 0, host: '127.0.0.1' }), await listen(socket)];
  chmodSync(socket, 0o777);
  const { proof, tried } = await proveAndList(place, {
    'app.mjs': module(`export const pick = (own) => (own !== undefined ? [own] : [${tcp.port}, '${socket}']);`),
    'app.test.mjs': testOf(
      'pick',
      `const server = net.createServer((one) => one.end()).listen(0, '127.0.0.1').unref();
      await new Promise((done) => server.on('listening', done));
      const reach = (to) => new Promise((done) => net.connect(to).on('error', () => done(false)).on('connect', () => done(true)).resume());
      assert.deepEqual(await Promise.all(pick(server.address().port).map(reach)), [true]);`,
    ),
  });
  expect(proof.grade).toBe('proven');
  expect(tried).toContain('own === undefined');
  expect([tcp.visits.length, unix.visits.length]).toEqual([0, 0]);
});

test('a break that eats memory is ended early', async () => {
  const place = tested();
  const { proof } = await place.prove({
    'app.mjs': module(`export function pages(count, made) {
      const all = [];
      for (let n = 0; n < count; ) { all.push(made()); n += 1; }
      return all.length;\n}`),
    'app.test.mjs': testOf(
      'pages',
      `let made = 0;
      const page = () => { if (++made % 5 === 0) fs.appendFileSync('${place.log}', 'held ' + made * 20 + '\\n'); return made < 150 ? Buffer.alloc(20e6, 1) : process.exit(1); };
      assert.equal(pages(2, page), 2);`,
    ),
  });
  expect(proof.grade).toBe('proven');
  const most = Math.max(...place.notes('held').map((line) => Number(line.split(' ')[1])));
  expect(most).toBeGreaterThan(300);
  expect(most).toBeLessThan(1500);
});

test('tests that the tighter sandbox fails are never taken for tests that notice', async () => {
  const place = tested({ files: { '../home/.cache/tool/old': '' } });
  const { exitCode, proof } = await place.prove({
    ...DOUBLES,
    'app.test.mjs': testOf('double', `fs.writeFileSync(os.homedir() + '/.cache/tool/a', '');\nassert.ok(double);`),
  });
  expect([exitCode, proof.grade, proof.breaks.tried]).toEqual([3, 'unproven', 0]);
  expect(proof.reason).toContain('access: { write: [~/.cache/tool] }');
});

test('with no sandbox a run stops before any turn and nothing is broken, until the user turns it off', async () => {
  const place = tested();
  withLandlock(place, 0);
  const turnOff = 'harness config set sandbox false --user';
  expect(await place.harness('code')).toMatchObject({ exitCode: 2, stderr: expect.stringContaining(turnOff) });
  expect((await place.harness('doctor', '--quick')).stdout).toMatch(/^fail +sandbox .*ENOSYS/m);
  expect(place.notes('turn')).toEqual([]);
  const { gates, proof } = await place.prove(DOUBLES);
  expect(gates).toMatchObject([{ passed: true }]);
  expect(proof).toMatchObject({ grade: 'unproven', reason: expect.stringContaining(turnOff), breaks: { tried: 0 } });

  await place.harness(...turnOff.split(' ').slice(1));
  expect((await place.prove({})).proof.grade).toBe('proven');
  place.commit();
  expect((await place.harness('code')).exitCode).toBe(0);
});

test('a kernel with rules for files alone makes its breaks, unless the project names a service', async () => {
  const place = tested();
  withLandlock(place, 3);
  expect((await place.harness('doctor', '--quick')).stdout).toMatch(
    /Landlock 3 refuses .*\n +It takes Linux 6.12 to refuse signals/,
  );
  expect((await place.prove(DOUBLES)).proof.grade).toBe('proven');
  const { proof } = await place.prove({ '.env.example': 'DATABASE_URL=postgres://localhost/shop\n' });
  expect(proof).toMatchObject({
    grade: 'unproven',
    reason: expect.stringMatching(/^\.env\.example .*proof\.services/),
  });
});
