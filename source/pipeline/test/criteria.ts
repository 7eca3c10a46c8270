// What Amy's word does to the receipts of features that have landed.

import type { Reply } from '../../model/replies.ts';
import type { State } from '../../model/state.ts';
import { isToBeFixed } from '../../model/test-phase.ts';
import { oneLine } from '../../text/printable.ts';
import { markCriterion, markDisproved } from '../disproofs.ts';
import type { ReceiptBook } from '../stage.ts';

export function takeVerdicts(state: State, receipts: ReceiptBook, { confirmed, failures }: Reply<'amy'>): void {
  const keyOf = (name: string) => receipts.list().findLast(({ id, key }) => id === name || key === name)?.key ?? '';

  for (const { feature, index, evidence } of confirmed) {
    const key = keyOf(feature);
    markCriterion(receipts, { key, index }, ({ met, disproof }) =>
      met === null || disproof !== null ? { met: true, evidence, by: 'amy', doubt: null, disproof: null } : null,
    );
    state.disproofs = state.disproofs.filter((open) => open.key !== key || open.index !== index);
  }

  for (const { feature, index, title } of failures.filter(isToBeFixed)) {
    if (feature === null || index === null) continue;
    markDisproved(state, receipts, { key: keyOf(feature), index, failure: oneLine(title), fix: null });
  }
}
