import { expect, test } from 'vitest';
import { project } from '../../support/project.ts';
import { scratch } from '../../support/scratch.ts';
import { KEY, openTerminal } from '../../support/terminal.ts';
import { openTui, withKeys } from './support.ts';

const script = {
  jeff: ({ round }) => {
    const questions = [{ question: 'Which format?', options: ['CSV', 'JSON'] }, { question: 'Which columns?' }];
    return round === 1 ? { questions } : undefined;
  },
  robin: ({ round }, { sprint }) => ({ plan: `Draft ${round}.`, sprint: sprint('Alpha', 'Beta', 'Gamma') }),
  neo: ({ round }) => (round === 1 ? { findings: [{ severity: 'major', title: 'No errors' }] } : undefined),
  amy: ({ round }) => (round === 1 ? { failures: [{ kind: 'code', title: 'Crashes when empty' }] } : undefined),
};

/** What each checkpoint shows, and how it is answered. */
const CHECKPOINTS = [
  [/Jeff asks.*\n│ Which format/, (tui) => tui.press('2')],
  [/Jeff asks.*\n│ Which columns/, (tui) => tui.type('date', ' and 金额')],
  [/Draft 2[\s\S]*Approve the plan/, (tui) => tui.type('r', 'Smaller, please')],
  [/Draft 3[\s\S]*Approve the plan/, (tui) => tui.press('a')],
  [/Test the sprint\?/, (tui) => tui.press('a')],
] as const;

async function play({ leaving }) {
  const place = project({ features: null, config: null, git: false, script });
  let tui = await openTui(place);
  await tui.waitFor(/What do you want to build\?[\s\S]*scripted[\s\S]*Cap: 5M/);
  await tui.hit(`Export the ledger${KEY.enter}`, 'Start a git history here?');
  tui.press('y');
  for (const [shown, answer] of CHECKPOINTS) {
    await tui.read(shown);
    if (leaving) {
      await tui.leave('x');
      tui = await openTui(place);
      await tui.read(shown);
    }
    await answer(tui);
  }
  await tui.finished();
  expect(tui.screen()).toMatch(/plan ✓ +code ✓ 4\/4 +test ✓/);
  return place;
}

test('from an empty folder to a tested sprint, and x at each checkpoint loses and repeats nothing', async () => {
  const straight = await play({ leaving: false });
  expect(straight.turns('jeff')[1].prompt).toMatch(/JSON[\s\S]*date and 金额/);
  expect(straight.turns('robin').at(-1).prompt).toContain('Smaller, please');
  expect(straight.features().at(-1)).toMatchObject({ title: 'Fix: Crashes when empty', status: 'completed' });
  expect(straight.landed()).toHaveLength(4);

  const broken = await play({ leaving: true });
  const commits = (place) => place.git('log', '--format=%s', '--name-only', '--grep=^Feature:');
  expect(broken.calls()).toEqual(straight.calls());
  expect(commits(broken)).toBe(commits(straight));
}, 600_000);

test('e edits the plan, and s keeps it as planning', async () => {
  const place = project({ features: [] });
  const tui = await openTui(place, [], { env: { EDITOR: 'sed -i.old s/The/My/' } });
  await tui.hit(`Export${KEY.enter}`, /In the draft[\s\S]*○ Alpha[\s\S]*Approve the plan/);
  await tui.hit('e', 'My plan.');
  await tui.answer('Approve the plan', 's');
  await place.stopped();
  expect(JSON.parse(place.read('features.json')).sprints.at(-1).status).toBe('planning');
  expect(place.turns('lucy')).toEqual([]);
});

test('a missing agent is explained on screen, and nothing is written', async () => {
  const place = scratch();
  const tui = await openTui(place);
  await tui.waitFor(/No agent is ready[\s\S]*claude/i);
  await tui.leave('q');
  expect(place.git('init', '-q') + place.git('status', '--short', '--ignored')).toBe('');
});

test('the demo says that it is scripted, and plays to its end', async () => {
  const tui = withKeys(openTerminal(scratch(), ['demo']));
  await tui.waitFor('scripted demo');
  await tui.answer('Who reads the balances?', 'A');
  await tui.answer('Leave the rest of the run unattended?', 'y');
  await expect.poll(tui.screen, { timeout: 900_000 }).toContain('4 features landed on main');
  await tui.waitFor('food -42.60');
  tui.press('.');
  await tui.waitFor('Or:  One account');
  tui.press('.');
  await tui.waitFor(/▸! 003 Not run: cli\.js:8/);
  await tui.type('c', 'Test the message');
  await tui.waitFor('1 feature landed on main');
  await tui.leave('q');
  expect(tui.screen()).toContain('The demo project is deleted');
}, 1_200_000);

test('a accepts Scout’s corrections, and the run is held to them', async () => {
  const place = project({
    features: null,
    config: null,
    files: { 'package.json': { scripts: { test: 'exit 1', unit: 'exit 0' } } },
    script: {
      scout: () => ({ gates: [{ name: 'test', run: 'npm run unit' }] }),
      robin: (_, { sprint }) => ({ plan: 'The plan.', sprint: sprint('Alpha') }),
    },
  });
  const tui = await openTui(place);
  tui.press(`Export the ledger${KEY.enter}`);
  await tui.answer(/Scout proposes other checks[\s\S]*- gate test: npm test[\s\S]*\+ gate test: npm run unit/, 'a');
  await tui.answer('Approve the plan', 'a');
  await tui.waitFor('Test the sprint?');
  expect(place.landed()).toEqual(['s1-feat-001']);
  expect(place.read('harness.yaml')).toContain('npm run unit');
  expect(place.turns('scout')).toHaveLength(1);
});
