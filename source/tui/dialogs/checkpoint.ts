import type { Checkpoint } from '../../model/checkpoints.ts';
import { openCheckpoints } from '../../model/checkpoints.ts';
import { answerKeys, findAnswerKey } from '../../reports/checkpoint-prompt.ts';
import { hint, keyOf } from '../keys.ts';
import { evidenceSummary } from '../panels/details.ts';
import type { Scene } from '../scene.ts';
import type { MenuItem } from '../stores/view.ts';
import { linesOf } from '../text/line.ts';
import type { Dock } from './dock.ts';

/** A gate's whole output is a key away. */
const DETAIL_LINES = 40;

/** The answers that the cursor can reach. Going unattended is only a hint, so that Enter never takes it. */
export function choicesOf(checkpoint: Checkpoint): MenuItem[] {
  return answerKeys(checkpoint).filter(({ unattended }) => !unattended);
}

export function checkpointDock({ state, alive }: Scene, checkpoint: Checkpoint): Dock {
  const { kind, feature, title, detail } = checkpoint;
  const attempt = feature === null ? undefined : state.attempts[feature];
  const others = openCheckpoints(state).length - 1;
  const unattended = findAnswerKey(checkpoint, keyOf('unattended'));
  const hasWork = attempt !== undefined && attempt.files.length > 0;
  return {
    title,
    note: others > 0 ? `${others} more waiting` : undefined,
    edge: 'warning',
    lines: [
      ...(attempt && (kind === 'feature' || kind === 'exhausted') ? [evidenceSummary(attempt)] : []),
      ...linesOf(detail, kind === 'question' ? 'strong' : 'text').slice(0, DETAIL_LINES),
    ],
    choices: choicesOf(checkpoint),
    hasCursor: alive,
    hints: [
      !alive && hint('enter', 'resume'),
      hasWork && hint('diff', 'view the diff'),
      kind === 'plan' && hint('edit', 'edit the plan'),
      kind !== 'question' && hint('evidence', kind === 'plan' ? 'read it in full' : 'evidence'),
      unattended !== undefined && hint('unattended', unattended.label.toLowerCase()),
    ],
  };
}
