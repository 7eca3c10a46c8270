import { expect, test } from 'vitest';
import { project, TURN_TOKENS } from '../support/project.ts';

test('each feature lands as one commit, by priority and after its dependencies', async () => {
  const place = project({
    features: [{ id: 'a', priority: 'low' }, { id: 'b', priority: 'high', dependencies: ['c'] }, 'c'],
    script: {
      lucy: ({ feature }, { write, sh }) => {
        write(`${feature}-early.txt`, 'early\n');
        sh('git add -A && git commit -qm "Work in progress"');
      },
    },
  });
  await place.expectExit(0, 'code');

  expect(place.landed()).toEqual(['c', 'b', 'a']);
  expect(place.git('log', '--format=%s').split('\n')).toEqual([
    'chore: update the board',
    'feat: Feature a',
    'feat: Feature b',
    'feat: Feature c',
    'Start',
  ]);
  expect(place.git('status', '--short')).toBe('');
  expect(place.git('branch', '--format=%(refname:short)')).toBe('main');
  expect(place.read('progress.md')).toContain('Feature a: completed, checks passed');
  expect(place.read('.agent-harness/code/a/peter_r1.md')).toContain('a works');
  expect(await place.status()).toMatchObject({
    version: 1,
    phase: 'done',
    runner: 'stopped',
    features: { total: 3, completed: 3 },
    usage: { counted: 6 * TURN_TOKENS, cache_read: 6000, usd: null },
  });
});

test('a red gate goes back to Lucy before any review, and so does a finding', async () => {
  const place = project({
    config: { gates: [{ name: 'test', run: 'test ! -e red || { echo "expected 2, got 3"; exit 1; }' }] },
    script: {
      lucy: ({ round }, { sh }) => void sh(round === 1 ? 'touch red' : 'rm -f red'),
      peter: ({ round }, { allMet }) =>
        round === 2 ? { findings: [{ severity: 'major', title: 'Off by one' }], criteria: allMet } : undefined,
    },
  });
  await place.expectExit(0, 'code');
  expect(place.calls()).toEqual(['lucy a 1', 'lucy a 2', 'peter a 2', 'lucy a 3', 'peter a 3']);
  const [, second, third] = place.turns('lucy');
  expect(second.prompt).toContain('expected 2, got 3');
  expect(third.prompt).toContain('Off by one');
  expect(third.env).toMatchObject({ HARNESS_PERSONA: 'lucy', HARNESS_FEATURE: 'a', HARNESS_ROUND: '3' });
});

test('a feature that is already met completes with no commit', async () => {
  const place = project({ script: { lucy: () => ({ outcome: 'done', summary: 'It is there already' }) } });
  await place.expectExit(0, 'code');
  expect(place.statuses()).toEqual({ a: 'completed' });
  expect(place.landed()).toEqual([]);
});

test('a blocked feature keeps its branch and reason, others go on, and retry takes it up', async () => {
  const place = project({
    features: ['a', { id: 'b', dependencies: ['a'] }, 'c'],
    script: {
      lucy: ({ feature, round }, { write }) => {
        if (feature !== 'a' || round > 1) return undefined;
        write('half.txt', 'half\n');
        return { outcome: 'blocked', summary: 'Needs an API key' };
      },
    },
  });
  await place.expectExit(3, 'code');
  expect(place.statuses()).toEqual({ a: 'blocked', b: 'pending', c: 'completed' });
  expect(place.features()[0].blocked_reason).toBe('Needs an API key');
  expect(place.git('show', 'harness/a:half.txt')).toBe('half');
  expect(await place.status()).toMatchObject({ stop_reason: 'exhausted_stop', next_action: 'harness retry a' });

  expect((await place.expectExit(3, 'resume')).stderr).toContain('Next: harness retry a');
  expect(place.turns()).toHaveLength(3);

  await place.expectExit(0, 'retry', 'a');
  await place.expectExit(0, 'resume');
  expect(place.landed()).toEqual(['c', 'a', 'b']);
  expect(place.read('half.txt')).toBe('half\n');
});

test('a reviewer who writes is refused, and the edit is undone', async () => {
  const place = project({
    script: {
      peter: ({ prompt }, { write }) => {
        if (!prompt.includes('may only read')) write('a.txt', 'by Peter\n');
      },
    },
  });
  await place.expectExit(0, 'code');
  expect(place.calls()).toEqual(['lucy a 1', 'peter a 1', 'peter a 1']);
  expect(place.read('a.txt')).toBe('round 1\n');
});

test('setup runs once in the work lane and for each candidate in its gate lane, and copied files reach the lane but never a commit', async () => {
  const place = project({
    features: ['a', 'b'],
    files: { '.gitignore': '.env\n', '.env': 'PORT=1\n', 'main.js': '' },
    config: {
      setup: 'basename "$PWD" >> "$HOME/setups"',
      copy: ['.env'],
      gates: [{ name: 'env', run: 'grep -q PORT .env' }],
    },
    script: { lucy: (_, { write }) => void write('.gitignore', '') },
  });
  await place.expectExit(0, 'code');
  expect(place.read('../home/setups')).toBe('gate-1\nlane-1\ngate-1\ngate-1\n');
  expect(place.git('ls-files')).not.toContain('.env');
});

test('changes that break the policy go back to Lucy, and never land', async () => {
  const place = project({
    config: { policy: { protected: ['infra'] } },
    script: {
      lucy: ({ round }, { sh }) =>
        void sh(round === 1 ? 'mkdir infra; touch infra/db.tf server.pem' : 'rm -rf infra server.pem'),
    },
  });
  await place.expectExit(0, 'code');
  expect(place.turns('lucy')[1].prompt).toMatch(/infra\/db\.tf[\s\S]*server\.pem/);
  expect(place.git('log', '--name-only', '--format=')).not.toMatch(/infra|pem/);
});

test('--json prints one event a line, and nothing else on stdout', async () => {
  const place = project();
  const { stdout } = await place.expectExit(0, 'code', '--json');
  const types = stdout.split('\n').map((line) => JSON.parse(line).type);
  expect(types).toEqual(place.journal().map(({ type }) => type));
  expect(types).toContain('feature_landed');
});

test("a gate sees an earlier gate's new files, but not its edits", async () => {
  const gates = [
    { name: 'build', run: 'echo good > value; touch built' },
    { name: 'output', run: 'test -e built' },
    { name: 'test', run: 'grep good value' },
  ];
  const place = project({
    files: { value: 'good\n' },
    config: { gates },
    script: { lucy: ({ round }, { write }) => write('value', round === 1 ? 'bad\n' : 'good, and more\n') },
  });
  await place.expectExit(0, 'code');
  expect(place.calls()).toEqual(['lucy a 1', 'lucy a 2', 'peter a 2']);
  expect(place.turns('lucy')[1].prompt).toContain('Gate test');
  expect(place.turns('lucy')[1].prompt).not.toContain('Gate output');
});
