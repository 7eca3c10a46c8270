import { expect, test } from 'vitest';
import { setupOf } from '../../source/engine/intent.ts';
import { runOptionsSchema } from '../../source/model/schemas.ts';
import { EMPTY_STATE, newRun } from '../../source/model/state.ts';

const HOUR = 3_600_000;

test.each([
  ['exhausted_stop', -HOUR, false],
  ['exhausted_stop', HOUR, true],
  ['budget', -HOUR, true],
  ['crashed', -HOUR, true],
])('resuming after %s, with --until %i ms from now, keeps that limit: %s', (stopReason, offset, isKept) => {
  const until = Date.now() + offset;
  const run = {
    ...newRun(runOptionsSchema.parse({ phases: ['code'], until }), EMPTY_STATE),
    life: { status: 'open', stopReason },
  };
  expect(setupOf({ root: '/project' }, { kind: 'resume', flags: {} }, { ...EMPTY_STATE, run }).options.until).toBe(
    isKept ? until : null,
  );
});
