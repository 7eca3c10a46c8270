import { type Checkpoint, type Choice, choicesAt, takesText } from '../model/checkpoints.ts';
import { describeFinding } from '../model/findings.ts';
import type { PlanPhase } from '../model/plan-phase.ts';
import { isSerious } from '../model/replies.ts';
import type { RunRequest } from '../model/requests.ts';
import { bullets, joinParts } from '../text/markdown.ts';

export const CHECKPOINT_KEYS = { approve: 'a', revise: 'r', skip: 's', unattended: 'A' };

/** A key that answers a checkpoint, in the TUI and on a plain terminal alike. */
export interface AnswerKey {
  key: string;
  label: string;
  choice: Choice;
  /** What goes with the choice; null if the user types it. */
  text: string | null;
  unattended: boolean;
}

/** Every key that the checkpoint takes, in the order in which they are shown. */
export function answerKeys(checkpoint: Checkpoint): AnswerKey[] {
  return [...optionKeys(checkpoint), ...choiceKeys(checkpoint), ...unattendedKeys(checkpoint)];
}

export function findAnswerKey(checkpoint: Checkpoint, key: string): AnswerKey | undefined {
  return answerKeys(checkpoint).find((answer) => answer.key === key);
}

/** A typed digit stands for the option of that number. */
export function meaningOf(typed: string, options: string[]): string {
  return (/^\d$/.test(typed.trim()) && options[Number(typed) - 1]) || typed;
}

export function answerRequest({ id, options }: Checkpoint, answer: AnswerKey, typed = ''): RunRequest {
  const text = answer.text ?? meaningOf(typed, options);
  return { type: 'answer', id, choice: answer.choice, text, unattended: answer.unattended };
}

function optionKeys({ options }: Checkpoint): AnswerKey[] {
  return options
    .slice(0, 9)
    .map((text, index) => ({ key: String(index + 1), label: text, choice: 'approve', text, unattended: false }));
}

function choiceKeys(checkpoint: Checkpoint): AnswerKey[] {
  return choicesAt(checkpoint).map(({ choice, label }) => ({
    key: CHECKPOINT_KEYS[choice],
    label: checkpoint.kind === 'question' && choice === 'approve' ? 'Type an answer' : label,
    choice,
    text: takesText(checkpoint, choice) ? null : '',
    unattended: false,
  }));
}

function unattendedKeys({ kind, options }: Checkpoint): AnswerKey[] {
  // Going unattended never raises a budget, and cannot fix a problem.
  if (kind === 'budget' || kind === 'problem') return [];
  const label = kind === 'question' ? 'Leave the whole run unattended' : "Approve, and don't ask again";
  return [{ key: CHECKPOINT_KEYS.unattended, label, choice: 'approve', text: options[0] ?? '', unattended: true }];
}

/** What to weigh before approving a plan, beside the serious findings, which its checkpoint gives. */
export function describeOpenPoints({ assumptions, findings }: PlanPhase): string {
  const minor = findings.filter((finding) => !isSerious(finding));
  return joinParts(
    assumptions.length > 0 && `Jeff assumed:\n${bullets(assumptions)}`,
    minor.length > 0 && `Neo's minor findings are still open:\n${minor.map(describeFinding).join('\n')}`,
  );
}
