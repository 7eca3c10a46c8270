import { existsSync } from 'node:fs';
import { expect, test } from 'vitest';
import { isAlive } from '../support/processes.ts';
import { project, TURN_TOKENS } from '../support/project.ts';

const heldOnA = async ({ feature, read_only }, { mark, until }) => {
  if (read_only) return { outcome: 'done', summary: 'Not yet.' };
  if (feature !== 'a') return;
  mark('in-a');
  await until('go');
};

test('a comment on a landed feature is a follow-up, which a waiting run takes up, or else resume', async () => {
  const place = project();
  await place.expectExit(0, 'run', '--detach');
  await place.checkpoint('phase');
  expect((await place.expectExit(0, 'revise', '--feature', 'a', '--at', 'a.txt:1', 'Louder')).stderr).toContain(
    'live run',
  );
  await expect.poll(() => place.landed()).toHaveLength(2);
  expect(place.turns('lucy')[1].prompt).toContain('a.txt:1: Louder');
  await place.checkpoint('phase');
  await place.expectExit(0, 'skip');
  await place.stopped();

  expect((await place.expectExit(0, 'revise', '--feature', 'a', 'Quieter')).stderr).toContain('`harness resume`');
  await place.expectExit(0, 'resume', '--no-checkpoint');
  expect(place.landed()).toHaveLength(3);
});

test("ask answers from the feature's own code, is counted, and changes nothing else", async () => {
  const lucy = ({ read_only }, { read, write }) => {
    if (!read_only) return;
    write('scribble.txt', '');
    return { outcome: 'done', summary: `It says ${read('a.txt')}` };
  };
  const place = project({ config: { checkpoints: 'feature' }, script: { lucy } });
  await place.expectExit(3, 'code');
  const [status, receipt] = [await place.status(), await place.receipt('a')];
  expect((await place.expectExit(0, 'ask', 'a', 'What does it say?')).stdout).toBe('It says round 1');
  const turn = place.turns().at(-1);
  expect(turn).toMatchObject({ persona: 'lucy', feature: 'a', read_only: true });
  for (const text of ['What does it say?', 'a works', 'Built a', '+round 1']) expect(turn.prompt).toContain(text);
  expect(existsSync(turn.cwd)).toBe(false);
  expect(await place.receipt('a')).toEqual(receipt);
  expect(await place.status()).toMatchObject({
    checkpoint: status.checkpoint,
    usage: { counted: status.usage.counted + TURN_TOKENS },
  });
});

test("ask works beside a turn under way, and stops at the run's cap", async () => {
  const place = project({ script: { lucy: heldOnA } });
  const run = place.start('code', '--budget', '1000');
  await place.reached('in-a');
  expect((await place.expectExit(0, 'ask', 'a', 'Done?')).stdout).toBe('Not yet.');
  expect(isAlive(place.turns()[0].pid)).toBe(true);

  place.setScript({
    async lucy(_turn, { emit, until }) {
      emit({ type: 'usage', input: 900, cache_write: 0, cache_read: 0, output: 0 });
      await until('never');
    },
  });
  expect((await place.expectExit(3, 'ask', 'a', 'And now?')).stderr).toContain('stopped at the cap');
  expect((await run).exitCode).toBe(3);
  await place.expectExit(3, 'ask', 'a', 'Please?');
  expect(place.turns()).toHaveLength(3);
});
