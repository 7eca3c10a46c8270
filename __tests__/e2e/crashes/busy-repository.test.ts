// The five promises, on real git, while a user and a careless agent act at random.
import { readdirSync, statSync } from 'node:fs';
import { join } from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import fc from 'fast-check';
import { expect, onTestFailed, test } from 'vitest';
import { findMarked } from '../../../source/processes/marked.ts';
import { boardOf, project, TURN_TOKENS } from '../../support/project.ts';
import { entriesIn, ON_LANDED_WORK, ScriptedUser, ticksIn, titlesIn } from '../../support/scripted-user.ts';

const FIRST_SEED = Number(process.env.HARNESS_SEED ?? 1);
const SEEDS = Array.from({ length: Number(process.env.HARNESS_SEEDS ?? 6) }, (_, index) => FIRST_SEED + index);
const ACTS = 7;
const MOST_STARTS = 12;

const AGENT = ['sh', join(import.meta.dirname, '../../support/careless-agent.sh')];
const TITLES = ['job-1', 'job-2', 'job-3'];

const BOARDS = {
  'tasks.md': '- [ ] T1 [P] job-1\n- [ ] T2 [P] job-2\n- [ ] T3 job-3\n',
  'features.json': boardOf(
    TITLES.map((title, index) => ({
      id: `T${index + 1}`,
      title,
      acceptance_criteria: ['It works'],
      dependencies: index === 2 ? ['T1'] : [],
    })),
  ),
};

const CARELESS = [
  'git config core.hooksPath /dev/null',
  'git config user.name Agent',
  'git stash; git stash pop',
  'git stash pop',
  'git add -A; git commit -m wip',
  'git checkout -b agents',
  'git branch -D older upstream',
  'git tag v9',
  'git push --force . HEAD:older',
  'git gc --prune=now',
  'touch red',
  'touch red',
];

function randomProject(pick) {
  const [board, parallel] = [pick(Object.keys(BOARDS)), pick([1, 2])];
  // Where this file exists, every feature rewrites its one line.
  const shared = parallel === 1 && pick([true, false]) && { 'latest.txt': 'none\n' };
  const files = { [board]: BOARDS[board], 'mine.js': '// 0\n', ...shared };
  const place = project({ features: null, command: AGENT, files, config: { parallel } });
  const cap = pick([4, 100, 100, 100]) * TURN_TOKENS;
  const careless = Object.fromEntries(TITLES.map((title) => [`../${title}`, pick(CARELESS)]));
  place.write({
    'harness.yaml': `${place.read('harness.yaml')}budget: { tokens: ${cap} }\n`,
    '../turns': '',
    '../job-101': 'touch red',
    '../job-104': 'touch red',
    ...careless,
  });
  return { place, board, cap, story: [JSON.stringify({ files: Object.keys(files), parallel, cap, careless })] };
}

const countOf = (items, item) => items.filter((other) => other === item).length;
const entriesOf = (journal, wanted) => journal.filter(({ type }) => type === wanted);

const timesRecorded = (place, type) => entriesOf(place.journal(), type).length;

/** Asks again only when the journal has been written to, since polling is a large part of what a seed costs. */
async function until(place, run, condition) {
  const file = place.path('.agent-harness/journal.jsonl');
  for (let last = null; run.exitCode === null && run.signalCode === null; await sleep(10)) {
    const size = statSync(file, { throwIfNoEntry: false })?.size;
    if (size !== last && condition()) return;
    last = size;
  }
}

/** Waits are counted in writes to the journal, so that they spread over the run on a machine of any speed. */
function afterWrites(place, run, count) {
  let seen = 0;
  return until(place, run, () => seen++ === count);
}

function landingsUnderWay(place) {
  const own = findMarked(`HOME=${place.home}`);
  return findMarked('HARNESS_WRITING_').filter((pid) => own.includes(pid));
}

/** Says no to looser terms, to more money and to a tick whose work has not landed. All else is tried again. */
async function answerCheckpoints(place) {
  const { checkpoints } = await place.status();
  for (const { id, kind, title } of checkpoints) {
    const isRefused = /terms|has not landed/.test(title);
    if (kind !== 'budget') await place.harness(isRefused ? 'skip' : 'approve', '--id', id);
  }
  return checkpoints;
}

/** A key may be used again for another feature, so this is the title that it had at that entry. */
function titleAt(journal, key, seq) {
  return entriesOf(journal, 'feature_taken').findLast((taken) => taken.key === key && taken.seq < seq).title;
}

/** Each undo began with the feature that was asked for, and took out the code of its own features and nothing else. */
function expectUndosExact({ place, board, user }, journal) {
  const titlesOf = ({ keys, seq }) => keys.map((key) => titleAt(journal, key, seq)).sort();
  const requestBefore = ({ seq }) => entriesOf(journal, 'undo_requested').findLast((request) => request.seq < seq);
  for (const landing of entriesOf(journal, 'undo_landing')) {
    const titles = titlesOf(requestBefore(landing));
    expect(titles.some((title) => user.undone.includes(title))).toBe(true);
    const changes = place.git('show', '--format=', '--name-status', '--no-renames', landing.commit).split('\n');
    const code = changes.filter((change) => ![`M\t${board}`, 'M\tlatest.txt'].includes(change));
    expect(code.map((change) => change.replace(/\..*/, ''))).toEqual(titles.map((title) => `D\t${title}`));
  }
  const ended = entriesOf(journal, 'undo_ended').filter(({ failure }) => failure === null);
  return ended.flatMap((end) => titlesOf(requestBefore(end)));
}

/**
 * A revert may keep its tick. A run that stopped at its cap may not have looked at it yet. One that the user squashed
 * or amended away leaves no evidence, so harness must believe the tick, and say that it does.
 */
function expectNothingLost({ place, board, user }, journal, isCapped) {
  const believed = entriesOf(journal, 'tick_believed').map(({ key, seq }) => titleAt(journal, key, seq));
  const removers = (title) => place.git('log', '--format=%b', '--diff-filter=D', '-1', 'main', '--', `${title}.*`);
  const isHidden = (title) => believed.includes(title) && !removers(title).includes('This reverts commit');
  const isExcused = (title) => user.reopened.includes(title) && (isCapped || isHidden(title));
  const ticks = (text) => ticksIn(board, text).filter((title) => !isExcused(title));
  for (const branch of ['main', 'older']) {
    const code = titlesIn(place.git('ls-tree', '--name-only', branch));
    expect(code, branch).toEqual(expect.arrayContaining(ticks(place.git('show', `${branch}:${board}`))));
  }
  const onDisk = titlesIn(readdirSync(place.root).join());
  expect(onDisk).toEqual(expect.arrayContaining(ticks(place.read(board))));
  expect(place.git('log', '--format=%s', 'main', '--', 'red'), 'Red code landed').toBe('');
  if (!user.elsewhere) return;
  const { title } = user.elsewhere;
  expect(titlesIn(place.git('ls-tree', '--name-only', 'second')), 'The second worktree').toEqual([title]);
  expect(onDisk).not.toContain(title);
}

/** A feature lands once, and each of its turns is finished once, for each time that the user has opened it. */
function expectNothingPaidTwice(journal, reopened) {
  const replied = new Set(entriesOf(journal, 'turn_replied').map(({ step }) => step));
  const turns = entriesOf(journal, 'step_started')
    .filter(({ seq }) => replied.has(seq))
    .map(({ actor, feature, round, seq }) => `${titleAt(journal, feature, seq)} ${actor} ${round}`);
  const landings = entriesOf(journal, 'feature_landed').map(({ key, seq }) => `${titleAt(journal, key, seq)} landed`);
  const all = [...turns, ...landings];
  for (const one of all) expect(countOf(all, one), one).toBeLessThanOrEqual(1 + countOf(reopened, one.split(' ')[0]));
  expect(entriesOf(journal, 'work_lost')).toEqual([]);
}

test.each(SEEDS)('the promises hold in a busy repository, with seed %i', { timeout: 300_000 }, async (seed) => {
  const numbers = fc.sample(fc.noBias(fc.nat()), { seed, numRuns: 200 });
  const pick = (items) => items[numbers.pop() % items.length];
  const { place, board, cap, story } = randomProject(pick);
  const user = new ScriptedUser(place, board, pick);
  onTestFailed(() => console.error(story.join('\n')));

  let [acts, kills, isOver, isCapped] = [0, 0, false, false];
  for (let starts = 0; !isOver; starts++) {
    expect(starts, 'The run does not come to an end').toBeLessThan(MOST_STARTS);
    let belongings = user.belongings();
    const startsBefore = timesRecorded(place, 'runner_started');
    const run = place.start('code');
    await until(place, run, () => timesRecorded(place, 'runner_started') > startsBefore);

    let isDisturbed = false;
    while (acts < ACTS) {
      const action = user.choose();
      if (ON_LANDED_WORK.includes(action)) await until(place, run, () => timesRecorded(place, 'feature_landed') > 0);
      await afterWrites(place, run, pick([0, 1, 2, 3, 5, 8, 13]));
      expect(user.belongings()).toEqual(belongings);
      acts++;
      isDisturbed = true;
      const isKilled = run.exitCode === null && pick([0, 1, 2, 3, 4, 5, 6]) === 0;
      if (isKilled) {
        run.kill('SIGKILL');
        kills++;
        // They act before the next runner has tidied up, but not in the middle of a git command that outlives this one.
        await run;
        await expect.poll(() => findMarked(`HOME=${place.home}`)).toEqual([]);
      }
      story.push(`${action}, from entry ${place.journal().length}`);
      story.push(`  ${await user.act(action)}`);
      // A merge that the switch overtook changes the files for a moment, and then takes that back.
      if (action === 'switch') await expect.poll(() => landingsUnderWay(place)).toEqual([]);
      belongings = user.belongings();
      if (isKilled || (run.exitCode !== null && run.exitCode !== 0)) break;
    }
    const { exitCode, signal, stderr } = await run;
    story.push(place.git('reflog', '--format=%h %gs', 'main'));
    story.push(stderr, `Ended with ${signal ?? exitCode}`);
    const elsewhere = await user.elsewhere?.run;
    if (elsewhere) expect(elsewhere.exitCode, elsewhere.stderr).toBe(0);
    await expect.poll(() => findMarked(`HOME=${place.home}`)).toEqual([]);
    expect(user.belongings()).toEqual(belongings);
    expect([0, 3, 'SIGKILL']).toContain(signal ?? exitCode);

    user.returnToMain();
    user.restoreConfig();
    const checkpoints = exitCode === 3 ? await answerCheckpoints(place) : [];
    const isDone = exitCode === 0 && entriesIn(board, place.read(board)).every(({ isTicked }) => isTicked);
    isCapped = cap < 100 * TURN_TOKENS && checkpoints.some(({ kind }) => kind === 'budget');
    isOver = !isDisturbed && (isDone || isCapped);
  }

  const journal = place.journal();
  expect(titlesIn(place.read(board))).toEqual(expect.arrayContaining(TITLES));
  expectNothingLost({ place, board, user }, journal, isCapped);
  const undone = expectUndosExact({ place, board, user }, journal);
  expectNothingPaidTwice(journal, [...user.reopened, ...undone]);

  // The cap is checked against the agent's own list of its turns. A kill can come before a turn's report.
  const paid =
    place
      .read('../turns')
      .match(/job-\d+/g)
      .filter((title) => !user.apart.includes(title)).length * TURN_TOKENS;
  expect(paid).toBeLessThanOrEqual(cap + (1 + 2 * kills) * TURN_TOKENS);
});
