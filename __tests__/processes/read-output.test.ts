import { expect, test } from 'vitest';
import { readOutput } from '../../source/processes/read-output.ts';

const options = {
  cwd: '/',
  env: { PATH: '/usr/bin:/bin' },
  input: undefined,
  encoding: 'utf8',
  limit: 2 ** 20,
} as const;
const run = (script, more = {}) => readOutput('sh', ['-c', script], { ...options, ...more });

test('a long text comes back whole, with no character split', async () => {
  const input = `\uFEFF${'功'.repeat(200_000)}`;
  expect(await run('cat', { input })).toEqual({ stdout: input, stderr: '', isCut: false, failure: null });
});

test('endless output is cut off at the limit', async () => {
  expect(await run('yes', { limit: 4 })).toMatchObject({ stdout: 'y\ny\n', isCut: true });
});

test('a failure is a result, even with input that nobody reads', async () => {
  const refused = await run('echo no >&2; exit 3', { input: 'x'.repeat(2 ** 20), encoding: 'base64' });
  expect(refused).toMatchObject({ stderr: 'no\n', failure: 'It exited with 3.' });
  expect((await run('kill $$')).failure).toContain('SIGTERM');
  expect((await run(':', { env: { PATH: '/missing' }, input: 'x' })).failure).toContain('ENOENT');
  expect((await run(':', { cwd: '/dev/null' })).failure).toContain('ENOTDIR');
});
