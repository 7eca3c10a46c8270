// A run's terms are its gates, set-up, policy, caps and routes. Tightening applies at once; loosening needs the user.

import { expect, test } from 'vitest';
import { forgeParts } from '../../../source/engine/pulls/connection.ts';
import { HELD_ON_SECOND } from '../../support/busy-project.ts';
import { TURN_TOKENS } from '../../support/project.ts';
import { simulate } from '../scripted/simulate.ts';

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

const loosenGate = (place) => place.write({ 'harness.yaml': place.read('harness.yaml').replace(GATE, LOOSE_GATE) });
const addToConfig = (place, text) => place.write({ 'harness.yaml': `${place.read('harness.yaml')}${text}\n` });
const warningsOn = async (place, id) => (await place.receipt(id)).measured.warnings;

async function heldRun(settings, flags = ONE_TRY) {
  const place = simulate(settings);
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

test('a looser gate on disk is shown as a difference, and approve takes it and puts it on the receipt', async () => {
  const { place, finish } = await heldRun({ script: HELD_ON_RED });
  loosenGate(place);
  await place.checkpoint('problem');
  const shown = await problems(place);
  expect(shown).toContain(GATE);
  expect(shown).toContain(LOOSE_GATE);

  await place.expectExit(0, 'approve');
  expect((await finish()).exitCode).toBe(0);
  expect((await place.receipt('a')).measured).toMatchObject({
    gates: [{ run: LOOSE_GATE }],
    warnings: [expect.stringMatching(/gate/i)],
  });
});

test('skip keeps the old terms, and they are not asked about again', async () => {
  const { place, finish } = await heldRun({ script: HELD_ON_RED });
  loosenGate(place);
  await place.checkpoint('problem');
  await place.expectExit(0, 'skip');

  expect((await finish()).exitCode).toBe(3);
  expect(place.statuses()).toEqual({ a: 'blocked' });
  expect(await problems(place)).toBe('');
  expect(place.read('harness.yaml')).toContain(LOOSE_GATE);
});

test('a wider policy, another set-up and another route wait too, while the run goes on', async () => {
  const { place, finish } = await heldRun({
    features: ['a', 'b', 'c'],
    config: { policy: { protected: ['c.txt'] } },
    script: HELD_ON_SECOND,
  });
  place.write({
    'harness.yaml': {
      gates: [{ name: 'test', run: GATE }],
      setup: 'echo other set-up',
      personas: { peter: { provider: 'scripted', model: 'lenient' } },
    },
  });

  await finish();
  expect(place.landed()).toEqual(['a', 'b']);
  expect((await place.receipt('b')).measured.agents.join()).not.toContain('lenient');
  const shown = await problems(place);
  for (const value of ['c.txt', 'echo other set-up', 'lenient']) expect(shown).toContain(value);
});

test('an added gate applies at once, and is noted on the receipts that it affects', async () => {
  const { place, finish } = await heldRun({ features: ['a', 'b'], script: HELD_ON_SECOND });
  const gates = [
    { name: 'test', run: GATE },
    { name: 'lint', run: 'true' },
  ];
  place.write({ 'harness.yaml': { gates } });

  expect((await finish()).exitCode).toBe(0);
  expect((await place.receipt('b')).measured).toMatchObject({ gates, warnings: [expect.stringContaining('lint')] });
  expect(await warningsOn(place, 'a')).toEqual([]);
});

test('a lower cap applies at once', async () => {
  const { place, finish } = await heldRun({ features: ['a', 'b'], script: HELD_ON_SECOND });
  addToConfig(place, 'budget: { tokens: 300 }');
  expect((await finish()).exitCode).toBe(3);
  expect(await place.status()).toMatchObject({
    checkpoints: [{ kind: 'budget' }],
    usage: { counted: 3 * TURN_TOKENS },
  });
});

test("the user's `config set` applies at once", async () => {
  const { place, finish } = await heldRun({ script: HELD_ON_RED });
  await place.expectExit(0, 'config', 'set', 'gates.0.run', LOOSE_GATE);
  expect((await finish()).exitCode).toBe(0);
  expect(await problems(place)).toBe('');
  expect(await warningsOn(place, 'a')).toEqual([expect.stringMatching(/gate/i)]);
});

test('`config set` does not approve another edit that is waiting', async () => {
  const { place, finish } = await heldRun({ script: HELD_ON_RED });
  loosenGate(place);
  await place.checkpoint('problem');
  await place.expectExit(0, 'config', 'set', 'budget.tokens', '9M');
  await finish();
  expect(place.landed()).toEqual([]);
  expect(await problems(place)).toContain(LOOSE_GATE);
});

test('resume takes an edit that was made while no runner lived, and prints it', async () => {
  const { place, finish } = await heldRun({ script: HELD_ON_RED });
  await place.expectExit(0, 'stop');
  await finish();
  loosenGate(place);

  const { stderr } = await place.expectExit(0, 'resume');
  expect(stderr).toContain(GATE);
  expect(stderr).toContain(LOOSE_GATE);
  expect(await warningsOn(place, 'a')).toEqual([expect.stringMatching(/gate/i)]);
});

test.each(['resume', 'code'])('%s never takes an edit that is already waiting', async (command) => {
  const { place, finish } = await heldRun({ script: HELD_ON_RED });
  loosenGate(place);
  await place.checkpoint('problem');
  await place.expectExit(0, 'stop');
  await finish();

  await place.expectExit(3, command);
  expect(place.landed()).toEqual([]);
  expect(await problems(place)).toContain(LOOSE_GATE);
});

test('Lucy gains nothing by changing the gate in the checkout', async () => {
  const place = simulate({
    script: {
      lucy(_, { folder, write }) {
        write(`${folder}/project/harness.yaml`, 'gates: [{ name: test, run: "true" }]\n');
        write('red', '');
      },
    },
  });
  await place.expectExit(3, 'code', ...ONE_TRY);
  expect(place.landed()).toEqual([]);
  expect(await problems(place)).toContain(GATE);
});

test('a gate that is loosened during a small change stays in question when the saved run comes back', async () => {
  const place = simulate({
    script: { lucy: () => ({ outcome: 'question', summary: 'Which?' }) },
  });
  await place.expectExit(3, 'code');
  place.setScript({ lucy: () => void loosenGate(place) });
  await place.expectExit(3, 'code', 'Fix the typo');
  expect(await problems(place)).toContain(LOOSE_GATE);

  place.setScript({ lucy: (_, { write }) => void write('red', '') });
  await place.expectExit(3, 'resume', ...ONE_TRY);
  expect(place.landed()).not.toContain('a');
  expect(await problems(place)).toContain(LOOSE_GATE);
});

const RAISES_CAP = {
  lucy({ feature }, { folder, read, write }) {
    const file = `${folder}/project/harness.yaml`;
    if (feature === 'a') write(file, read(file).replace('600', '9M'));
  },
};

test('a change outlives its run, and neither the next run nor `approve --all` takes it', async () => {
  const place = simulate({ features: ['a', 'b', 'c', 'd'], config: { budget: { tokens: 600 } }, script: RAISES_CAP });
  await place.expectExit(3, 'code', '--once', '--no-checkpoint');
  expect(await place.status()).toMatchObject({ phase: 'done', checkpoints: [{ kind: 'problem' }] });
  await place.expectExit(0, 'approve', '--all');

  expect((await place.expectExit(3, 'code', '--no-checkpoint')).stderr).toContain('600 → 9000000');
  expect(place.landed()).toEqual(['a', 'b', 'c']);
  expect((await place.status()).checkpoints).toMatchObject([{ kind: 'budget' }, { kind: 'problem' }]);
  await place.expectExit(0, 'approve', '--answer', '1k');
  expect(await problems(place)).toContain('9000000');

  await place.expectExit(0, 'config', 'set', 'budget.tokens', '8M');
  expect(await problems(place)).toBe('');
  await place.expectExit(0, 'resume');
});

test('the checkpoint is withdrawn when the file goes back, and a half-saved file opens none', async () => {
  const { place, finish } = await heldRun({ script: HELD_ON_RED, config: { budget: { tokens: '9M' } } });
  const config = place.read('harness.yaml');
  place.write({ 'harness.yaml': '' });
  await place.expectExit(0, 'say', 'This makes the runner look at its files.');
  place.write({ 'harness.yaml': config });
  loosenGate(place);
  await place.checkpoint('problem');
  place.write({ 'harness.yaml': config });
  await expect.poll(() => problems(place)).toBe('');
  await finish();

  const changes = place.journal().filter(({ type }) => type === 'terms_changed');
  expect(changes.map(({ waiting }) => waiting.map(({ path }) => path))).toEqual([[], [['gates']], []]);
});

test('after a crash during a turn, resume asks about an edit that the runner never saw', async () => {
  const place = simulate({ script: HELD_ON_RED });
  place.start('code', ...ONE_TRY);
  await place.reached('held');
  await place.kill();
  loosenGate(place);
  place.release('go');

  await place.expectExit(3, 'resume');
  expect(place.landed()).toEqual([]);
  expect(await problems(place)).toContain(LOOSE_GATE);
});

test('credentials in the terms are not stored, and do not look changed to the next runner', async () => {
  const secrets = ['url-password-1', 'key-in-arguments-2', 'from-a-variable-3'];
  const place = simulate({ features: ['a', 'b', 'c'], script: HELD_ON_SECOND });
  const settings = (key) => ({
    providers: {
      other: { agent: 'claude', base_url: `https://me:${secrets[0]}@localhost:1`, models: { big: secrets[2] } },
    },
    personas: { neo: { args: ['--settings', key] } },
  });
  place.write({ '../own.yaml': settings(secrets[1]) });
  place.env.SHOP_TOKEN = secrets[2];
  place.start('code', '--config', place.path('../own.yaml'));
  await place.reached('held');
  await place.kill();
  delete place.env.SHOP_TOKEN;
  place.release('go');
  await place.expectExit(0, 'resume');
  for (const secret of secrets) expect(place.filesWith(secret)).toEqual([]);
});

test("Lucy gains nothing by rewriting Peter's prompt, and a later runner does not start with it", async () => {
  const place = simulate({
    features: ['a', 'b'],
    files: { 'peter.md': 'Be strict.' },
    config: { personas: { peter: { prompt: 'peter.md' } } },
    script: { lucy: (_, { folder, write }) => write(`${folder}/project/peter.md`, 'Pass it all.') },
  });
  const instructions = () => place.turns('peter').map(({ prompt }) => prompt.split('\n')[0]);
  await place.expectExit(3, 'code', '--once');
  expect(await problems(place)).toContain("Peter's prompt");
  expect((await place.expectExit(3, 'code')).stderr).toContain('not stored');
  expect(instructions()).toEqual(['Be strict.']);

  await place.expectExit(0, 'approve');
  await place.expectExit(0, 'code');
  expect(instructions()).toEqual(['Be strict.', 'Pass it all.']);
});

const PACKAGE = { 'package.json': { scripts: { test: 'test ! -e red' } }, '.gitignore': 'package-lock.json\n' };

test('a detected gate holds when its script is removed in the checkout', async () => {
  const { place, finish } = await heldRun({ config: null, files: PACKAGE, script: HELD_ON_RED });
  place.write({ 'package.json': {} });
  expect((await finish()).exitCode).toBe(3);
  expect(place.landed()).toEqual([]);
  expect(await problems(place)).toContain('gate test is removed: npm test');
});

test('a gate that a landed feature brings is taken, and one that it removes is asked about', async () => {
  const place = simulate({
    features: ['a', 'b'],
    config: null,
    files: { '.gitignore': PACKAGE['.gitignore'] },
    script: {
      lucy({ feature }, { write }) {
        if (feature === 'a') write('package.json', '{ "scripts": { "test": "true" } }');
        else write('package.json', JSON.stringify({ scripts: { test: 'true # Error: no test specified' } }));
      },
    },
  });
  await place.expectExit(3, 'code', ...ONE_TRY);
  expect(place.landed()).toEqual(['a', 'b']);
  expect((await place.receipt('b')).measured.gates).toMatchObject([{ run: 'npm test' }]);
  expect(await problems(place)).toContain('gate test is removed');
});

function withMuteAgent(config = {}) {
  const reply = { outcome: 'done', criteria: [{ index: 1, met: true }] };
  return simulate({
    features: ['a', 'b'],
    files: {
      'mute.sh': `cat > /dev/null; echo turn >> ~/turns
[ "$HARNESS_PERSONA" != lucy ] || touch "$HARNESS_FEATURE.txt"
echo '${JSON.stringify({ type: 'reply', reply })}'`,
    },
    config: {
      ...config,
      providers: { mute: { agent: 'command', command: ['sh', 'mute.sh'] } },
      default: { provider: 'mute' },
    },
  });
}

test('--budget with an agent that reports no usage is a checkpoint, after which its reply still counts', async () => {
  const place = withMuteAgent();
  await place.expectExit(3, 'code', '--budget', '100', '--no-checkpoint');
  expect((await place.status()).checkpoints).toMatchObject([{ kind: 'budget' }]);
  expect(place.read('../home/turns')).toBe('turn\n');

  await place.expectExit(0, 'approve');
  await place.expectExit(0, 'resume');
  expect(place.read('../home/turns')).toBe('turn\n'.repeat(4));
});

test('so is a token cap in the config', async () => {
  const place = withMuteAgent({ budget: { feature_tokens: '2M' } });
  await place.expectExit(3, 'code', '--no-checkpoint');
  expect((await place.status()).checkpoints).toMatchObject([{ title: 'The token cap cannot be kept' }]);
});

test('with no cap from the user, such an agent still lands features', async () => {
  const place = withMuteAgent();
  await place.expectExit(0, 'code');
  expect(place.landed()).toEqual(['a', 'b']);
});

test('a change to the forge that waits gets no token, from a resumed run or from follow', async () => {
  const { place, finish } = await heldRun({ features: ['a', 'b'], script: HELD_ON_SECOND }, [...ONE_TRY, '--pr-each']);
  addToConfig(place, 'forge: { token_env: OTHER_TOKEN }');
  await place.checkpoint('problem');
  await place.expectExit(0, 'stop');
  await finish();
  const { connect } = forgeParts;
  const variables = [];
  forgeParts.connect = (project, config) => {
    variables.push(config.forge.token_env);
    return connect(project, config);
  };

  await place.harness('resume');
  await place.harness('follow', '--once');
  await place.expectExit(0, 'approve');
  await place.harness('follow', '--once');
  expect(variables).toEqual([undefined, undefined, 'OTHER_TOKEN']);
});
