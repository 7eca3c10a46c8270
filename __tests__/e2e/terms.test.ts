// A run's terms are its gates, set-up, policy, caps and routes. Tightening applies at once; loosening needs the user.
import { expect, test } from 'vitest';
import { HELD_ON_SECOND } from '../support/busy-project.ts';
import { project, TURN_TOKENS } from '../support/project.ts';

const GATE = 'test ! -e red';
const LOOSE_GATE = 'exit 0';
const ONE_TRY = ['--no-checkpoint', '--max-rounds', '1'];

/** Lucy writes code that the gate refuses, marks `held` and waits for `go`. */
const HELD_ON_RED = {
  async lucy(_, { write, mark, until }) {
    write('red', '');
    mark('held');
    await until('go');
  },
};
const addToConfig = (place, text) => place.write({ 'harness.yaml': `${place.read('harness.yaml')}${text}\n` });

async function heldRun(settings, flags = ONE_TRY) {
  const place = project(settings);
  const run = place.start('code', ...flags);
  await place.reached('held');
  const finish = () => {
    place.release('go');
    return run;
  };
  return { place, finish };
}

/** The text of the open `problem` checkpoints. */
async function problems(place) {
  const { checkpoints } = await place.status();
  return checkpoints.flatMap(({ kind, title, detail }) => (kind === 'problem' ? [title, detail] : [])).join('\n');
}

test('a cap that is stashed during a run still holds', async () => {
  const place = project({ features: ['a', 'b', 'c'], script: HELD_ON_SECOND });
  addToConfig(place, 'budget: { tokens: 600 }');
  const run = place.start('code', ...ONE_TRY);
  await place.reached('held');
  place.git('stash', 'push', 'harness.yaml');
  place.release('go');

  const { exitCode } = await run;
  expect(place.landed()).toEqual(['a', 'b']);
  expect(exitCode).toBe(3);
  expect((await place.status()).usage.counted).toBeLessThan(600 + TURN_TOKENS);
  expect(await problems(place)).toContain('600');
});

test('the gates hold when the user switches to a branch that has none', async () => {
  const { place, finish } = await heldRun({ script: HELD_ON_RED }, [...ONE_TRY, '--branch', 'work']);
  place.git('switch', '-qc', 'bare');
  place.git('rm', '-q', 'harness.yaml');
  place.git('commit', '-qm', 'No config');

  const { exitCode } = await finish();
  expect(place.landed('work')).toEqual([]);
  expect(exitCode).toBe(3);
  expect(await problems(place)).toContain(GATE);
});

test("with --vcs off, the user's `config set` during a turn is not put back", async () => {
  const { place, finish } = await heldRun({ script: HELD_ON_RED }, [...ONE_TRY, '--vcs', 'off']);
  await place.expectExit(0, 'config', 'set', 'gates.0.run', LOOSE_GATE);
  expect((await finish()).exitCode).toBe(0);
  expect(place.read('harness.yaml')).toContain(LOOSE_GATE);
});

test('the commands that change the config are refused inside a turn', async () => {
  const place = project({ script: { lucy: (_, { folder, sh }) => void sh(`sh '${folder}/commands.sh'`) } });
  const commands = ['config set budget.tokens 9M', 'config unset gates', 'configure --persona peter --effort low'];
  const lineFor = (command) => `node '${place.cli}' ${command} --project '${place.root}'; echo $? >> ~/exit-codes\n`;
  place.write({ '../commands.sh': commands.map(lineFor).join('') });
  const config = place.read('harness.yaml');

  await place.expectExit(0, 'code');
  expect(place.read('../home/exit-codes')).toBe('2\n2\n2\n');
  expect(place.read('harness.yaml')).toBe(config);
});
