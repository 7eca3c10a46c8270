// What the test phase does to receipts. A criterion that Amy has shown to be false counts as unmet from then until the fix is on the target.

import type { Criterion, Disproof } from '../model/attempt.ts';
import type { ResultOf } from '../model/events.ts';
import { describeCheck, hasHeld } from '../model/kept-checks.ts';
import type { State } from '../model/state.ts';
import { failuresToFix, type Iteration, isToBeFixed, type TestFailure } from '../model/test-phase.ts';
import { oneLine } from '../text/printable.ts';
import type { ReceiptBook } from './stage.ts';

/** Says whether the receipt has that criterion, and `change` had something to change. */
function markCriterion(
  receipts: ReceiptBook,
  { key, index }: Pick<Disproof, 'key' | 'index'>,
  change: (criterion: Criterion) => Partial<Criterion> | null,
): boolean {
  const receipt = receipts.get(key);
  const criterion = receipt?.review?.criteria[index - 1];
  const changes = criterion && change(criterion);
  if (!receipt?.review || !changes) return false;
  const criteria = receipt.review.criteria.with(index - 1, { ...criterion, ...changes });
  receipts.put({ ...receipt, review: { ...receipt.review, criteria } });
  return true;
}

export function markDisproved(state: State, receipts: ReceiptBook, disproof: Disproof): void {
  if (!markCriterion(receipts, disproof, () => ({ disproof: disproof.failure }))) return;
  const { key, index, failure } = disproof;
  const others = state.disproofs.filter((open) => open.key !== key || open.index !== index || open.failure !== failure);
  state.disproofs = [...others, { ...disproof }];
}

/** Call it when the feature `fix` lands. Returns what it has answered. */
export function markFixed(state: State, receipts: ReceiptBook, fix: string): Disproof[] {
  const answered = state.disproofs.filter((open) => open.fix === fix);
  if (answered.length > 0) state.disproofs = state.disproofs.filter((open) => open.fix !== fix);
  for (const { key, index } of answered) {
    const other = state.disproofs.find((open) => open.key === key && open.index === index);
    markCriterion(receipts, { key, index }, () => ({ disproof: other?.failure ?? null }));
  }
  return answered;
}

/** The key of the latest receipt of the feature that Amy means. */
export function keyNamed(receipts: ReceiptBook, name: string | null): string | null {
  return receipts.list().findLast(({ id, key }) => id === name || key === name)?.key ?? null;
}

/** In a journal from before there were checks, a criterion is met once Amy has confirmed it. */
export function takeHerWord(state: State, receipts: ReceiptBook, confirmed: ResultOf<'amy'>['confirmed'] = []): void {
  for (const { feature, index, evidence } of confirmed) {
    const key = keyNamed(receipts, feature);
    if (key === null) continue;
    markCriterion(receipts, { key, index }, ({ met, disproof }) =>
      met === null || disproof !== null ? { met: true, evidence, by: 'amy', doubt: null, disproof: null } : null,
    );
    state.disproofs = state.disproofs.filter((open) => open.key !== key || open.index !== index);
  }
}

export function takeFailures(state: State, receipts: ReceiptBook, failures: TestFailure[]): void {
  for (const { feature, index, title } of failures.filter(isToBeFixed)) {
    const key = keyNamed(receipts, feature);
    if (key !== null && index !== null)
      markDisproved(state, receipts, { key, index, failure: oneLine(title), fix: null });
  }
}

/** Puts the checks in their receipts. A criterion that was left to Amy is met while it has checks, and they all hold. */
export function takeChecks(state: State, receipts: ReceiptBook, iteration: Iteration): void {
  for (const key of new Set(iteration.checks.flatMap((check) => check.key ?? []))) {
    const receipt = receipts.get(key);
    if (!receipt) continue;
    const checks = iteration.checks.filter((check) => check.key === key);
    const failures = failuresToFix(iteration).filter(({ feature }) => keyNamed(receipts, feature) === key);
    const isShown = (index: number) => {
      const own = checks.filter((check) => check.index === index);
      return own.length > 0 && own.every(hasHeld) && !failures.some((failure) => failure.index === index);
    };
    const judge = (criterion: Criterion, position: number): Criterion => {
      const { met, by, disproof } = criterion;
      if (!isShown(position + 1)) return by === 'amy' ? { ...criterion, met: null, evidence: null } : criterion;
      if (met !== null && by !== 'amy' && disproof === null) return criterion;
      const evidence = checks.flatMap((check) => (check.index === position + 1 ? describeCheck(check) : [])).join(' ');
      return { ...criterion, met: true, evidence, by: 'amy', doubt: null, disproof: null };
    };
    const { review } = receipt;
    receipts.put({ ...receipt, checks, review: review && { ...review, criteria: review.criteria.map(judge) } });
    state.disproofs = state.disproofs.filter((open) => open.key !== key || !isShown(open.index));
  }
}
