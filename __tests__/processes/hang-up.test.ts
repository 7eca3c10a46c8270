import { expect, test } from 'vitest';
import { project } from '../support/project.ts';
import { CLI, locate } from '../support/scratch.ts';
import { openTerminal } from '../support/terminal.ts';

const script = {
  lucy: async (_, { mark, until }) => {
    mark('in-turn');
    await until('go');
  },
};

/** Starts `harness code` on a terminal. An inner shell, which ignores the hang-up, keeps its exit code. */
function startOnTerminal(place, wrapper = []) {
  const keepCode = 'trap "" HUP; "$@"; echo $? > ../exit-code';
  const terminal = openTerminal(place, [...wrapper, process.execPath, CLI, 'code'], {
    command: ['/bin/sh', '-c', 'sh -c "$0" sh "$@"; exit', keepCode],
  });
  return {
    waitFor: terminal.waitFor,
    /** When the session's leader dies, the system sends SIGHUP to the job and takes the terminal from it. */
    async hangUp() {
      process.kill(terminal.pid, 'SIGKILL');
      await terminal.exited;
    },
    exitCode: () => expect.poll(() => place.read('../exit-code')),
  };
}

test.each([
  ['under nohup', [locate('nohup')]],
  ['on a plain terminal', []],
])('a run %s goes on after a hang-up, and exits 0', async (_, wrapper) => {
  const place = project({ script });
  const run = startOnTerminal(place, wrapper);
  await place.reached('in-turn');
  await run.hangUp();
  place.release('go');
  await run.exitCode().toMatch(/\n/);
  expect(place.read('../exit-code')).toBe('0\n');
  expect(place.calls()).toEqual(['lucy a 1', 'peter a 1']);
  expect(place.landed()).toEqual(['a']);
});

test('checkpoints before and after the terminal is lost wait for an answer from elsewhere', async () => {
  const place = project({ features: ['a', { id: 'b', dependencies: ['a'] }], config: { checkpoints: 'feature' } });
  const run = startOnTerminal(place);
  await run.waitFor('Save and exit');
  await run.hangUp();
  await place.expectExit(0, 'approve');
  await expect.poll(async () => (await place.status()).checkpoint?.feature, { interval: 500 }).toBe('b');
  await place.expectExit(0, 'approve');
  await run.exitCode().toMatch(/\n/);
  expect(place.read('../exit-code')).toBe('0\n');
  expect(place.landed()).toEqual(['a', 'b']);
});
