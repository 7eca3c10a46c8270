import { existsSync, readdirSync, readFileSync } from 'node:fs';
import { createServer } from 'node:http';
import { join, relative } from 'node:path';
import { execa } from 'execa';
import { expect, onTestFinished, test } from 'vitest';
import { openCheckout } from '../../source/workspace/checkout.ts';
import { findEnvFiles } from '../../source/workspace/env-files.ts';
import { readPasswords } from '../../source/workspace/git-logins.ts';
import { privateFilesOf } from '../../source/workspace/private-files.ts';
import { ignoredLocalFiles } from '../../source/workspace/repository.ts';
import { githubToken, letters, privateKey } from '../support/made-up-secrets.ts';
import { repository, scratch } from '../support/scratch.ts';
import { ANYWHERE, open, optionsFor } from './fixture.ts';

const KNOWN = letters('known', 20);
const POLICY = { ...ANYWHERE, secrets: [{ value: KNOWN, origin: 'it is from KEY in .env' }] };
const placesIn = (sentences) => sentences.map((sentence) => sentence.replace(/ (holds?|is) a secret.*/, ''));

test('a secret in the added lines is named by file and line, whatever git makes of the file', async () => {
  const place = repository({ 'a.md': 'one\ntwo\n', '.gitattributes': '*.lock -diff\n' });
  const { workspace, base, build } = await open(place);
  const key = privateKey();
  const commit = await build(`
    printf '++ x\\none\\ntwo\\n${KNOWN}\\n' > a.md
    printf '\\n${githubToken()}' > 'b "ü".js'
    printf '\\0${KNOWN}' > c.db
    printf 'x\\ny\\n${KNOWN}' > d.lock
    printf 'key:\\n%s' '${key}' > e.yaml`);
  const sentences = await workspace.violations(base, commit, POLICY);
  expect(placesIn(sentences)).toEqual(['a.md:4', 'b "ü".js:2', 'c.db', 'd.lock:3', 'e.yaml:2']);
  for (const value of [KNOWN, githubToken(), key.split('\n')[1]]) expect(sentences.join()).not.toContain(value);
  expect(placesIn(await workspace.violations(base, commit, { ...POLICY, allow: ['*.{md,js,db,lock}'] }))).toEqual([
    'e.yaml:2',
  ]);
});

test('a value that is anywhere in the base passes, and another of its kind does not', async () => {
  const place = repository({ 'old.txt': `${KNOWN} ${githubToken()}\n`, 'key.txt': privateKey() });
  const { workspace, base, build } = await open(place);
  const commit = await build(`
    (echo copied; cat old.txt key.txt) > copy.txt
    echo ${githubToken('new')} > new.txt
    echo '${privateKey()}' > other-key.txt`);
  expect(placesIn(await workspace.violations(base, commit, POLICY))).toEqual(['new.txt:1', 'other-key.txt:1']);
});

test('work with a secret is under no ref, outlasts a prune, and takes in a commit by hand', async () => {
  const place = repository({ 'a.md': 'a\n' });
  const { workspace, project, base, build } = await open(place);
  const commit = await build(`echo ${KNOWN} >> a.md; echo key > deploy.pem; echo code > b.js`);
  const work = { branch: 'harness/a', base, commit };
  await workspace.keepWork(work, POLICY);
  expect(place.git('diff', '--name-only', base, 'harness/a')).toBe('b.js');
  expect(place.git('log', '--all', '--reflog', '-p')).not.toMatch(new RegExp(`${KNOWN}|deploy.pem`));

  place.git('gc', '-q', '--prune=now');
  expect(await workspace.hasCommit(commit)).toBe(false);
  expect(await workspace.workOn(work)).toBe(commit);
  expect(place.git('show', `${commit}:deploy.pem`)).toBe('key');

  place.git('switch', '-q', 'harness/a');
  place.write({ 'a.md': 'by hand\n' });
  place.git('commit', '-qa', '--amend', '--no-edit');
  const joined = await workspace.workOn(work);
  expect(['a.md', 'b.js', 'deploy.pem'].map((file) => place.git('show', `${joined}:${file}`))).toEqual([
    'by hand',
    'code',
    'key',
  ]);

  const clean = await build('echo code > b.js');
  await workspace.keepWork({ ...work, commit: clean }, POLICY);
  expect([await workspace.workOn(work), readdirSync(join(project.home, 'withheld'))]).toEqual([clean, []]);
});

const basic = (login) => Buffer.from(login).toString('base64');
const filesHolding = (folder, text) =>
  readdirSync(folder, { recursive: true, withFileTypes: true })
    .filter((entry) => entry.isFile() && readFileSync(join(entry.parentPath, entry.name), 'utf8').includes(text))
    .map(({ name }) => name);

test.each([
  ['remote.origin.url', `https://me:${KNOWN}@git.test/a.git`],
  ['remote.origin.url', `https://${KNOWN}@git.test/a.git`],
  ['remote.origin.pushurl', `https://me:${KNOWN}@git.test/a.git`],
  ['submodule.lib.url', `https://me:${KNOWN}@git.test/lib.git`],
  [`url.https://me:${KNOWN}@git.test/.insteadOf`, 'git@git.test:'],
  ['credential.helper', `!f() { echo username=me; echo "password=${KNOWN}"; }; f`],
  ['http.https://git.test/.extraheader', `AUTHORIZATION: basic ${basic(`x-access-token:${KNOWN}`)}`],
  ['http.extraHeader', `PRIVATE-TOKEN: ${KNOWN}`],
  ['http.proxy', `me:${KNOWN}@proxy.test:3128`],
  ['github.token', KNOWN],
])('no lane has a copy of the password in %s (%#)', async (key, value) => {
  const place = repository({ 'a.txt': '' });
  for (const scope of ['--local', '--global']) place.git('config', scope, key, value);
  const { lane, project } = await open(place);
  expect(readPasswords(place.root)).toContain(KNOWN);
  for (const folder of [lane.directory, project.home])
    for (const text of [KNOWN, basic(`x-access-token:${KNOWN}`)]) expect(filesHolding(folder, text)).toEqual([]);
});

test('a lane keeps the addresses, users and helpers that hold no password', async () => {
  const place = repository({ 'a.txt': '' });
  const kept = {
    'remote.ssh.url': 'ssh://git@git.test/a.git',
    'remote.named.url': 'https://me@git.test/a.git',
    'credential.helper': '!f() { echo "password=$TOKEN"; }; f',
    'http.extraheader': 'X-Team: shop',
  };
  for (const setting of Object.entries(kept)) place.git('config', ...setting);
  place.git('remote', 'add', 'origin', `https://me:${KNOWN}@git.test/a.git`);
  const { shell } = await open(place);
  expect(Object.keys(kept).map((key) => shell(`git config ${key}`))).toEqual(Object.values(kept));
  expect(shell('git remote get-url origin')).toBe('https://git.test/a.git');
});

/** Serves the repositories under `root` to one login. */
async function serveGit(root, env) {
  const server = createServer(async (request, response) => {
    if (request.headers.authorization !== `Basic ${basic(`me:${KNOWN}`)}`)
      return void response.writeHead(401, { 'WWW-Authenticate': 'Basic' }).end();
    const [path, query = ''] = request.url.split('?');
    const { stdout } = await execa('git', ['http-backend'], {
      input: request,
      encoding: 'latin1',
      stripFinalNewline: false,
      extendEnv: false,
      env: {
        ...env,
        GIT_PROJECT_ROOT: root,
        GIT_HTTP_EXPORT_ALL: '1',
        GIT_PROTOCOL: request.headers['git-protocol'],
        PATH_INFO: path,
        QUERY_STRING: query,
        REQUEST_METHOD: request.method,
        CONTENT_TYPE: request.headers['content-type'],
      },
    });
    response.setHeader('Content-Type', /Content-Type: (\S+)/.exec(stdout)[1]);
    response.end(stdout.slice(stdout.indexOf('\r\n\r\n') + 4), 'latin1');
  });
  await new Promise((resolve) => server.listen(0, '127.0.0.1', resolve));
  onTestFinished(() => void server.close());
  return `127.0.0.1:${server.address().port}`;
}

test.each(['address', 'header'])('a lane of a partial clone is filled with a password in the %s', async (where) => {
  const source = repository({ 'a.txt': 'old' });
  source.write({ 'a.txt': 'new' });
  source.commit();
  source.git('config', 'uploadpack.allowFilter', 'true');
  const place = scratch();
  const host = await serveGit(source.root, source.env);
  const login =
    where === 'address'
      ? [`http://me:${KNOWN}@${host}/.git`]
      : ['-c', `http.extraheader=Authorization: Basic ${basic(`me:${KNOWN}`)}`, `http://${host}/.git`];
  await execa('git', ['clone', '-q', '--filter=blob:none', ...login, place.root], { env: place.env, extendEnv: false });
  const { workspace, lane, read, build } = await open(place);
  const base = place.git('rev-parse', 'HEAD~');
  await lane.checkOut(base);
  expect(read('a.txt')).toBe('old');
  const work = { branch: 'harness/a', base, commit: await build(`echo ${KNOWN} > b.txt`, { on: base }) };
  await workspace.keepWork(work, POLICY);
  expect([place.git('diff', base, 'harness/a'), await workspace.workOn(work)]).toEqual(['', work.commit]);
});

const PRIVATE = { '.env': `KEY=${KNOWN}`, 'api/.env.local': 'A=1', 'deploy.pem': 'key' };
const PUBLIC = { '.env.example': 'KEY=', 'a.txt': '', 'test/fixtures/tls.pem': 'key' };

test('without git, secret files are in no lane or snapshot, and are offered for copying', async () => {
  const place = scratch({ ...PRIVATE, ...PUBLIC });
  const { shell, has, project } = await open(place);
  expect(shell('git ls-files').split('\n')).toEqual(Object.keys(PUBLIC));
  expect(Object.keys(PRIVATE).filter(has)).toEqual([]);
  expect(shell('git cat-file --batch --batch-all-objects', join(project.home, 'snapshot.git'))).not.toContain(KNOWN);
  const checkout = await openCheckout(project, optionsFor(project));
  expect((await privateFilesOf(checkout.git, checkout)).hidden).toEqual(
    expect.arrayContaining(Object.keys(PRIVATE).map((file) => place.path(file))),
  );
  expect(await ignoredLocalFiles(place.root)).toEqual(Object.keys(PRIVATE));
  expect(findEnvFiles(place.root, []).map((file) => relative(place.root, file))).toEqual(['.env', 'api/.env.local']);
});

test('a snapshot that already holds .env lets it go, lands older work, and leaves the file', async () => {
  const place = scratch({ ...PRIVATE, ...PUBLIC });
  let allow = Object.keys(PRIVATE);
  const { workspace, lane, base, build, has } = await open(place, { allowed: () => allow });
  expect(has('.env')).toBe(true);
  const [commit, leak] = [await build('echo lucy > a.txt'), await build('cat .env > a.txt')];
  allow = [];
  expect(placesIn(await workspace.violations(base, leak, POLICY))).toEqual(['a.txt:1']);
  expect(await workspace.land(commit)).toEqual({ kind: 'moved' });
  const rebased = await lane.rebase(commit, base, await workspace.head());
  expect(await workspace.land(rebased.commit)).toEqual({ kind: 'landed' });
  expect([has('.env'), place.read('.env'), place.read('a.txt')]).toEqual([false, PRIVATE['.env'], 'lucy\n']);
  expect(existsSync(place.path('deploy.pem'))).toBe(true);
});
