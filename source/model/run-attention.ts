// `status` calls this, so it reads no receipt and loads no schema.

import { isDeepStrictEqual } from 'node:util';
import type { Evidence } from './attempt.ts';
import {
  type Attention,
  flakyAttention,
  gateChangeAttention,
  leftOutAttention,
  note,
  worstFirst,
} from './attention.ts';
import type { Board } from './board.ts';
import { isDropped, statusOf } from './features.ts';
import { checkAttention, describeStartFailure } from './kept-checks.ts';
import type { Run, State } from './state.ts';
import { type Iteration, latestIterations } from './test-phase.ts';
import { nameTests } from './trial.ts';

/** All that a person should look at after the latest run, and whatever is still blocked from before it. */
export function attentionInRun(state: State, board: Board | null): Attention[] {
  const { run } = state;
  const blocked = (board?.features ?? [])
    .filter((feature) => !feature.held && !isDropped(feature, state) && statusOf(feature, state) === 'blocked')
    .map(({ key, id, blockedReason }) => {
      const attempt = state.attempts[key];
      return blockedAttention(id, attempt?.blockedReason ?? blockedReason, attempt);
    });
  return worstFirst([...blocked, ...(run ? [...Object.values(run.attention).flat(), ...attentionOfRun(run)] : [])]);
}

export function blockedAttention(id: string, reason: string | null, attempt: Evidence | undefined): Attention {
  const branch = attempt?.work ? ` (its work is on ${attempt.work.branch})` : '';
  return note('blocked', id, `${reason ?? 'no reason given'}${branch}`);
}

/** What belongs to no one feature. */
export function attentionOfRun({
  gateChanges,
  warnings,
  leftOut,
  flakyGates,
  attention,
  saidOfGates,
  test,
  trial,
}: Run): Attention[] {
  const said = Object.keys(attention).flatMap((key) => saidOfGates[key] ?? []);
  const isUnsaid = (fact: unknown) => !said.some((other) => isDeepStrictEqual(other, fact));
  const isRetrying = test.step === 'gates' || test.step === 'amy';
  const failures = isRetrying ? [] : latestIterations(test).flatMap((iteration) => iteration.failures);
  const accepted = trial.accepted.length > 0 ? [`Red before any work, and accepted: ${nameTests(trial.accepted)}`] : [];
  return [
    ...gateChanges.filter(isUnsaid).map((change) => gateChangeAttention(change, null)),
    ...flakyAttention(flakyGates.filter(isUnsaid), null),
    ...leftOutAttention(leftOut),
    ...latestIterations(test).flatMap(untriedIn),
    ...failures.map(({ kind, title }) => note('finding', null, `The test phase found a ${kind} failure: ${title}`)),
    ...[...accepted, ...warnings].map((text) => note('observation', null, text)),
    ...test.observations.map((text) => note('observation', null, text)),
  ];
}

/** This leaves out the checks that are in a receipt, since the feature's own entries name those. */
export function untriedIn({ startFailure, notTried, checks }: Iteration): Attention[] {
  const texts = [...(startFailure ? [describeStartFailure(startFailure)] : []), ...notTried];
  const inNoReceipt = checks.filter(({ key }) => key === null);
  return [...texts.map((text) => note('not_tried', null, text)), ...checkAttention(inNoReceipt, null)];
}
