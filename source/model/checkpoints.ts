import type { z } from 'zod';
import { findFollowUp } from './pulls.ts';
import type { checkpointDraftSchema, choiceSchema } from './schemas.ts';
import type { State } from './state.ts';

export type Choice = z.infer<typeof choiceSchema>;

export type CheckpointKind = 'question' | 'plan' | 'feature' | 'phase' | 'push' | 'exhausted' | 'budget' | 'problem';
type Labels = Partial<Record<Choice, string>>;

const SET_ASIDE = 'Skip: set the feature aside on its branch';
const ACCEPT = 'Skip: accept these failing tests, so that only new failures count';
const ASSUME = 'Skip: let the persona assume, on record';

/** Each cause of a checkpoint: its kind, what the keys do, and what an unattended run does. */
export const CAUSES = {
  question: { kind: 'question', approve: 'Answer', skip: ASSUME, unattended: 'skip' },
  corrections: {
    kind: 'problem',
    approve: 'Approve: save Scout’s checks to harness.yaml',
    skip: 'Skip: keep the checks as they are',
    unattended: 'skip',
  },
  plan: {
    kind: 'plan',
    approve: 'Approve: put the sprint on the board',
    revise: 'Revise: send Robin a note',
    skip: 'Skip: keep it as planning, and stop',
    unattended: 'approve',
  },
  feature: {
    kind: 'feature',
    approve: 'Approve and land',
    revise: 'Revise: send Lucy a note',
    skip: 'Skip: keep it on its branch',
    unattended: 'approve',
  },
  phase: { kind: 'phase', approve: 'Run the test phase', skip: 'Skip: finish without it', unattended: 'approve' },
  push: {
    kind: 'push',
    approve: 'Approve: push, and open the pull request',
    skip: 'Skip: keep the work on its local branch',
    unattended: 'approve',
  },
  rounds: {
    kind: 'exhausted',
    approve: 'Land it, with the open findings on record',
    revise: 'Revise: more rounds with a note, or "split" to have Robin split it',
    skip: 'Skip: block it',
    unattended: 'skip',
  },
  iterations: {
    kind: 'exhausted',
    approve: 'Finish, with the failures on record',
    revise: 'Revise: more iterations, with a note',
    skip: 'Skip: fail the test phase',
  },
  tokens: { kind: 'budget', approve: 'Raise the cap by some tokens, such as 500k' },
  usd: { kind: 'budget', approve: 'Raise the cap by some dollars, such as 10' },
  unpriced: { kind: 'budget', approve: 'Go on: the dollar cap then counts only the costs that are known' },
  uncounted: {
    kind: 'budget',
    approve: 'Go on: its estimates then stop it only at the default caps, or at yours if they are higher',
  },
  until: { kind: 'budget', approve: 'Go on for some minutes, such as 60' },
  feature_tokens: { kind: 'budget', approve: 'Raise its cap by some tokens, such as 500k', skip: 'Skip: block it' },
  turn_minutes: { kind: 'budget', approve: 'Let the turn go on for as long again', skip: 'Skip: block it' },
  agent: { kind: 'problem', approve: 'Try again', skip: SET_ASIDE },
  red_baseline: {
    kind: 'problem',
    approve: 'Try again, and let Lucy fix what is still red',
    skip: ACCEPT,
    unattended: 'approve',
  },
  still_red: { kind: 'problem', approve: 'Try again, and give Lucy more rounds', skip: ACCEPT },
  obstacle: { kind: 'problem', approve: 'Try again', skip: 'Skip: the code is the cause, so let Lucy fix it' },
  no_proof: {
    kind: 'problem',
    approve: 'Measure again',
    skip: 'Skip: in this run, let what cannot be measured go on untested',
  },
  clash: { kind: 'problem', approve: 'Try again', skip: SET_ASIDE },
  stray_tick: {
    kind: 'problem',
    approve: 'Keep the tick: I made it, and the feature needs no more work',
    skip: 'Skip: take the tick off, and build the feature',
  },
  environment: { kind: 'problem', approve: 'Try again', skip: 'Skip: go on without those checks' },
  terms: { kind: 'problem', approve: 'Approve: take the change', skip: 'Skip: keep the old terms for this run' },
  forge: { kind: 'problem', approve: 'Try again' },
  fault: { kind: 'problem', approve: 'Try again', skip: SET_ASIDE },
} satisfies Record<string, Labels & { kind: CheckpointKind; unattended?: Choice }>;

export type Cause = keyof typeof CAUSES;

export type CheckpointDraft = z.input<typeof checkpointDraftSchema>;
export interface Checkpoint extends z.output<typeof checkpointDraftSchema> {
  id: string;
  kind: CheckpointKind;
  at: number;
  /** The id of the run that it belongs to. */
  run: number | null;
}

/** The choices on offer, each with its label. */
export function choicesAt(checkpoint: Checkpoint): { choice: Choice; label: string }[] {
  const labels: Labels = CAUSES[checkpoint.cause];
  const needsFeature = ['agent', 'fault', 'turn_minutes'].includes(checkpoint.cause) && checkpoint.feature === null;
  return (['approve', 'revise', 'skip'] as const).flatMap((choice) => {
    const label = labels[choice];
    const offered = label && !checkpoint.without.includes(choice) && !(choice === 'skip' && needsFeature);
    return offered ? [{ choice, label }] : [];
  });
}

/** Whether the choice comes with typed text: an answer, an amount or a note. */
export function takesText({ cause }: Checkpoint, choice: Choice): boolean {
  if (choice === 'revise') return true;
  return choice === 'approve' && ['question', 'tokens', 'usd', 'until', 'feature_tokens'].includes(cause);
}

/** The titles of these are questions, which read badly after "Approved". */
const SUBJECTS: Partial<Record<CheckpointKind, string>> = {
  plan: 'the plan',
  phase: 'the test phase',
  push: 'the push',
};

/** Such as "Approved: the plan". */
export function describeAnswer({ kind, title }: Checkpoint, choice: Choice, where = ''): string {
  const done = { approve: kind === 'question' ? 'Answered' : 'Approved', skip: 'Skipped', revise: 'Sent back' }[choice];
  if (kind === 'question') return `${done}${where}.`;
  return `${done}${where}: ${SUBJECTS[kind] ?? title.replace(/\?$/, '')}`;
}

function unattendedChoice(checkpoint: Checkpoint): Choice | null {
  const cause = CAUSES[checkpoint.cause];
  return 'unattended' in cause && !checkpoint.without.includes(cause.unattended) ? cause.unattended : null;
}

/** The checkpoints of the current run. A checkpoint about the terms belongs to the project, so it is not among them. */
export function checkpointsOf({ checkpoints, aside }: State): Checkpoint[] {
  return checkpoints.filter(({ cause, run }) => cause !== 'terms' && run !== aside?.id);
}

export function termsCheckpoint({ checkpoints }: State): Checkpoint | undefined {
  return checkpoints.find(({ cause }) => cause === 'terms');
}

export function isAsking(state: State, ...causes: Cause[]): boolean {
  return checkpointsOf(state).some(({ cause }) => causes.includes(cause));
}

export function isFeatureHeld(state: State, key: string): boolean {
  return checkpointsOf(state).some(({ feature }) => feature === key);
}

export function automaticChoice({ run, pulls }: State, checkpoint: Checkpoint): Choice | null {
  // A follow-up that gets stuck says so on its pull request, where the reviewer is waiting.
  if (checkpoint.cause !== 'feature' && findFollowUp({ pulls }, checkpoint.feature))
    return unattendedChoice(checkpoint);
  const isJeffs = checkpoint.cause === 'question' && checkpoint.feature === null;
  return run?.options.unattended || (isJeffs && !run?.options.brainstorm) ? unattendedChoice(checkpoint) : null;
}

/** The checkpoints that wait for a person, oldest first. One about the terms comes last. */
export function openCheckpoints(state: State): Checkpoint[] {
  const open = checkpointsOf(state).filter((checkpoint) => automaticChoice(state, checkpoint) === null);
  return open.concat(termsCheckpoint(state) ?? []);
}

/** A checkpoint is open that holds the whole run, and not just one feature. */
export function isRunHeld(state: State): boolean {
  return checkpointsOf(state).some(({ feature, cause }) => feature === null && cause !== 'push' && cause !== 'forge');
}
