// The five promises, on real git, while a user and a careless agent act at random.
import { existsSync, statSync } from 'node:fs';
import { setTimeout as sleep } from 'node:timers/promises';
import fc from 'fast-check';
import { expect, onTestFailed, test } from 'vitest';
import { findMarked } from '../../../source/processes/marked.ts';
import { boardOf, project, TURN_TOKENS } from '../../support/project.ts';
import { ScriptedUser } from '../../support/scripted-user.ts';

const FIRST_SEED = Number(process.env.HARNESS_SEED ?? 1);
const SEEDS = Array.from({ length: Number(process.env.HARNESS_SEEDS ?? 6) }, (_, index) => FIRST_SEED + index);
const ACTS = 7;
const MOST_STARTS = 12;

const BOARDS = {
  'tasks.md': '- [ ] T1 [P] One\n- [ ] T2 [P] Two\n- [ ] T3 Three\n',
  'features.json': boardOf(['T1', 'T2', { id: 'T3', dependencies: ['T1'] }]),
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

const script = {
  lucy({ feature, round }, { folder, read, sh, write }) {
    write(`${feature}.txt`, 'done\n');
    const commands = JSON.parse(read(`${folder}/careless.json`));
    sh(round === 1 ? `(${commands[feature] ?? 'touch red'}) >/dev/null 2>&1 || true` : 'rm -f red');
  },
};

function randomProject(pick) {
  const board = pick(Object.keys(BOARDS));
  const files = { [board]: BOARDS[board], 'mine.js': '// 0\n' };
  const place = project({ features: null, script, files, config: { parallel: pick([1, 2]) } });
  const cap = pick([4, 100, 100]) * TURN_TOKENS;
  place.write({
    'harness.yaml': `${place.read('harness.yaml')}budget: { tokens: ${cap} }\n`,
    '../careless.json': { T1: pick(CARELESS), T2: pick(CARELESS), T3: pick(CARELESS) },
  });
  return { place, board, cap };
}

function ticksIn(board, text) {
  if (board === 'tasks.md') return [...text.matchAll(/^- \[x\] (\w+)/gm)].map(([, id]) => id);
  return JSON.parse(text).sprints[0].features.flatMap(({ id, status }) => (status === 'completed' ? id : []));
}

/** Waits are counted in writes to the journal, so that they spread over the run on a machine of any speed. */
async function afterWrites(place, run, count) {
  const size = () => statSync(place.path('.agent-harness/journal.jsonl'), { throwIfNoEntry: false })?.size;
  for (let [left, last] = [count, size()]; left > 0 && run.exitCode === null; await sleep(5))
    if (last !== size()) [left, last] = [left - 1, size()];
}

/** Says no to looser terms and to more money, and has everything else tried again. */
async function answerCheckpoints(place) {
  const { checkpoints } = await place.status();
  for (const { id, kind, title } of checkpoints) {
    const isAboutTerms = title.includes('terms');
    if (kind !== 'budget') await place.harness(isAboutTerms ? 'skip' : 'approve', '--id', id);
  }
  return checkpoints;
}

test.each(SEEDS)('the promises hold in a busy repository, with seed %i', { timeout: 300_000 }, async (seed) => {
  const numbers = fc.sample(fc.noBias(fc.nat()), { seed, numRuns: 200 });
  const pick = (items) => items[numbers.pop() % items.length];
  const { place, board, cap } = randomProject(pick);
  const user = new ScriptedUser(place, board, pick);
  const story = [board, place.read('../careless.json')];
  onTestFailed(() => console.error(story.join('\n')));

  let [acts, kills, isOver] = [0, 0, false];
  for (let starts = 0; !isOver; starts++) {
    expect(starts, 'The run does not come to an end').toBeLessThan(MOST_STARTS);
    user.returnToMain();
    user.restoreConfig();
    let belongings = user.belongings();
    const startsBefore = place.journal().filter(({ type }) => type === 'runner_started').length;
    const run = place.start('code');
    const hasStarted = () => place.journal().filter(({ type }) => type === 'runner_started').length > startsBefore;
    while (run.exitCode === null && !hasStarted()) await sleep(20);

    const isDisturbed = acts < ACTS;
    while (acts < ACTS) {
      await afterWrites(place, run, pick([0, 1, 2, 3, 5, 8]));
      expect(user.belongings()).toEqual(belongings);
      acts++;
      if (run.exitCode !== null) break;
      if (pick([0, 1, 2, 3, 4, 5, 6]) === 0) {
        run.kill('SIGKILL');
        kills++;
        break;
      }
      story.push(`${user.act()}, at entry ${place.journal().length}`);
      belongings = user.belongings();
    }
    const { exitCode, signal, stderr } = await run;
    story.push(stderr, `Ended with ${signal ?? exitCode}`);
    await expect.poll(() => findMarked(`HOME=${place.home}`)).toEqual([]);
    expect(user.belongings()).toEqual(belongings);
    expect([0, 3, 'SIGKILL']).toContain(signal ?? exitCode);

    user.returnToMain();
    user.restoreConfig();
    const checkpoints = exitCode === 3 ? await answerCheckpoints(place) : [];
    isOver = !isDisturbed && (exitCode === 0 || checkpoints.some(({ kind }) => kind === 'budget'));
  }

  for (const branch of ['main', 'older']) {
    const files = place.git('ls-tree', '--name-only', branch).split('\n');
    for (const id of ticksIn(board, place.git('show', `${branch}:${board}`))) expect(files).toContain(`${id}.txt`);
  }
  const ticked = ticksIn(board, place.read(board));
  for (const id of ticked) expect(existsSync(place.path(`${id}.txt`)), `${id} has its code`).toBe(true);
  expect(place.git('log', '--format=%s', 'main', '--', 'red'), 'Red code landed').toBe('');

  // The journal's spend is checked against the agent's own list of its turns. A kill can come before a turn's report.
  const journal = place.journal();
  const paid = place.turns().length * TURN_TOKENS;
  if (cap < 100 * TURN_TOKENS) expect(paid).toBeLessThanOrEqual(cap + (1 + 2 * kills) * TURN_TOKENS);
  else expect(ticked).toEqual(expect.arrayContaining(['T1', 'T2', 'T3']));

  const replied = new Set(journal.filter(({ type }) => type === 'turn_replied').map(({ step }) => step));
  const finished = journal
    .filter(({ type, seq }) => type === 'step_started' && replied.has(seq))
    .map(({ actor, feature, round }) => ({ id: feature.split('/').at(-1), turn: `${actor} ${feature} ${round}` }));
  for (const { id, turn } of finished) {
    const times = finished.filter((other) => other.turn === turn).length;
    expect(times, turn).toBeLessThanOrEqual(1 + user.reverted.filter((other) => other === id).length);
  }
});
