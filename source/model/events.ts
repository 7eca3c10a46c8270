import { z } from 'zod';
import { STAGE_NAMES } from './attempt.ts';
import { concernSchema, specialCaseSchema, weakenedCheckSchema } from './concerns.ts';
import { changedFileSchema, gateResultSchema, leftOutGateSchema } from './gates.ts';
import { SIGNS } from './gone.ts';
import { leftOutEditSchema } from './left-out.ts';
import { rewordingSchema } from './meaning.ts';
import { PHASES } from './options.ts';
import { PROOF_MODES, proofSchema, remeasuredSchema } from './proof.ts';
import { pullEvents } from './pull-events.ts';
import type { Persona, Reply } from './replies.ts';
import { lucyWithReplies, PERSONAS, replySchemas } from './replies.ts';
import {
  checkpointDraftSchema,
  checkResultSchema,
  choiceSchema,
  codeLineSchema,
  identitySchema,
  runOptionsSchema,
  startFailureSchema,
  usageSchema,
} from './schemas.ts';
import { termChangeSchema, termsSchema } from './terms.ts';
import { foundWarningSchema } from './warnings.ts';

const text = z.string();
const texts = z.array(text);
const number = z.number();
const gates = z.array(gateResultSchema);
const key = text;

function event<const T extends string, S extends z.ZodRawShape>(type: T, shape: S) {
  return z.object({ type: z.literal(type), ...shape });
}

const stopReason = z.enum([
  'converged',
  'exhausted_advance',
  'exhausted_stop',
  'awaiting_merge',
  'planned',
  'tests_failed',
  'checkpoint',
  'budget',
  'saved',
  'interrupted',
  'crashed',
]);
export type StopReason = z.infer<typeof stopReason>;

const turnFailure = z.enum([
  'login',
  'credit',
  'missing',
  'limit',
  'overload',
  'context',
  'session',
  'crash',
  'idle',
  'timeout',
  'unusable',
]);
export type TurnFailure = z.infer<typeof turnFailure>;

/** What the harness finds out about a reply, for the personas that have more to journal than the reply itself. */
const FOUND_OUT = {
  /** How its checks differ from the project's, a line each. */
  scout: { corrections: texts },
  robin: { faults: texts, adoptsGates: z.boolean() },
  lucy: { reply: lucyWithReplies },
  peter: {
    criteria: texts,
    fingerprint: text,
    /** The concerns that he was shown, in order. */
    concerns: z.array(concernSchema),
    /** The criteria that he called met, on evidence that does not stand. */
    doubts: z.array(z.object({ index: number, reason: text })),
    /** What the user had said to the feature or its run. With nothing here, no criterion can be amended. */
    usersWords: texts,
  },
  /** Only a migrated reply has `confirmed`. Before there were checks, Amy's word was enough to meet a criterion. */
  amy: { confirmed: z.array(z.object({ feature: text, index: number, evidence: text.nullable() })).optional() },
};
type FoundOut<P> = P extends keyof typeof FOUND_OUT ? z.infer<z.ZodObject<(typeof FOUND_OUT)[P]>> : unknown;

export type TurnResult = { [P in Persona]: { persona: P; reply: Reply<P> } & FoundOut<P> }[Persona];

function resultSchemaOf(persona: Persona) {
  const found: Partial<Record<Persona, z.ZodRawShape>> = FOUND_OUT;
  return z.object({ persona: z.literal(persona), reply: replySchemas[persona], ...found[persona] });
}
const resultSchemas = PERSONAS.map(resultSchemaOf) as [ReturnType<typeof resultSchemaOf>];
const turnResult = z.discriminatedUnion('persona', resultSchemas) as z.ZodType<TurnResult>;
export type ResultOf<P extends Persona> = Extract<TurnResult, { persona: P }>;

/**
 * An added migration, and the older one whose number it has. `unmerged` is the branch of the pull request that holds
 * the older one, if that has not landed.
 */
const clashSchema = z.object({ path: text, older: text, unmerged: text.optional() });
export type MigrationClash = z.infer<typeof clashSchema>;

const feedback = z.object({
  from: z.enum(['policy', 'hooks', 'gates', 'proof', 'conflict', 'review', 'user', 'question', 'comment']),
  text,
  clashes: z.array(clashSchema).optional(),
});
export type Feedback = z.infer<typeof feedback>;

const identity = identitySchema.shape;
/** The feature as the board had it when the user spoke of it. Null if version 1 did not say. */
const about = identitySchema.nullable();

const runEvents = [
  /** The first release read checklists in another way, which still holds for the lists that it worked on. */
  event('run_started', { options: runOptionsSchema, isOfFirstRelease: z.boolean().optional() }),
  event('options_changed', { options: runOptionsSchema }),
  /** `attended`: someone can answer a checkpoint. */
  event('runner_started', { attended: z.boolean(), vcs: z.enum(['git', 'snapshot', 'off']), target: text.nullable() }),
  event('runner_stopped', { reason: stopReason }),
  event('run_finished', { reason: stopReason }),
  event('phase_started', { phase: z.enum(PHASES) }),
  event('code_ended', { outcome: z.enum(['converged', 'exhausted_advance']) }),
  event('pause_set', { paused: z.boolean() }),
  event('time_passed', {}),
  /** Something went wrong and stopped nothing, in a lane or with the phone. Users see only the text. */
  event('lane_warned', { text }),
  /** An edit left the config unreadable, so the last good one stays in force. */
  event('config_refused', { problem: text }),
  /** All the terms in force from now on, and where the files differ from them. */
  event('terms_changed', {
    by: z.enum(['start', 'resume', 'file', 'user', 'harness']),
    terms: termsSchema,
    waiting: z.array(termChangeSchema),
  }),
  event('message_sent', { text, feature: key.nullable(), about, interrupt: z.boolean(), once: z.boolean() }),
  event('messages_withdrawn', { feature: key.nullable() }),
  event('workflow_reset', { to: z.enum([...PHASES, 'all']) }),
  event('checkpoint_opened', { checkpoint: checkpointDraftSchema }),
  event('checkpoint_withdrawn', { id: text }),
  /** `cap`: the new value of the cap that a budget checkpoint was about. */
  event('checkpoint_answered', {
    id: text,
    choice: choiceSchema,
    text,
    cap: number.nullable(),
    by: z.enum(['user', 'phone', 'unattended']),
  }),
  event('plan_accepted', {}),
  /** `changes` is a diff. Without one, the plan is not put up for approval again. */
  event('plan_edited', { plan: text, changes: text.nullable(), touchesSprint: z.boolean() }),
  event('sprint_saved', { sprint: text }),
  /** `what` is about to be tried: set-up, a gate by its name, or a commit. */
  event('trial_reached', { what: text }),
  /**
   * Set-up has passed, so other lanes may be set up. If it `lasts`, a gate lane need not repeat it when the source
   * changes.
   */
  event('setup_passed', { lasts: z.boolean() }),
  event('lane_readied', { lane: number, side: z.enum(['work', 'gates']) }),
  event('trial_ended', {
    gates,
    obstacle: z.object({ title: text, detail: text, isDoubtful: z.boolean() }).nullable(),
  }),
  /** Coding may begin, and Lucy is to fix whatever is red. */
  event('trial_settled', {}),
  event('failures_accepted', {}),
  /** `tried` holds the commands of the gates that were tried. */
  event('optional_gates_tried', { tried: texts, leftOut: z.array(leftOutGateSchema) }),
  event('corrections_saved', {}),
  event('sprint_gated', { gates }),
  /** There is a result for each of the checks that were due, in order. */
  event('checks_run', {
    commit: text,
    results: z.array(checkResultSchema),
    startFailure: startFailureSchema.nullable(),
  }),
  event('pull_request_tested', {}),
  /** For each key, `failures` has the title of the failure that the feature fixes. */
  event('fixes_added', { keys: texts, failures: texts }),
  event('iteration_started', {}),
  event('undo_requested', { keys: texts }),
  event('undo_landing', { commit: text }),
  event('undo_ended', { failure: text.nullable() }),
] as const;

const turnEvents = [
  /** The event's number names the step, and its transcript. */
  event('step_started', {
    actor: z.enum([...PERSONAS, 'gates']),
    feature: key.nullable(),
    round: number,
    lane: number,
    provider: text.nullable(),
    model: text.nullable(),
    /** Lucy's `stronger` route plays this turn. */
    isStronger: z.boolean().optional(),
    /** The step sets up a lane or its gate lane ahead of need. Another step may be at work in the other of the two. */
    isAhead: z.boolean().optional(),
    /** A turn declares these, as `StageTurn` describes. Recovery from a crash goes by them. */
    writes: z.boolean().optional(),
    savesWork: z.boolean().optional(),
    keepsConversation: z.boolean().optional(),
  }),
  event('session_opened', { step: number, session: text }),
  /** `usage` is since the last such event; `usd` is the whole turn's so far, or null if unknown. */
  event('usage_reported', {
    step: number,
    usage: usageSchema,
    usd: number.nullable(),
    context: z.object({ used: number, size: number.nullable() }).nullable(),
  }),
  /** Journalled the moment that a reply arrives, so that a crash before `turn_replied` cannot cost the turn. */
  event('reply_received', { step: number, result: turnResult }),
  event('turn_replied', { step: number, result: turnResult }),
  event('turn_failed', { step: number, failure: turnFailure, message: text, resetsAt: number.nullable() }),
  /** Gates that ended, or a turn that was stopped. */
  event('step_ended', { step: number }),
] as const;

const featureEvents = [
  event('feature_taken', { ...identity, lane: number }),
  event('feature_retried', identity),
  event('feature_started', { key, branch: text, base: text, commit: text, byHand: z.boolean(), conflicts: texts }),
  /** Git no longer has the work, or what it was built on. */
  event('work_lost', { key, branch: text }),
  event('work_saved', { key, commit: text, isIdle: z.boolean(), dropped: z.array(leftOutEditSchema) }),
  /** With `rejection`, the work cannot land whatever the gates say, and they have seldom run. */
  event('work_checked', {
    key,
    commit: text,
    tree: text,
    baseTree: text,
    rejection: feedback.nullable(),
    ignored: z.array(leftOutEditSchema),
    gates,
    files: z.array(changedFileSchema),
    weakened: z.array(weakenedCheckSchema),
    warnings: z.array(foundWarningSchema),
    needsProof: z.boolean(),
  }),
  /** The gates may have run again, to build. If one of them is red, nothing was measured. */
  event('work_proved', {
    key,
    mode: z.enum(PROOF_MODES),
    gates,
    proof: proofSchema.nullable(),
    specialCases: z.array(specialCaseSchema),
    remeasured: z.array(remeasuredSchema),
  }),
  /** The round for better tests led to no green work, so the work from before it goes on. */
  event('proof_retry_dropped', { key }),
  event('review_voided', { key }),
  event('work_rebased', { key, base: text, commit: text, conflicts: texts }),
  event('migrations_clashed', { key, clashes: z.array(clashSchema), wasRebased: z.boolean() }),
  event('landing_gated', { key, gates }),
  /** `commit` is the work with its tick in it. */
  event('landing_started', {
    key,
    commit: text,
    tree: text.nullable(),
    context: z
      .object({ description: text, list: text, hasTwin: z.boolean().optional(), ticked: z.array(text).optional() })
      .nullable(),
  }),
  event('feature_landed', { key }),
  event('feature_split', { key, parts: texts }),
  /** The user took the feature off the board, or marked it there as done, blocked or on hold. */
  event('feature_dropped', { key }),
  /** The board's entry under this key now describes other work. */
  event('feature_forgotten', { key }),
  /** A landed feature is open on the board again, and `sign` is the evidence that the user meant that. */
  event('feature_gone', { key, sign: z.enum(SIGNS) }),
  /** Nothing shows whether the target still has its change, so it stays done. */
  event('tick_believed', { key, id: text }),
  /**
   * Someone else moved the target. It no longer has the `missing` features, and has the `moved` ones in other commits.
   */
  event('target_checked', { head: text, missing: texts, moved: z.array(z.object({ key, base: text, commit: text })) }),
  /** It was ticked on the board while an agent or a gate ran, and has not landed. */
  event('tick_noticed', identity),
  event('status_published', { key, status: z.enum(['pending', 'in_progress', 'completed', 'blocked']) }),
] as const;

const steeringEvents = [
  event('comment_added', { key, about, text, place: codeLineSchema.nullable() }),
  /** The comments that were waiting move to the feature's attempt, for Lucy to deal with. */
  event('comments_delivered', { key }),
  /** The user ran `drop`. Unless `isOnBoard` is set, only the journal knows of that. */
  event('feature_cancelled', { ...identity, isOnBoard: z.boolean() }),
  event('feature_restored', { key }),
  /** A small change, or the follow-up to a comment on the feature `after`. */
  event('feature_requested', { ...identity, after: key.nullable() }),
  /** `from` is the key that it had, which only version 1 changed. `rewordings` is empty unless work on it has begun. */
  event('feature_reworded', { ...identity, from: key, rewordings: z.array(rewordingSchema) }),
  /** The board now has the feature's amended criteria, and so gives it this fingerprint. */
  event('amendments_published', identity),
  /** The user's word on a landed feature's reading, which is counted from 1. */
  event('reading_answered', { key, number, isMeant: z.boolean() }),
  event('features_renumbered', { features: z.array(z.object({ key, id: text })) }),
  /** The feature that these messages and comments were about has left the board. */
  event('remarks_dropped', { key, title: text, remarks: texts }),
  /** What `ask` has used since it last said so. */
  event('question_spent', { usage: usageSchema, usd: number.nullable() }),
] as const;

export const eventSchema = z.discriminatedUnion('type', [
  ...runEvents,
  ...turnEvents,
  ...featureEvents,
  ...steeringEvents,
  ...pullEvents,
]);

export type JournalEvent = z.infer<typeof eventSchema>;
export type EventOf<T extends JournalEvent['type']> = Extract<JournalEvent, { type: T }>;

export const stampSchema = z.object({
  /** Counted from 1. */
  seq: number,
  /** Epoch milliseconds. */
  at: number,
  /** The stage that the event moved each feature to, by key. A replay goes by this, and not by the table of stages. */
  moves: z.record(key, z.enum(STAGE_NAMES)).optional(),
});

/** An event as the journal holds it. */
export type JournalEntry = JournalEvent & z.infer<typeof stampSchema>;
