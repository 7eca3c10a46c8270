import { existsSync, readdirSync } from 'node:fs';
import { describe, expect, test } from 'vitest';
import { project } from '../support/project.ts';

describe('--vcs snapshot', () => {
  test('is what a folder without git gets: lanes, gates and landings, and no .git', async () => {
    const place = project({
      features: ['a', 'b', 'bad'],
      git: false,
      files: { 'notes.js': 'old\n' },
      script: {
        async lucy({ feature }, { mark, until, write }) {
          mark('working');
          await until('go');
          if (feature === 'bad') write('red', '');
        },
      },
    });
    const run = place.start('code', '--parallel', '2', '--no-checkpoint', '--max-rounds', '1');
    await place.reached('working');
    place.write({ 'notes.js': 'mine\n' });
    place.release('go');
    const { exitCode, stderr } = await run;

    expect(exitCode).toBe(3);
    expect(stderr).toContain('private snapshot');
    expect(place.statuses()).toEqual({ a: 'completed', b: 'completed', bad: 'blocked' });
    expect(place.read('notes.js')).toBe('mine\n');
    expect(readdirSync(place.root).sort().join(' ')).toBe(
      '.agent-harness a.txt b.txt features.json harness.yaml notes.js progress.md',
    );
  });

  test('in a repository, leaves its history, refs and index alone', async () => {
    const place = project();
    const refs = place.git('for-each-ref');
    await place.expectExit(0, 'code', '--vcs', 'snapshot');
    expect(place.git('for-each-ref')).toBe(refs);
    expect(place.git('status', '--porcelain')).toBe(' M features.json\n?? a.txt\n?? progress.md');
  });

  test.each([
    [['--vcs', 'git'], 'not in a git repository'],
    [['--branch', 'work'], '--branch needs git'],
  ])('without git, %s is refused', async (flags, reason) => {
    const place = project({ git: false });
    expect((await place.expectExit(2, 'code', ...flags)).stderr).toContain(reason);
    expect(place.calls()).toEqual([]);
  });
});

describe('--vcs off', () => {
  const OFF = ['code', '--vcs', 'off', '--no-checkpoint', '--max-rounds', '1'];

  test('edits in place, one feature at a time, and says that it cannot roll back', async () => {
    const place = project({ features: ['a', 'b'] });
    const { stderr } = await place.expectExit(0, ...OFF, '--parallel', '2');
    expect(stderr).toContain('cannot roll back');
    expect(place.calls()).toEqual(['lucy a 1', 'peter a 1', 'lucy b 1', 'peter b 1']);
    expect(place.turns().every(({ cwd }) => cwd === place.root)).toBe(true);
    expect(place.git('log', '--format=%s')).toBe('Start');
    await place.expectExit(2, 'undo', 'a', '-y');
  });

  test.each([
    ['ticks off every feature', 'sed -i -E "s/pending|in_progress/completed/" features.json'],
    ['rewords the criteria', 'sed -i "s/ works/ exists/" features.json'],
    ['removes the board', 'rm features.json'],
  ])('an agent that %s is not believed', async (_name, command) => {
    const place = project({
      features: ['a', 'b'],
      files: { 'edit.sh': command.replace('-i', '-i.old') },
      script: {
        async lucy({ feature }, { sh, sleep }) {
          if (feature === 'a') sh('sh edit.sh');
          // The runner looks at the board once a second.
          await sleep(feature === 'a' ? 1200 : 0);
        },
      },
    });
    const { stderr } = await place.expectExit(0, ...OFF);
    expect(place.calls()).toEqual(['lucy a 1', 'peter a 1', 'lucy b 1', 'peter b 1']);
    expect(stderr).toContain('features.json was edited during a turn');
    expect(await place.receipt('a')).toMatchObject({
      measured: { warnings: [expect.stringContaining('features.json')] },
      model: { criteria: [{ text: 'a works' }] },
    });
  });

  test.each(['harness.yaml', '.agent-harness/config.yaml'])('gates dropped in %s stay in force', async (file) => {
    const place = project({
      files: { target: file },
      script: {
        lucy(_turn, { write, read }) {
          write(read('target'), 'gates: []\n');
          write('red', '');
        },
      },
    });
    await place.expectExit(3, ...OFF);
    await place.expectExit(0, 'retry', 'a');
    await place.expectExit(3, ...OFF);
    expect(place.statuses()).toEqual({ a: 'blocked' });
    expect(place.turns('peter')).toEqual([]);
    const [copy] = readdirSync(place.path('.agent-harness/trash'), { recursive: true }).filter((path) =>
      path.endsWith('.yaml'),
    );
    expect(place.read(`.agent-harness/trash/${copy}`)).toBe('gates: []\n');
  });

  test('a detected gate stays in force when its script is removed', async () => {
    const place = project({
      config: null,
      files: { 'package.json': { scripts: { test: 'true' } } },
      script: { lucy: (_turn, { write }) => write('package.json', '{}') },
    });
    await place.expectExit(3, ...OFF);
    expect((await place.receipt('a')).measured.gates).toMatchObject([{ run: 'npm test', passed: false }]);
  });

  test('such edits are put back after a crash too', async () => {
    const place = project({
      features: ['a', 'b'],
      script: {
        async lucy(_turn, { write, read, mark, until }) {
          write('features.json', read('features.json').replace(/pending|in_progress/g, 'completed'));
          write('harness.yaml', 'gates: []\n');
          mark('edited');
          await until('never');
        },
      },
    });
    const run = place.start(...OFF);
    await place.reached('edited');
    run.kill('SIGKILL');
    await run;
    place.setScript({});
    await place.expectExit(0, 'resume');
    for (const id of ['a', 'b']) expect((await place.receipt(id)).verdict).toBe('verified');
  });

  test('a feature that the user adds during a turn stays', async () => {
    const place = project({
      features: null,
      files: { 'tasks.md': '- [ ] T1 One\n' },
      script: {
        async lucy(_turn, { mark, until }) {
          mark('working');
          await until('go');
        },
      },
    });
    const run = place.start(...OFF);
    await place.reached('working');
    place.write({ 'tasks.md': '- [ ] T1 One\n- [ ] T2 Two\n' });
    place.release('go');
    expect((await run).exitCode).toBe(0);
    expect(place.read('tasks.md')).toBe('- [x] T1 One\n- [x] T2 Two\n');
    expect(existsSync(place.path('T2.txt'))).toBe(true);
  });
});
