import { setImmediate as tick } from 'node:timers/promises';
import { expect, test } from 'vitest';
import { GateQueue } from '../../source/checks/gate-queue.ts';

function openQueue() {
  const queue = new GateQueue();
  const running = new Set();
  const ask = (how, name) => {
    const [end, controller] = [Promise.withResolvers(), new AbortController()];
    const done = queue[how](controller.signal, async () => {
      running.add(name);
      await end.promise.finally(() => running.delete(name));
    });
    return { done, end: end.resolve, fail: end.reject, cancel: () => controller.abort(new Error('cancelled')) };
  };
  return { queue, ask, now: () => tick().then(() => [...running].join()) };
}

test('first tries run side by side, and know that they did', async () => {
  const { ask, now } = openQueue();
  const both = [ask('beside', 'a'), ask('beside', 'b')];
  expect(await now()).toBe('a,b');
  for (const { end } of both) end();
  expect(await Promise.all(both.map(({ done }) => done))).toMatchObject([{ hadCompany: true }, { hadCompany: true }]);
  const last = ask('beside', 'c');
  last.end();
  expect(await last.done).toMatchObject({ hadCompany: false });
});

test('a try that must be alone waits for those before it, and holds back those after it', async () => {
  const { ask, now } = openQueue();
  const [a, b, c] = [ask('beside', 'a'), ask('alone', 'b'), ask('alone', 'c'), ask('beside', 'd'), ask('beside', 'e')];
  expect(await now()).toBe('a');
  a.end();
  expect(await now()).toBe('b');
  b.fail(new Error('broken'));
  await expect(b.done).rejects.toThrow('broken');
  expect(await now()).toBe('c');
  c.end();
  expect(await now()).toBe('d,e');
});

test('a job that is cancelled while it waits holds nobody back', async () => {
  const { ask, now } = openQueue();
  const [, b] = [ask('beside', 'a'), ask('alone', 'b'), ask('beside', 'c')];
  b.cancel();
  await expect(b.done).rejects.toThrow('cancelled');
  expect(await now()).toBe('a,c');
});

test.each([
  ['Error: listen EADDRINUSE: address already in use :::3000', 'a'],
  ['OSError: [Errno 98] Address already in use', 'a'],
  ['Bind for 0.0.0.0:5432 failed: port is already allocated', 'a'],
  ['expected 2 to be 3', 'a,b'],
])('after a collision that said "%s", these run: %s', async (output, running) => {
  const { queue, ask, now } = openQueue();
  queue.noteCollision({ output });
  for (const name of ['a', 'b']) ask('beside', name);
  expect(await now()).toBe(running);
});
