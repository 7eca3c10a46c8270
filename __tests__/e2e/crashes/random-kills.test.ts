import { existsSync } from 'node:fs';
import { setTimeout as sleep } from 'node:timers/promises';
import fc from 'fast-check';
import { expect, test } from 'vitest';
import { findMarked } from '../../../source/processes/marked.ts';
import { project } from '../../support/project.ts';

const KILLS = Number(process.env.HARNESS_KILLS ?? 20);
const SEED = Number(process.env.HARNESS_SEED ?? 1);
const START = ['run', 'Build it', '--no-checkpoint', '--parallel', '3'];

const script = {
  robin: (_, { sprint }) => {
    const draft = sprint('Alpha', 'Beta', 'Gamma', 'Delta');
    draft.features[3].dependencies = ['Alpha'];
    return { plan: 'The plan.', sprint: draft };
  },
  neo: ({ round }) => ({ findings: round === 1 ? [{ severity: 'major', title: 'Too vague' }] : [] }),
  lucy: async ({ feature, round }, { sh, sleep, write }) => {
    sh('sleep 600 >/dev/null 2>&1 &');
    if (feature.endsWith('2')) sh(round === 1 ? 'touch red' : 'rm -f red');
    write(`src/${feature}.js`, '// begun\n');
    await sleep(50);
    write(`src/${feature}.js`, '// ended\n');
  },
  peter: ({ feature, round }, { allMet }) => ({
    criteria: allMet,
    findings: feature.endsWith('3') && round === 1 ? [{ severity: 'major', title: 'Untested' }] : [],
  }),
  amy: (_, { exists }) => ({ failures: exists('s1-feat-005.txt') ? [] : [{ kind: 'code', title: 'It crashes' }] }),
};

function busyProject() {
  const files = { 'edited.txt': 'old\n', 'staged.txt': 'old\n', 'deleted.txt': 'old\n', '.gitignore': 'ignored.txt\n' };
  const place = project({ features: null, script, files, config: { setup: 'true' } });
  place.write({ 'staged.txt': 'staged\n' });
  place.git('add', 'staged.txt');
  place.git('rm', '-q', 'deleted.txt');
  place.write({
    'staged.txt': 'staged, then edited\n',
    'edited.txt': 'new\n',
    'new.txt': 'new\n',
    'ignored.txt': 'mine',
  });
  return place;
}

function usersWork(place) {
  const files = ['edited.txt', 'staged.txt', 'new.txt', 'ignored.txt'];
  return [...files.map(place.read), place.git('show', ':staged.txt'), existsSync(place.path('deleted.txt'))];
}

function turnsFinished(place) {
  const journal = place.journal();
  const replied = journal.filter(({ type }) => type === 'turn_replied').map(({ step }) => step);
  return journal
    .filter(({ type, seq }) => type === 'step_started' && replied.includes(seq))
    .map(({ actor, feature, round }) => [actor, feature?.split('/').at(-1), round].filter(Boolean).join(' '))
    .sort();
}

function outcome(place) {
  const timeless = (text) => text.replace(/\d{4}-\d\d-\d\d[T\d:.Z ]*|Session \d+/g, '');
  return {
    tree: place.git('ls-tree', '-r', 'HEAD').replace(/\w+\t(?=features.json|progress.md)/g, ''),
    board: timeless(place.git('show', 'HEAD:features.json')),
    progress: timeless(place.git('show', 'HEAD:progress.md')).split('\n').sort(),
    landed: place.landed().sort(),
    turns: turnsFinished(place),
    uncommitted: place.git('status', '--porcelain'),
    branches: place.git('branch', '--format=%(refname)'),
    worktrees: place.git('worktree', 'list').split('\n').length,
  };
}

/** Moments are counted in journal entries, so that they spread over the run on a machine of any speed. */
async function killAt(place, run, { entries, milliseconds }) {
  const file = place.path('.agent-harness/journal.jsonl');
  const count = () => (existsSync(file) ? place.read(file).split('\n').length - 1 : 0);
  const wanted = count() + entries;
  while (run.exitCode === null && count() < wanted) await sleep(5);
  await sleep(entries === 0 ? milliseconds * 10 : milliseconds);
  run.kill('SIGKILL');
  return run;
}

test(`${KILLS} kills at random moments change nothing`, { timeout: 120_000 + KILLS * 20_000 }, async () => {
  const undisturbed = busyProject();
  const work = usersWork(undisturbed);
  await undisturbed.expectExit(0, ...START);
  const expected = outcome(undisturbed);
  expect(expected.landed).toHaveLength(5);
  expect(expected.turns).toEqual(undisturbed.calls().sort());

  const moment = fc.record({ entries: fc.nat(40), milliseconds: fc.nat(80) });
  const moments = fc.sample(fc.noBias(moment), { seed: SEED, numRuns: KILLS * 3 + 50 });
  for (let kills = 0; kills < KILLS; ) {
    const place = busyProject();
    for (;;) {
      const [finished, called] = [turnsFinished(place), place.calls().length];
      const run = place.start(...(place.journal().length > 0 ? ['resume'] : START));
      const { signal, exitCode, stderr } = await killAt(place, run, moments.shift());
      await expect.poll(() => findMarked(`HOME=${place.home}`), { timeout: 2000 }).toEqual([]);
      expect(usersWork(place)).toEqual(work);
      expect(finished.filter((turn) => place.calls().slice(called).includes(turn))).toEqual([]);
      if (signal !== 'SIGKILL') {
        expect(exitCode, stderr).toBe(0);
        break;
      }
      kills++;
    }
    expect(outcome(place)).toEqual(expected);
  }
});
