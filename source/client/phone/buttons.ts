// What a phone may answer. The laptop decides each answer beforehand, and a button only names one of them.

import { type Cause, type Checkpoint, type Choice, choicesAt } from '../../model/checkpoints.ts';
import { oneLine } from '../../text/printable.ts';

/** ntfy takes no more in one message. */
export const BUTTONS_IN_A_MESSAGE = 3;
const LONGEST_LABEL = 40;

export interface Button {
  label: string;
  /** What it does, where the question and the label do not say. */
  does: string | null;
  choice: Choice;
  text: string;
}

const BOTH: Choice[] = ['approve', 'skip'];

/** The choices that are left out change the terms, lift a cap altogether, or let work pass with fewer checks. */
const ALLOWED: Partial<Record<Cause, Choice[]>> = {
  question: ['skip'],
  corrections: ['skip'],
  terms: ['skip'],
  plan: BOTH,
  feature: BOTH,
  phase: BOTH,
  push: BOTH,
  rounds: BOTH,
  iterations: BOTH,
  tokens: BOTH,
  usd: BOTH,
  until: BOTH,
  feature_tokens: BOTH,
  turn_minutes: BOTH,
  agent: BOTH,
  obstacle: BOTH,
  clash: BOTH,
  stray_tick: BOTH,
  forge: BOTH,
  fault: BOTH,
  red_baseline: ['approve'],
  still_red: ['approve'],
  no_proof: ['approve'],
  environment: ['approve'],
};

const STEPS: Partial<Record<Cause, Pick<Button, 'text' | 'does'>>> = {
  tokens: { text: '500k', does: 'Raise the cap by 500k tokens' },
  feature_tokens: { text: '500k', does: 'Raise its cap by 500k tokens' },
  usd: { text: '10', does: 'Raise the cap by $10' },
  until: { text: '60', does: 'Go on for 60 minutes' },
};

export function buttonsAt(checkpoint: Checkpoint): Button[] {
  const options = checkpoint.options.map(
    (text, index): Button => ({ label: labelOf(text, index), does: null, choice: 'approve', text }),
  );
  // If the options fill their messages, a Skip button would need one more message, so it is left out.
  if (options.length > 0 && options.length % BUTTONS_IN_A_MESSAGE === 0) return options;
  const choices = choicesAt(checkpoint)
    .filter(({ choice }) => ALLOWED[checkpoint.cause]?.includes(choice))
    .map(
      ({ choice, label }): Button => ({
        label: choice === 'approve' ? 'Approve' : 'Skip',
        does: label.replace(/^(Approve|Skip): /, ''),
        choice,
        text: '',
        ...(choice === 'approve' && STEPS[checkpoint.cause]),
      }),
    );
  return [...options, ...choices];
}

/** Two long options may begin alike, so one that is cut has its number. */
function labelOf(option: string, index: number): string {
  const characters = [...oneLine(option)];
  const label = characters.slice(0, LONGEST_LABEL).join('');
  return label !== '' && characters.length <= LONGEST_LABEL ? label : `${index + 1}. ${label}…`;
}

/** What each button does, and whether the laptop offers more than a note. */
export function describeButtons(checkpoint: Checkpoint, buttons: Button[]): string {
  const lacks = (choice: Choice) => !buttons.some((button) => button.choice === choice);
  const needsDesk = choicesAt(checkpoint).some(({ choice }) => choice !== 'revise' && lacks(choice));
  return [
    ...buttons.flatMap(({ label, does }) => (does === null ? [] : `${label}: ${does}`)),
    ...(needsDesk ? ['Other answers need `harness tui`.'] : []),
  ].join('\n');
}
