import { expect, test } from 'vitest';
import { boardOf } from '../../support/project.ts';
import { simulate } from '../scripted/simulate.ts';

const PLAN_FILE = '.agent-harness/plan/final_plan.md';
const beforeFeature = ({ prompt }) => prompt.slice(0, prompt.search(/^# Feature /m));

test('Lucy, Peter and Amy learn why, in words that every feature shares and that come first', async () => {
  const place = simulate({
    features: [],
    files: { 'CLAUDE.md': 'A guide.', 'package.json': { scripts: { start: 'node server.js' } } },
    config: { setup: '' },
    script: {
      jeff: () => ({ proposal: 'One file a month.', assumptions: ['Amounts are in euros'] }),
      robin: (_, { sprint }) => ({ plan: 'Stream the rows.', sprint: sprint('Alpha', 'Beta') }),
      lucy({ feature }, { write }) {
        write(`${feature}.txt`, 'built');
        return { outcome: 'done', summary: `Built ${feature}`, notes: 'It needs DATA_DIR' };
      },
    },
  });
  await place.expectExit(0, 'run', 'Export the ledger', '--no-checkpoint');

  const why = /Export the ledger.*One file a month.*Amounts are in euros.*Stream the rows/s;
  for (const persona of ['lucy', 'peter']) {
    const [first, second] = place.turns(persona).map(beforeFeature);
    expect(first).toMatch(why);
    expect(second).toBe(first);
  }
  expect(place.turns('lucy')[0].prompt.match(/Amounts are in euros/g)).toHaveLength(1);
  expect(place.turns('lucy')[1].prompt).toContain('- It needs DATA_DIR');
  expect(place.turns('lucy')[1].prompt).not.toMatch(/\*\*Agent\*\*|### Work Completed/);
  expect(place.turns('jeff')[0].prompt).toContain('`CLAUDE.md`');
  const [amy] = place.turns('amy');
  expect(amy.prompt).toMatch(why);
  expect(amy.prompt).toMatch(/How to start it.*node server\.js.*It needs DATA_DIR/s);
});

test('briefs stop growing with the board, the plan and the notes, and name no guide that is not there', async () => {
  const lengthsAt = async (size) => {
    const done = Array.from({ length: size }, (_, number) => ({ id: `old-${number}`, status: 'completed' }));
    const board = boardOf(done);
    const progress = done.map((_, number) => `## Session ${number + 1} - 2024-01-01\n- Did a thing.`).join('\n\n');
    const place = simulate({
      files: { 'features.json': board, 'progress.md': progress, 'size.txt': String(size) },
      script: {
        jeff: (_, { read }) => ({ proposal: 'A proposal. '.repeat(5 * read('size.txt')) }),
        robin: (_, { read, sprint }) => ({ plan: 'A plan. '.repeat(10 * read('size.txt')), sprint: sprint('Alpha') }),
      },
    });
    await place.expectExit(0, 'run', 'Export', '--no-checkpoint');
    expect(place.turns('jeff')[0].prompt).not.toMatch(/guide/i);
    return ['jeff', 'lucy', 'peter', 'amy'].map((persona) => place.turns(persona)[0].prompt.length);
  };
  const [large, larger] = [await lengthsAt(300), await lengthsAt(3000)];
  for (const [position, length] of larger.entries()) expect(length).toBeLessThan(1.05 * large[position]);
});

test('a revision sends Robin the board no more, and Neo only what changed', async () => {
  const place = simulate({
    features: [{ id: 'old', status: 'completed' }],
    script: {
      robin(turn, { sprint }) {
        const steps = Array.from({ length: 20 }, (_, step) => `Step ${step}.`);
        const plan = [...steps, turn.round === 1 ? 'Use floats.' : 'Use cents.'].join('\n');
        return { plan: turn.round < 3 ? plan : null, sprint: sprint('Alpha') };
      },
      neo: ({ round }) => (round < 3 ? { findings: [{ severity: 'major', title: 'Sums drift' }] } : undefined),
    },
  });
  await place.expectExit(0, 'plan', 'Export the ledger', '--no-checkpoint');
  const [first, second] = place.turns('neo').map(({ prompt }) => prompt);
  expect(first).toMatch(/The proposal\..*Step 1\./s);
  expect(second).toMatch(/Export the ledger.*Alpha.*-Use floats\.\n\+Use cents\..*Sums drift/s);
  expect(second).not.toMatch(/The proposal\.|Step 1\./);
  expect(place.read(PLAN_FILE)).toContain('Use cents.');
  const [drafting, revising] = place.turns('robin').map(({ prompt }) => prompt);
  expect(drafting).toContain('Feature old');
  expect(revising).not.toContain('Feature old');
});

test('an edit of the features reaches Robin as a change, and the new sprint waits for approval', async () => {
  const place = simulate({
    features: [],
    script: {
      jeff: ({ round }) =>
        round === 1 ? { questions: [{ question: 'Which format?' }] } : { proposal: 'So.', assumptions: ['In euros'] },
      robin: ({ round }, { sprint }) => (round === 1 ? undefined : { sprint: sprint('Alpha', 'Delta') }),
      neo: () => ({ findings: [{ severity: 'minor', title: 'No paging' }] }),
    },
  });
  await place.expectExit(3, 'run', 'Export the ledger', '--phases', 'plan,code');
  await place.expectExit(0, 'approve', '--answer', 'Semicolons');
  await place.expectExit(3, 'resume');
  expect((await place.harness('status')).stdout).toMatch(/In euros.*No paging/s);

  place.write({ [PLAN_FILE]: `\uFEFF${place.read(PLAN_FILE).replaceAll('Beta', 'Delta').replaceAll('\n', '\r\n')}` });
  await place.expectExit(0, 'approve');
  await place.expectExit(3, 'resume');
  const { prompt } = place.turns('robin')[1];
  expect(prompt).toMatch(/Export the ledger.*Semicolons.*-### Beta: Beta\n\+### Delta: Delta/s);
  expect(prompt).not.toContain('-### Alpha');
  expect(place.calls().slice(2)).toEqual(['robin 1', 'neo 1', 'robin 2']);
  expect((await place.status()).checkpoint).toMatchObject({
    kind: 'plan',
    title: expect.stringContaining('2 features'),
  });
  expect(place.read(PLAN_FILE)).toMatch(/^The plan\.\n.*Delta works\n$/s);

  await place.expectExit(0, 'approve');
  await place.expectExit(0, 'resume');
  expect(place.features()).toMatchObject([{ status: 'completed' }, { title: 'Delta', status: 'completed' }]);
});

test('with nobody to ask, an edited plan is redrawn once and built', async () => {
  const place = simulate({ features: [], script: { robin: (_, { sprint }) => ({ sprint: sprint('Alpha') }) } });
  await place.expectExit(3, 'run', 'Export', '--phases', 'plan,code');
  place.write({ [PLAN_FILE]: `Use tabs.\n\n${place.read(PLAN_FILE)}` });
  await place.expectExit(0, 'approve', '--all');
  await place.expectExit(0, 'resume');
  expect(place.turns('robin')).toHaveLength(2);
  expect(place.turns('lucy')[0].prompt).toContain('Use tabs.');
});

test("Amy's second try is told what failed, and what she has passed on already", async () => {
  const amy = ({ round }) =>
    round === 1 ? { failures: [{ kind: 'code', title: 'It hangs' }], observations: ['It is slow.'] } : undefined;
  const place = simulate({ script: { amy } });
  await place.expectExit(0, 'run', '--no-checkpoint');
  const [first, second] = place.turns('amy').map(({ prompt }) => prompt);
  expect(first).not.toMatch(/Try each again|do not repeat them\n/);
  expect(second).toMatch(/It hangs.*Try each again.*do not repeat them\n\n- It is slow\./s);
});

test("Lucy's prompt does not grow with 200 finished features and 2 MB of progress", async () => {
  const first = simulate({ features: ['last'] });
  await first.expectExit(0, 'code');

  const done = Array.from({ length: 200 }, (_, index) => ({ id: `f${index}`, status: 'completed' }));
  const entry = (_, index) => `## Session ${200 - index} - 2026-01-01\n\n${'- Did a thing.\n'.repeat(700)}\n`;
  const progress = `# Progress\n\n## Sessions\n\n${done.map(entry).join('')}`;
  expect(progress.length).toBeGreaterThan(2_000_000);
  const late = simulate({ features: [...done, 'last'], files: { 'progress.md': progress } });
  await late.expectExit(0, 'code');

  expect(late.turns('lucy')[0].prompt).toContain('Did a thing.');
  expect(late.turns('lucy')[0].prompt.length).toBeLessThanOrEqual(2 * first.turns('lucy')[0].prompt.length);
});
