import { expect, test } from 'vitest';
import { hasArrived, standingOf } from '../../source/model/gone.ts';

const UNTOUCHED = {
  hasCommit: true,
  isReverted: false,
  code: 'there',
  carriedTick: true,
  isUncommitted: false,
  tick: 'committed',
  isTicked: true,
  isMerged: false,
};
const UNTRACKED = { tick: 'none', carriedTick: false };
const DROPPED = { hasCommit: false, code: 'absent' };
const REWRITTEN = { hasCommit: false, code: 'changed' };

test.each([
  ['nothing happened', 'done', {}],
  ['its file was renamed', 'done', { code: 'changed' }],
  ['it was squashed', 'done', { hasCommit: false }],
  ['it was squashed and edited', 'believed', REWRITTEN],
  ['it was squashed and edited, on an untracked board', 'believed', { ...REWRITTEN, ...UNTRACKED }],
  ['its code went in a squash that kept the tick', 'believed', DROPPED],
  ['its file was deleted, and its tick kept', 'believed', { code: 'backed_out' }],
  ['its file went among other work, on an untracked board', 'believed', { code: 'absent', ...UNTRACKED }],
  ['a reviewer changed it before the merge', 'done', { ...REWRITTEN, ...UNTRACKED, isMerged: true }],
  ['its merge has not been pulled', 'believed', { ...DROPPED, ...UNTRACKED, isMerged: true, isTicked: false }],
  ['an old copy of the board was saved', 'done', { isTicked: false }],
  ['an old copy was saved after a squash', 'believed', { ...REWRITTEN, isTicked: false }],
  ['it was reverted, and its tick kept', 'reverted', { isReverted: true, code: 'changed' }],
  ['its merge was reverted', 'reverted', { isReverted: true, code: 'absent', isMerged: true }],
  ['it was reverted and applied again', 'done', { isReverted: true }],
  ['it was backed out, on an untracked board', 'reverted', { code: 'backed_out', ...UNTRACKED }],
  ['it was committed unticked', 'unticked', { tick: 'taken_off', isTicked: false }],
  ['it was committed unticked, and ticked again on disk', 'done', { tick: 'taken_off' }],
  ['it was dropped', 'left', { ...DROPPED, tick: 'taken_off', isTicked: false }],
  ['it was dropped, with the tick still on disk', 'left', { ...DROPPED, tick: 'taken_off' }],
  ['it was dropped, on an untracked board', 'left', { ...DROPPED, ...UNTRACKED }],
  ['it was deleted and unticked, on an untracked board', 'left', { code: 'absent', ...UNTRACKED, isTicked: false }],
  ['a squash is half done', 'uncommitted', { ...DROPPED, tick: 'taken_off', isUncommitted: true }],
])('if %s, a feature is %s', (_name, standing, facts) => {
  expect(standingOf({ ...UNTOUCHED, ...facts })).toBe(standing);
});

test.each([
  ['was rebased', true, { code: 'changed' }],
  ['was squashed and edited', true, REWRITTEN],
  ['never happened, and an undone one was rebased', false, { code: 'backed_out', isReverted: true }],
  ['never happened, and the user committed a tick', false, DROPPED],
  ['never happened, and the user edited its files', false, { ...REWRITTEN, tick: 'taken_off' }],
])('a landing that was cut short and %s has arrived: %s', (_name, isThere, facts) => {
  expect(hasArrived({ ...UNTOUCHED, ...facts })).toBe(isThere);
});
