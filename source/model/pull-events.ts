import { z } from 'zod';
import { identitySchema } from './schemas.ts';

const text = z.string();
const pull = z.number();
const onForge = { number: z.number(), url: text, branch: text, base: text, draft: z.boolean() };

/** Something on a pull request that needs work. Only text that a model may read gets this far. */
const followUpItem = z.discriminatedUnion('kind', [
  z.object({ kind: z.literal('conflict'), id: text }),
  z.object({ kind: z.literal('check'), id: text, name: text, commit: text, log: text }),
  z.object({
    kind: z.literal('comment'),
    id: text,
    author: text,
    isBot: z.boolean(),
    body: text,
    commit: text.nullable(),
    place: z
      .object({ path: text, startLine: z.number().nullable(), line: z.number().nullable(), diff: text })
      .nullable(),
    /** The comments before it. A stranger's has no body. */
    thread: z.array(z.object({ author: text, body: text.nullable() })),
  }),
]);
export type FollowUpItem = z.infer<typeof followUpItem>;
export type CommentItem = Extract<FollowUpItem, { kind: 'comment' }>;

const count = z.number().int().min(0).max(9999);

/** What a pull request has had so far: its rounds, those of them that cost a turn, and the checks and conflicts in them. */
export const tallySchema = z.object({ rounds: count, paid: count, handled: z.array(text) });
export type Tally = z.infer<typeof tallySchema>;

/** A pull request of ours that another clone opened. `rounds` are those that its commits show. */
export const foundPullSchema = z.object({
  ...onForge,
  features: z.array(identitySchema),
  board: text,
  hasTicks: z.boolean(),
  commit: text,
  baseCommit: text,
  rounds: count,
});
export type FoundPull = z.infer<typeof foundPullSchema>;

/** What a look at the forge found that the journal does not know. */
export const pullNewsSchema = z.object({
  pull,
  state: z.enum(['open', 'merged', 'closed']),
  base: text,
  items: z.array(followUpItem),
  tally: tallySchema.nullish(),
});
export type PullNews = z.infer<typeof pullNewsSchema>;

export const pullEvents = [
  /** This is journalled before anything is pushed. With `--pr-each`, it also gives the one feature its receipt. */
  z.object({
    type: z.literal('pull_request_proposed'),
    keys: z.array(text),
    board: text,
    hasTicks: z.boolean(),
    branch: text,
    base: text,
    commit: text,
  }),
  z.object({
    type: z.literal('pull_request_opened'),
    pull,
    ...onForge,
  }),
  /** The checkout's board has uncommitted edits, and the pull request changes that file too. */
  z.object({ type: z.literal('board_left_edited'), pull }),
  /** The user skipped its push, or another clone has meanwhile opened the `rival` for the same work. */
  z.object({ type: z.literal('pull_request_declined'), pull, rival: z.number().optional() }),
  z.object({ type: z.literal('pull_request_found'), ...foundPullSchema.shape }),
  /** Another clone has done rounds on it. */
  z.object({ type: z.literal('rounds_found'), pull, tally: tallySchema }),
  /** Someone gave it another base on the forge. */
  z.object({ type: z.literal('pull_request_moved'), pull, base: text }),
  z.object({ type: z.literal('pull_request_ended'), pull, state: z.enum(['merged', 'closed']) }),
  z.object({ type: z.literal('pull_request_settled'), pull }),
  /** A run with `--pr` has ended with nothing to propose. */
  z.object({ type: z.literal('pull_request_needless') }),
  /** With `alone`, `follow` holds the lock itself, and leaves the saved run's own work as it is. */
  z.object({ type: z.literal('following_started'), alone: z.boolean() }),
  z.object({ type: z.literal('follow_up_added'), pull, items: z.array(followUpItem), isOverLimit: z.boolean() }),
  z.object({ type: z.literal('follow_up_taken'), key: text, lane: z.number() }),
  /** `stale`: the ids of the items that git shows to be out of date. */
  z.object({
    type: z.literal('follow_up_started'),
    key: text,
    head: text,
    merging: text.nullable(),
    stale: z.array(text),
  }),
  z.object({ type: z.literal('follow_up_failed'), key: text, reason: text }),
  /** `commit` is what was pushed, or null if nothing was changed. */
  z.object({ type: z.literal('follow_up_finished'), key: text, commit: text.nullable() }),
  z.object({ type: z.literal('follow_up_reported'), key: text }),
] as const;
