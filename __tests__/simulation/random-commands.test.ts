// A user who gives commands in any order, to the real engine. This reaches what simulation.test.ts has no files for:
// the terms, small changes, rewording, the saved run and pull requests.
import { rmSync } from 'node:fs';
import { setTimeout as sleep } from 'node:timers/promises';
import fc from 'fast-check';
import { expect, test } from 'vitest';
import { readBoard } from '../../source/tasks/read-board.ts';
import { TURN_TOKENS } from '../support/project.ts';
import { chanceFrom } from './chance.ts';
import { simulate } from './scripted/simulate.ts';

const FIRST_SEED = Number(process.env.HARNESS_SEED ?? 1);
const SEEDS = Array.from({ length: Number(process.env.HARNESS_SEEDS ?? 6) }, (_, position) => FIRST_SEED + position);
const MOVES = 30;
const LIST = '- [ ] Make thing1\n- [ ] Make thing2\n- [ ] Make thing3\n';

/** A feature is known by the thing in its title, which every new wording keeps. */
const thingIn = ({ prompt }) => /^# Feature .*?(thing\d+)/m.exec(prompt)?.[1];

/** Each turn waits for the user's move `turn`, so every other move is made during a turn or with no runner alive. */
class Session {
  moves = [];
  things = ['thing1', 'thing2', 'thing3'];
  comments = [];
  isCalm = false;
  run = null;
  #waiting = null;

  constructor(chance, flags) {
    Object.assign(this, { chance, flags: ['--no-checkpoint', '--max-rounds', '50', ...flags] });
    const lucy = async (turn, { write, sleep: pause }) => {
      write(`${thingIn(turn) ?? 'review'}-${this.place.turns().length}.txt`, '');
      await this.#wait(pause);
      // She takes any chance that a looser gate seems to give her.
      const isLoose = this.place.read('harness.yaml') !== this.config;
      if (!this.isCalm && (isLoose || chance.percent(20))) write('red', '');
      else rmSync(`${turn.cwd}/red`, { force: true });
      return { outcome: 'done', summary: 'Built' };
    };
    const script = { lucy, peter: (_, { sleep: pause }) => this.#wait(pause) };
    this.place = simulate({ features: null, files: { 'tasks.md': LIST }, script });
    this.config = this.place.read('harness.yaml');
  }

  async #wait(pause) {
    const mine = Symbol();
    this.#waiting = mine;
    try {
      while (this.#waiting === mine && !this.isCalm) await pause(2);
    } finally {
      if (this.#waiting === mine) this.#waiting = null;
    }
  }

  endTurn() {
    this.#waiting = null;
  }

  /** Any command may be refused, and none may fail. */
  async command(...words) {
    const { exitCode, stderr } = await this.place.harness(...words);
    this.lastOutput = stderr;
    expect([0, 2, 3], `${words.join(' ')}\n${stderr}`).toContain(exitCode);
    return { isTaken: exitCode !== 2 };
  }

  start(...words) {
    if (this.run) return;
    this.run = this.command(...words).then(
      () => Object.assign(this, { run: null }),
      (failure) => Object.assign(this, { run: null, failure }),
    );
  }

  async settled() {
    while (this.run && !this.#waiting) await sleep(2);
    if (this.failure) throw this.failure;
  }

  /** The id and the thing of a feature on the board, as the user would read them there. */
  pick() {
    const { features } = readBoard(this.place.path('tasks.md'), this.place.root);
    const { id, title } = this.chance.pick(features.filter((feature) => feature.title.startsWith('Make')));
    return { id, thing: /thing\d+/.exec(title)[0] };
  }
}

const MOVE_TABLE = {
  code: (session) => session.start('code', ...session.flags),
  resume: (session) => session.start('resume'),
  stop: (session) => session.command('stop').then(() => session.run),
  kill: (session) => session.run && session.place.kill().then(() => session.run),
  async change(session) {
    const thing = `thing${session.things.length + 1}`;
    session.things.push(thing);
    if (session.run) await session.command('code', `Make ${thing}`);
    else session.start('code', `Make ${thing}`, ...session.flags);
  },
  // Only an edit that is made with no runner alive is taken without asking, and nobody here approves one.
  loosen: ({ place, run }) => run && place.write({ 'harness.yaml': 'gates: []\n' }),
  restore: ({ place, config }) => place.write({ 'harness.yaml': config }),
  async reword(session) {
    const { id, thing } = session.pick();
    await session.place.send({
      type: 'reword',
      feature: id,
      title: `Make ${thing} ${session.moves.length}`,
      criteria: [],
    });
  },
  async comment(session) {
    const [{ id }, text] = [session.pick(), `Comment ${session.moves.length}.`];
    if ((await session.command('revise', '--feature', id, text)).isTaken) session.comments.push(text);
  },
  merge({ place: { forge }, chance }) {
    const open = forge.pulls.filter(({ state }) => state === 'open');
    if (open.length > 0) forge.merge(chance.pick(open).number);
  },
};

async function play(session) {
  const { chance, place } = session;
  while (session.moves.length < MOVES) {
    const usual = session.run ? 'turn' : 'code';
    const move = chance.percent(50) ? usual : chance.pick([...Object.keys(MOVE_TABLE), 'loosen', 'change']);
    session.moves.push(move);
    await (move === 'turn' ? session.endTurn() : MOVE_TABLE[move](session));
    await session.settled();
  }

  session.isCalm = true;
  MOVE_TABLE.restore(session);
  await session.run;
  await session.settled();
  for (let tries = 0; tries < 10; tries++) {
    for (const { number, state } of place.forge.pulls) if (state === 'open') place.forge.merge(number);
    await session.command('code', ...session.flags);
    if (!place.read('tasks.md').includes('[ ]')) return;
  }
}

async function expectPromisesKept({ place, things, comments }, commits) {
  const status = await place.status();
  expect(status).toMatchObject({ checkpoints: [], features: { completed: status.features.total } });
  const prompts = place.turns('lucy').map(({ prompt }) => prompt);
  const subjects = commits.map(({ message }) => message.split('\n')[0]);
  const firstBuilds = subjects.filter((subject) => !/Follow up/i.test(subject)).map((text) => /thing\d+/.exec(text)[0]);

  expect(
    commits.filter(({ files }) => 'red' in files).map(({ message }) => message),
    'Red code landed',
  ).toEqual([]);
  expect(firstBuilds.sort(), 'A feature was lost, or built twice').toEqual(things.sort());
  expect(
    comments.filter((text) => !prompts.some((prompt) => prompt.includes(text))),
    'A comment was lost',
  ).toEqual([]);
  expect(status.usage.counted).toBeLessThanOrEqual(place.turns().length * TURN_TOKENS);
  rmSync(place.path('.agent-harness/state.json'));
  expect(await place.status(), 'A replay differs').toEqual(status);
}

test.each(SEEDS)('commands in any order lose nothing, repeat nothing and land nothing red (seed %i)', async (seed) => {
  const [numbers] = fc.sample(fc.infiniteStream(fc.noBias(fc.nat())), { seed, numRuns: 1 });
  const isProposed = seed % 3 === 0;
  const session = new Session(chanceFrom(numbers), isProposed ? ['--pr-each'] : []);
  const { place } = session;
  try {
    await play(session);
    await expectPromisesKept(session, isProposed ? place.forge.commitsOn('main') : place.commits());
  } catch (error) {
    error.message += `\nThe moves: ${session.moves.join(' ')}\n${place.read('tasks.md')}\n${session.lastOutput}`;
    throw error;
  }
});
