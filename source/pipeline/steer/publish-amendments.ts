import type { Evidence } from '../../model/attempt.ts';
import { featureByKey } from '../../model/board.ts';
import { identityOf, isSameFeature } from '../../model/identity.ts';
import { asAmended, awaitingBoard } from '../../model/meaning.ts';
import type { Needs } from '../job-context.ts';

/** Gives the board the amended criteria, if it is ours to edit. New words would void a review, so the work must be over. */
export function publishAmendments({ journal, tasks }: Needs<'journal' | 'tasks'>, work: Evidence): void {
  const feature = featureByKey(tasks.board, work.key);
  if (awaitingBoard(work).length === 0 || !feature || !isSameFeature(work, feature)) return;
  tasks.amend(asAmended(feature, work), (amended) =>
    journal.record({ type: 'amendments_published', ...identityOf(amended) }),
  );
}
