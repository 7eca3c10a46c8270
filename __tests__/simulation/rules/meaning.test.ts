import { rmSync } from 'node:fs';
import { expect, test } from 'vitest';
import { kindsIn } from '../../support/shop.ts';
import { simulate } from '../scripted/simulate.ts';

const [FREE, MAIL] = ['Shipping is free from $50', 'A receipt is mailed'];
const feature = { id: 'a', title: 'Shipping', status: 'pending', acceptance_criteria: [MAIL, FREE] };
const BOARDS = {
  'features.json': JSON.stringify({
    sprints: [{ id: 's1', name: 'Shop', status: 'in_progress', features: [feature] }],
  }),
  'tasks.md': `- [ ] Shipping\n  - ${MAIL}\n  - ${FREE}\n`,
};
const shop = (script, board = 'features.json') =>
  simulate({ features: null, files: { [board]: BOARDS[board] }, script });
const onBoard = (place) => JSON.parse(place.read('features.json')).sprints[0].features;
const met = (index, more = {}) => ({ index, met: true, evidence: 'Seen', ...more });
const COUPON = { index: 2, example: '$55, or $44 with a coupon', does: 'ships free', could_mean: 'pays for shipping' };
const TAX = { index: 2, example: '$48, or $52 with tax', does: 'pays', could_mean: 'ships free' };

test('two readings are kept at no cost, and the other reading becomes a follow-up and the criterion', async () => {
  const readings = ['?', { index: 1 }, { ...TAX, index: 9 }, COUPON, COUPON, TAX, { ...TAX, example: 'A third' }];
  const place = shop({
    peter: ({ feature }) => (feature === 'a' ? { criteria: [met(1), met(2)], readings } : undefined),
  });
  await place.expectExit(0, 'code');
  expect([place.turns().length, kindsIn(await place.status())]).toEqual([2, ['other_reading', 'other_reading']]);
  expect((await place.harness('status')).stdout).toMatch(
    /coupon\. Now: ships free\. Or: pays for.*harness meant ID no/s,
  );

  expect((await place.expectExit(2, 'meant', 'a', 'no')).stderr).toMatch(/--reading.*1 .*coupon.*2 .*tax/s);
  await place.expectExit(0, 'meant', 'a', 'yes', '--reading', '2');
  await place.expectExit(0, 'meant', 'a', 'no');
  expect((await place.expectExit(2, 'meant', 'a', 'no')).stderr).toContain('No question about a is open');
  const meant = `${FREE}. For example: $55, or $44 with a coupon. Expected: pays for shipping.`;
  expect(onBoard(place).map((entry) => entry.acceptance_criteria)).toEqual([[MAIL, meant], [meant]]);

  await place.expectExit(0, 'run', '--no-checkpoint');
  expect(place.turns('lucy')).toHaveLength(2);
  expect(place.turns('amy')[0].prompt).toContain(`2. ${meant}`);
  rmSync(place.path('.agent-harness/state.json'));
  expect(await place.receipt('a')).toMatchObject({
    model: { readings: [{ meant: false }, { meant: true }] },
    amendments: [{ from: FREE, to: meant, by: 'reading', on_board: true }],
  });
});

const CHEAPER = 'Shipping is free from $40';
const amending = () => ({ criteria: [{ index: 1, withdrawn: true }, met(2, { reworded: CHEAPER })] });

test.each(Object.keys(BOARDS))('a message amends the criteria for all, and %s only if it is ours', async (board) => {
  const place = shop({ peter: amending, lucy: () => ({ outcome: 'done', criteria_changed: true }) }, board);
  await place.expectExit(0, 'say', '--once', 'No mail, and make it $40');
  await place.expectExit(0, 'run', '--no-checkpoint');
  const [receipt] = JSON.parse((await place.harness('report', '--json')).stdout).features;
  const common = { messages: ['No mail, and make it $40'], on_board: board === 'features.json' };
  expect(receipt).toMatchObject({
    verdict: 'verified',
    attention: expect.arrayContaining([expect.objectContaining({ kind: 'amended' })]),
    model: { criteria: [{ text: CHEAPER, met: true }] },
    amendments: [
      { from: MAIL, to: null, ...common },
      { from: FREE, to: CHEAPER, ...common },
    ],
  });
  expect(place.turns('peter')[0].prompt).toContain('No mail');
  expect(place.turns('amy')[0].prompt).toContain(`1. ${CHEAPER}`);
  expect(place.turns('amy')[0].prompt).not.toContain(MAIL);
  expect([MAIL, CHEAPER].map((text) => place.read(board).includes(text))).toEqual([!common.on_board, common.on_board]);
  await place.harness('code');
  expect(place.turns('lucy')).toHaveLength(1);
});

test('each later turn that is shown the plan learns that the user has changed their mind since', async () => {
  const place = simulate({
    features: [],
    script: {
      jeff: () => ({ proposal: 'Shipping is free from $50.' }),
      robin: (_, { sprint }) => ({ plan: 'Compare with 50.', sprint: sprint('Shipping', 'Receipt') }),
      peter: ({ prompt, round }) =>
        round === 1 && prompt.includes('Make it $40')
          ? { criteria: [{ index: 1, met: false, reworded: 'Shipping is free from $40' }] }
          : undefined,
    },
  });
  await place.expectExit(0, 'plan', 'Free shipping', '--no-checkpoint');
  await place.expectExit(0, 'say', '--feature', 's2-feat-001', 'Make it $40');
  await place.expectExit(0, 'run', '--no-checkpoint');
  const change =
    /changed since the plan\n\nThese win over.*\n\n- s2-feat-001: ".*" is now "Shipping is free from \$40"/;
  const told = (persona) => place.turns(persona).map(({ prompt }) => change.test(prompt));
  expect(['lucy', 'peter', 'amy'].map(told)).toEqual([[false, true, true], [false, true, true], [true]]);
});

test('with no word from the user about the feature, its criteria stand', async () => {
  const lucy = ({ round }) => ({ outcome: round === 1 ? 'done' : 'blocked', notes: 'The user said: no mail' });
  const place = shop({ peter: amending, lucy });
  await place.expectExit(3, 'code');
  expect(await place.receipt('a')).toMatchObject({
    status: 'blocked',
    amendments: [],
    model: {
      criteria: [
        { text: MAIL, met: false },
        { text: FREE, met: null },
      ],
    },
  });
  expect(onBoard(place)[0].acceptance_criteria).toEqual([MAIL, FREE]);
});

test.each(['lucy', 'peter'])('a feature that is reworded while %s works on it keeps its work', async (persona) => {
  const waiting = async ({ round }, { mark, until }) => void (round === 1 && (mark('begun') ?? (await until('go'))));
  const place = shop({ [persona]: waiting });
  const run = place.start('code');
  await place.reached('begun');
  const request = { type: 'reword', feature: 'a', title: 'Cheap shipping', criteria: [MAIL, CHEAPER] };
  expect(await place.send(request)).toMatchObject({ ok: true });
  place.release('go');
  expect((await run).exitCode).toBe(0);
  expect(place.turns('lucy')[1].prompt).toContain(`"${FREE}" is now "${CHEAPER}"`);
  expect(place.journal().filter(({ type }) => type === 'feature_started')).toHaveLength(1);
  expect(await place.receipt('a')).toMatchObject({
    title: 'Cheap shipping',
    verdict: 'verified',
    measured: { rounds: 2 },
    model: { criteria: [{ text: MAIL }, { text: CHEAPER }] },
    attention: [{ kind: 'amended' }],
  });
  expect(await place.send(request)).toMatchObject({ ok: false });
});
