import { expect, test } from 'vitest';
import { simulate } from '../scripted/simulate.ts';

const TEXT = 'Say Total, not Sum';
const heldOnA = async ({ feature }, { mark, until }) => {
  if (feature !== 'a') return;
  mark('in-a');
  await until('go');
};

test('a live run takes the change up next, even one that is limited to another feature', async () => {
  const place = simulate({ features: ['a', 'b'], script: { lucy: heldOnA } });
  const run = place.start('code', '--feature', 'a');
  await place.reached('in-a');
  expect((await place.expectExit(0, 'code', TEXT)).stderr).toContain('The live run takes it up');
  place.release('go');
  expect((await run).exitCode).toBe(0);
  expect(place.features().map(({ status }) => status)).toEqual(['completed', 'pending', 'completed']);
});

test('a saved run stands aside, through a kill, and comes back with its checkpoint and its spend', async () => {
  const place = simulate({ features: ['a'] });
  await place.expectExit(3, 'run');
  const before = await place.status();
  expect(before.checkpoint.kind).toBe('phase');

  place.setScript({
    async peter(_turn, { mark, until }) {
      mark('reviewing');
      await until('go');
    },
  });
  const change = place.start('code', TEXT);
  await place.reached('reviewing');
  await place.kill();
  expect((await change).stderr).toContain('The saved run stands aside');
  place.release('go');
  await place.expectExit(0, 'resume');
  expect(place.features().map(({ status }) => status)).toEqual(['completed', 'completed']);
  expect(place.turns('lucy')).toHaveLength(2);
  expect(await place.status()).toMatchObject({ checkpoint: before.checkpoint, usage: before.usage });

  await place.expectExit(0, 'approve');
  await place.expectExit(0, 'resume');
  expect(place.turns('amy')).toHaveLength(1);
});

test('a change that is blocked exits 3 and says how to go on, though other features are open', async () => {
  const place = simulate({ script: { lucy: () => ({ outcome: 'blocked', summary: 'No such word' }) } });
  expect((await place.expectExit(3, 'code', TEXT)).stderr).toContain('Next: harness retry s1-feat-001');
});

test('a message for one turn waits for the saved run, and a small change does not spend it', async () => {
  const place = simulate({ script: { lucy: () => ({ outcome: 'question', summary: 'Which?' }) } });
  await place.expectExit(3, 'code');
  await place.expectExit(0, 'say', '--once', 'ONCE');
  place.setScript({});
  await place.harness('code', TEXT);
  await place.expectExit(0, 'resume', '--no-checkpoint');
  const told = place.turns().filter(({ prompt }) => prompt.includes('ONCE'));
  expect(told).toMatchObject([{ persona: 'lucy', feature: 'a' }]);
});

test.each([
  ['Label the total', 'feat: Label the total'],
  [null, 'feat: Say Total in the footer'],
])('a long request is committed under a subject, if Lucy gives %j', async (commit_subject, subject) => {
  const place = simulate({
    features: [],
    script: { lucy: ({ feature }, { write }) => write('a.txt', feature) ?? { outcome: 'done', commit_subject } },
  });
  await place.expectExit(
    0,
    'code',
    'Say Total in the footer, since people take Sum for the amount before any tax is added',
  );
  expect(place.commits()[0].message.split('\n')[0]).toBe(subject);
});

test('what a change leaves to look at stays in status when a plan starts', async () => {
  const findings = [{ severity: 'minor', title: 'A typo in the footer' }];
  const place = simulate({
    features: [],
    script: { peter: () => ({ findings, criteria: [{ index: 1, met: true, evidence: 'a.txt' }] }) },
  });
  await place.expectExit(0, 'code', TEXT);
  const { attention } = await place.status();
  expect(JSON.stringify(attention)).toContain('A typo in the footer');
  await place.expectExit(3, 'plan', 'Export');
  expect((await place.status()).attention).toEqual(attention);
  expect((await place.harness('status')).stdout).toMatch(/From earlier runs.*\n.*A typo in the footer/);
});

test('the notice at the end of a change tells of the change, and not of the saved run that comes back', async () => {
  const place = simulate({ features: ['a'], config: { notify: { command: 'cat >> "$HOME/heard"' } } });
  const lastNotice = () => JSON.parse(place.read('../home/heard').trim().split('\n').at(-1));
  await place.expectExit(3, 'run');
  await place.expectExit(0, 'code', TEXT);
  expect(lastNotice()).toMatchObject({ type: 'finished', reason: 'converged' });
  expect(lastNotice().message).toMatch(/^The run has finished\n2 of 2 features completed, [^\n]+$/);
});
