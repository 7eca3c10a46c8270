import { expect, onTestFinished, test } from 'vitest';
import { startModelServer } from '../support/model-server/server.mjs';
import { repository } from '../support/scratch.ts';
import { changeWith, hashOf, installProgram, outside, planOf, replace } from './support.ts';

const PLAN = planOf(replace('a.txt', 'old', 'old', 'new'));

function withPlanner(script, config = {}) {
  const place = repository({ 'a.txt': 'old', 'harness.yaml': config });
  outside(place, 'answer.json', PLAN);
  installProgram(place, 'planner', script);
  return place;
}

test('an external planner gets the request on stdin, and its plan can be applied later', async () => {
  const place = withPlanner('cat > ../request.json; echo "log: $1 $2" >&2; cat ../answer.json');
  const flags = ['--agent-command', 'planner', '--agent-arg', '--fast', '--agent-arg', '$HOME'];
  const { stderr, report } = await changeWith(place, '--goal', 'Renew', ...flags);

  expect(JSON.parse(place.read('../request.json'))).toEqual({
    protocolVersion: 1,
    goal: 'Renew',
    workspace: JSON.parse((await place.harness('inspect')).stdout),
    policy: expect.objectContaining({
      allowedRoots: ['.'],
      maxOperations: 100,
      maxFileBytes: 1048576,
      verification: [],
    }),
    responseContract: expect.stringContaining('expectedSha256'),
  });
  expect(stderr).toContain('log: --fast $HOME');
  expect([report.status, place.git('status', '--short')]).toEqual(['planned', '']);
  await place.harness('change', '--plan-input', /pass --plan-input (.+)/.exec(stderr)[1], '--apply');
  expect(place.read('a.txt')).toBe('new');
});

test('--plan-output keeps even a plan that is refused', async () => {
  const place = withPlanner('echo mine > a.txt; cat ../answer.json');
  const { exitCode } = await changeWith(
    place,
    '--goal',
    'x',
    '--agent-command',
    'planner',
    '--plan-output',
    '../out/p.json',
  );
  expect([exitCode, JSON.parse(place.read('../out/p.json')).operations[0].path]).toEqual([1, 'a.txt']);
});

test.each([
  ['cat ../answer.json; exit 3', 'exited with 3'],
  ['echo Thinking', 'not valid JSON'],
  ['true', 'this is empty'],
  ['kill -9 $$', 'ended by SIGKILL'],
  [
    'node -e "for (;;) try { fs.writeSync(1, Buffer.alloc(65536, 32)) } catch (e) { if (e.code !== \'EAGAIN\') break }"',
    'more than the limit of 20 MB',
  ],
])('the planner `%s` fails the change', async (script, reason) => {
  const place = withPlanner(script);
  const { exitCode, stderr } = await changeWith(place, '--goal', 'x', '--agent-command', 'planner', '--apply');
  expect([exitCode, stderr, place.read('a.txt')]).toEqual([1, expect.stringContaining(reason), 'old']);
});

test('a planner that hangs, or is missing, is named', async () => {
  const place = withPlanner('sleep 600', { budget: { turn_minutes: 0.01 } });
  expect((await changeWith(place, '--goal', 'x', '--agent-command', 'planner')).stderr).toContain('gave no plan in');
  expect((await changeWith(place, '--goal', 'x', '--agent-command', 'none')).stderr).toContain('could not be started');
});

function withAgent(script) {
  const reply = planOf({ ...PLAN.operations[0], expectedSha256: 'a guess' });
  const config = { providers: { mine: { agent: 'command', command: ['planner'] } }, default: { provider: 'mine' } };
  return withPlanner(`cat > ../request.json; ${script}; echo '${JSON.stringify({ type: 'reply', reply })}'`, config);
}

test('a CLI agent plans in read-only mode, and the harness supplies the hashes', async () => {
  const place = withAgent('true');
  const { report } = await changeWith(place, '--goal', 'Renew', '--apply');
  expect(JSON.parse(place.read('../request.json'))).toMatchObject({
    read_only: true,
    prompt: expect.stringContaining('Renew'),
  });
  expect([report.status, report.planner, place.read('a.txt')]).toEqual(['applied', 'provider:mine', 'new']);
});

test('the hashes are those of when the turn began', async () => {
  const place = withAgent('echo "old, and mine" > a.txt');
  const { report } = await changeWith(place, '--goal', 'Renew', '--apply', '--allow-dirty');
  expect(report.diagnostics).toEqual([
    expect.stringMatching(/changed during the planner's turn.*: a.txt/),
    expect.stringContaining('hash mismatch'),
  ]);
  expect(place.read('a.txt')).toBe('old, and mine\n');
});

test('the plan of a turn that wrote is saved and not applied', async () => {
  const place = withAgent('echo "exit 0" > check.sh');
  const { report } = await changeWith(place, '--goal', 'Renew', '--apply', '--plan-output', '../saved.json');
  expect(report).toMatchObject({ status: 'failed', diagnostics: [expect.stringContaining('check.sh')] });
  expect([place.read('check.sh'), place.git('diff')]).toEqual(['exit 0\n', '']);
  expect((await changeWith(place, '--plan-input', '../saved.json', '--apply')).report.status).toBe('applied');
});

async function withApi(dialect, script) {
  const server = await startModelServer(script);
  onTestFinished(() => server.close());
  const local = { agent: 'api', dialect, base_url: `${server.url}/v1` };
  const config = { providers: { local }, default: { provider: 'local', model: 'small' } };
  return { server, place: repository({ 'a.txt': 'old', 'docs/b.txt': 'out of bounds', 'harness.yaml': config }) };
}

const read = (path) => ({ tool: { name: 'read_file', input: { path } } });

test.each(['anthropic', 'openai'])('the api agent plans in the %s dialect, held to the manifest', async (dialect) => {
  const { server, place } = await withApi(dialect, [read('a.txt'), read('docs/b.txt'), { reply: PLAN }]);
  const manifest = outside(place, 'm.json', { allowedRoots: ['a.txt'] });
  const { report } = await changeWith(place, '--goal', 'Renew', '--apply', '--manifest', manifest);
  expect([report.status, place.git('status', '--short')]).toEqual(['applied', ' M a.txt']);
  expect(server.requests[2].text).toContain(hashOf('old'));
  expect(server.requests[2].text).toContain('docs/b.txt is outside the allowed roots');
});

test('--budget stops the planner before its next request', async () => {
  const { server, place } = await withApi('openai', [{ ...read('a.txt'), usage: { input: 600 } }]);
  const { exitCode, stderr } = await changeWith(place, '--goal', 'Renew', '--budget', '1k');
  expect(stderr).toMatch(/budget|cap/i);
  expect([exitCode, server.requests.length]).toEqual([1, 2]);
});
