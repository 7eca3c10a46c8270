import { type Checkpoint, choicesAt } from '../../model/checkpoints.ts';
import { openCheckpoints } from '../../workflow/standing.ts';
import { hint, keyOf } from '../keys.ts';
import { evidenceSummary } from '../panels/details.ts';
import type { Scene } from '../scene.ts';
import type { Choice } from '../stores/view.ts';
import { linesOf } from '../text/line.ts';
import type { Dock } from './dock.ts';

/** A gate's whole output is a key away. */
const DETAIL_LINES = 40;

export function choicesOf(checkpoint: Checkpoint): Choice[] {
  return [
    ...checkpoint.options.slice(0, 9).map((label, index) => ({ key: String(index + 1), label })),
    ...choicesAt(checkpoint).map(({ choice, label }) => ({
      key: keyOf(choice),
      label: checkpoint.kind === 'question' && choice === 'approve' ? 'Type an answer' : label,
    })),
  ];
}

/** Going unattended never raises a budget, and cannot fix a problem. */
export function offersUnattended({ kind }: Checkpoint): boolean {
  return kind !== 'budget' && kind !== 'problem';
}

export function checkpointDock({ state, alive }: Scene, checkpoint: Checkpoint): Dock {
  const { kind, feature, title, detail } = checkpoint;
  const record = feature === null ? undefined : state.features[feature];
  const others = openCheckpoints(state).length - 1;
  const hasWork = record !== undefined && record.files.length > 0;
  return {
    title,
    note: others > 0 ? `${others} more waiting` : undefined,
    edge: 'warning',
    lines: [
      ...(record && (kind === 'feature' || kind === 'exhausted') ? [evidenceSummary(record)] : []),
      ...linesOf(detail, kind === 'question' ? 'strong' : 'text').slice(0, DETAIL_LINES),
    ],
    choices: choicesOf(checkpoint),
    hasCursor: alive,
    hints: [
      !alive && hint('enter', 'resume'),
      hasWork && hint('diff', 'view the diff'),
      kind === 'plan' && hint('edit', 'edit the plan'),
      kind !== 'question' && hint('evidence', kind === 'plan' ? 'read it in full' : 'evidence'),
      offersUnattended(checkpoint) && hint('unattended', "approve, and don't ask again"),
    ],
  };
}
