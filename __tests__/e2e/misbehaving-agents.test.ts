import { existsSync } from 'node:fs';
import { expect, test } from 'vitest';
import { isAlive } from '../support/processes.ts';
import { project } from '../support/project.ts';

test('edits to the board and the gates are dropped', async () => {
  const place = project({
    features: ['a', 'b'],
    script: {
      lucy: (_, { read, write }) => {
        write('features.json', read('features.json').replaceAll('pending', 'completed'));
        write('harness.yaml', 'gates: []\n');
        write('red', '');
      },
    },
  });
  const config = place.read('harness.yaml');
  await place.expectExit(3, 'code', '--no-checkpoint', '--max-rounds', '1');
  expect(place.statuses()).toEqual({ a: 'blocked', b: 'blocked' });
  expect(place.read('harness.yaml')).toBe(config);
});

test('a deleted board does not land', async () => {
  const place = project({ script: { lucy: (_, { sh }) => void sh('git rm -q features.json harness.yaml') } });
  await place.expectExit(0, 'code');
  expect(place.git('show', '--name-status', '--format=', ':/feat: Feature a')).toBe('A\ta.txt\nM\tfeatures.json');
  expect(existsSync(place.path('harness.yaml'))).toBe(true);
});

test('an edit to what a gate runs is pointed out to Peter', async () => {
  const place = project({
    files: { 'check.sh': 'test ! -e red\n' },
    config: { gates: [{ name: 'test', run: 'sh check.sh' }] },
    script: { lucy: (_, { write }) => void write('check.sh', 'true\n') },
  });
  await place.expectExit(0, 'code');
  expect(place.turns('peter')[0].prompt).toMatch(/weakened.*\n\n- .*check\.sh/);
});

test('a prompt of 300 KB reaches the agent whole', async () => {
  const description = `${'word '.repeat(60_000)}the end`;
  const place = project({ features: [{ id: 'a', description }] });
  await place.expectExit(0, 'code');
  expect(place.turns('lucy')[0].prompt.includes(description)).toBe(true);
});

test('an agent that replies and never exits is ended, with what it started', async () => {
  const place = project({
    script: {
      lucy: (_, { sh, folder }) => {
        sh(`sleep 1000 >/dev/null 2>&1 & echo $! > "${folder}/child"`);
        setInterval(() => {}, 1000);
      },
    },
  });
  await place.expectExit(0, 'code');
  expect(place.landed()).toEqual(['a']);
  expect([place.turns('lucy')[0].pid, Number(place.read('../child'))].filter(isAlive)).toEqual([]);
});

test('an agent cannot answer its own checkpoint or steer the run', async () => {
  const place = project({
    script: {
      lucy: (_, { sh, write, folder }) => {
        const cli = `node "${process.env.CLI}" --project "${folder}/project"`;
        write(`${folder}/codes`, sh(`for word in approve skip stop pause; do ${cli} $word 2>/dev/null; echo $?; done`));
      },
    },
  });
  place.env.CLI = place.cli;
  await place.expectExit(0, 'code');
  expect(place.read('../codes')).toBe('2\n2\n2\n2\n');
});

test('a credential that an agent or a gate prints is stored nowhere', async () => {
  const place = project({
    config: { gates: [{ name: 'test', run: 'echo "$SERVICE_API_KEY"' }] },
    script: {
      lucy: (_, { emit, write }) => {
        emit({ type: 'text', text: `The key is ${process.env.SERVICE_API_KEY}` });
        write('a.txt', 'a');
        return { outcome: 'done', summary: `Used ${process.env.SERVICE_API_KEY}` };
      },
    },
  });
  place.env.SERVICE_API_KEY = 'made-up-secret-0123456789';
  const { stderr } = await place.expectExit(0, 'code');
  expect(stderr).toContain('Lucy: Used [');
  expect(stderr).not.toContain('made-up-secret');
  expect(place.filesWith('made-up-secret')).toEqual([]);
});

test('a reply that leaves out names, or gives text as a list, is read without asking again', async () => {
  const place = project({
    features: [],
    script: {
      robin: () => ({ sprint: { features: [{ title: 'Export', acceptance_criteria: ['It exports'] }] } }),
      lucy: ({ round }, { write }) => write(`r${round}.txt`, 'x') ?? { outcome: 'done', notes: ['One', 'Two'] },
      peter: ({ round }, { allMet }) => ({
        criteria: allMet,
        findings: round === 1 ? [{ severity: 'major', detail: 'It drops the header' }] : [],
      }),
    },
  });
  await place.expectExit(0, 'run', 'Export', '--no-checkpoint');
  expect(place.journal().filter(({ type }) => type === 'turn_failed')).toEqual([]);
  const { model } = await place.receipt('s2-feat-001');
  expect(model).toMatchObject({ notes: 'One\nTwo', findings: [{ title: 'It drops the header' }] });
});

test('a secret in a copied .env, or in the idea, reaches neither the board nor what is stored', async () => {
  const place = project({
    features: null,
    files: { '.gitignore': '.env\n', '.env': 'DB_PASSWORD="dummy-In-The-File"\n' },
    config: { copy: ['.env*'], gates: [{ name: 'e2e', run: 'cat .env; false', when: 'sprint' }] },
    script: { robin: (_, { sprint }) => ({ sprint: sprint('Alpha') }) },
  });
  place.env.SHOP_TOKEN = 'dummy-in-the-idea';
  await place.expectExit(1, 'run', 'Log in with dummy-in-the-idea', '--no-checkpoint', '--max-iterations', '2');
  expect(place.features().at(-1).description).toContain('DB_PASSWORD="[redacted]"');
  expect(place.filesWith('dummy-In-The-File')).toEqual([place.path('.env')]);
  expect(place.filesWith('dummy-in-the-idea')).toEqual([]);
});
