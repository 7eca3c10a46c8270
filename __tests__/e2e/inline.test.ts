import { expect, test } from 'vitest';
import { project } from '../support/project.ts';
import { KEY, openTerminal } from '../support/terminal.ts';

const script = {
  jeff: ({ round }) => {
    const questions = [{ question: 'Which format?', options: ['CSV', 'JSON'] }, { question: 'Which columns?' }];
    return round === 1 ? { questions } : undefined;
  },
  neo: ({ round }) => (round === 1 ? { findings: [{ severity: 'major', title: 'No errors' }] } : undefined),
  amy: ({ round }) => (round === 1 ? { failures: [{ kind: 'code', title: 'Crashes when empty' }] } : undefined),
};

const typing = (key, text) => async (terminal) => {
  terminal.press(key);
  await terminal.waitFor(/^>\s*$(?![\s\S]*\S)/m);
  terminal.press(text);
};
const pressing = (key) => (terminal) => terminal.press(key);

/** What each checkpoint shows, and how it is answered. */
const CHECKPOINTS = [
  ['Which format?', pressing('2')],
  ['Which columns?', pressing('date\r金额\r')],
  ['Approve the plan', typing('r', `Smaller, please${KEY.enter}`)],
  ['Approve the plan', pressing('a')],
  ['Test the sprint?', pressing('a')],
] as const;

/** Waits for the prompt to be shown after all that was on the terminal until now. */
async function prompted(terminal, text, since) {
  await expect.poll(() => terminal.output().slice(since)).toMatch(new RegExp(`${text}[\\s\\S]*Save and exit`));
  return terminal.output().length;
}

async function play({ leaving }) {
  const place = project({ features: [], script });
  let terminal = openTerminal(place, ['run', 'Export the ledger']);
  let seen = 0;
  for (const [text, answer] of CHECKPOINTS) {
    seen = await prompted(terminal, text, seen);
    if (leaving) {
      terminal.press('x');
      expect(await terminal.exited).toBe(3);
      terminal = openTerminal(place, ['resume']);
      seen = await prompted(terminal, text, 0);
    }
    await answer(terminal);
  }
  expect(await terminal.exited).toBe(0);
  return place;
}

test('a whole run is answered inline, and x at each checkpoint loses and repeats nothing', async () => {
  const straight = await play({ leaving: false });
  expect(straight.turns('jeff')[1].prompt).toMatch(/JSON[\s\S]*date\n金额/);
  expect(straight.turns('robin').at(-1).prompt).toContain('Smaller, please');
  expect(straight.landed()).toHaveLength(4);

  const broken = await play({ leaving: true });
  const commits = (place) => place.git('log', '--format=%s', '--name-only', '--grep=^Feature:');
  expect(broken.calls()).toEqual(straight.calls());
  expect(commits(broken)).toBe(commits(straight));
});

test('e opens the plan in $EDITOR, and the edited plan comes back', async () => {
  const place = project({ features: [], script: { jeff: () => ({ proposal: 'So.', assumptions: ['In euros'] }) } });
  const terminal = openTerminal(place, ['plan', 'Export'], { env: { EDITOR: 'sed -i.old s/The/My/' } });
  await terminal.waitFor('Save and exit');
  terminal.press('e');
  await terminal.waitFor('If you changed the plan');
  terminal.press('a');
  await terminal.waitFor(/In euros[\s\S]*Robin has redrawn the sprint[\s\S]*Save and exit/);
  terminal.press('a');
  expect(await terminal.exited).toBe(0);
  expect(place.read('.agent-harness/plan/final_plan.md')).toMatch(/^My plan\.\n.*Gamma works/s);
});

test('a checkpoint that is answered from another shell lets the run go on', async () => {
  const place = project({ config: { checkpoints: 'feature' } });
  const terminal = openTerminal(place, ['code']);
  await terminal.waitFor('Save and exit');
  await place.expectExit(0, 'approve');
  expect(await terminal.exited).toBe(0);
  expect(place.landed()).toEqual(['a']);
});

test('Ctrl-C at a checkpoint saves and exits 130', async () => {
  const place = project({ config: { checkpoints: 'feature' } });
  const terminal = openTerminal(place, ['code']);
  await terminal.waitFor('Save and exit');
  terminal.press(KEY.ctrlC);
  expect(await terminal.exited).toBe(130);
  expect((await place.status()).checkpoint.kind).toBe('feature');
});

test.each([true, false])('with notify.bell %s, a checkpoint rings accordingly', async (bell) => {
  const terminal = openTerminal(project({ config: { checkpoints: 'feature', notify: { bell } } }), ['code']);
  await terminal.waitFor(/Land a[\s\S]*Save and exit/i);
  expect(terminal.output().includes('\x07')).toBe(bell);
});
