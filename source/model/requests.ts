import { z } from 'zod';
import { foundPullSchema, pullNewsSchema } from './pull-events.ts';
import { choiceSchema, codeLineSchema, usageSchema } from './schemas.ts';

/** What a TUI or a command asks of the lock's holder. A `feature` is a key or an id. */
export const requestSchema = z.discriminatedUnion('type', [
  /** A null `id` means the oldest open checkpoint. `unattended`: and do not ask again. */
  z.object({
    type: z.literal('answer'),
    id: z.string().nullable(),
    choice: choiceSchema,
    text: z.string(),
    unattended: z.boolean(),
    by: z.enum(['user', 'phone']).default('user'),
  }),
  z.object({
    type: z.literal('say'),
    text: z.string(),
    feature: z.string().nullable(),
    interrupt: z.boolean(),
    once: z.boolean().default(false),
  }),
  /** Takes back the messages about this feature, or all of them. */
  z.object({ type: z.literal('withdraw'), feature: z.string().nullable() }),
  z.object({ type: z.literal('pause'), paused: z.boolean() }),
  z.object({ type: z.literal('stop') }),
  z.object({ type: z.literal('retry'), feature: z.string() }),
  z.object({ type: z.literal('undo'), feature: z.string() }),
  /** New caps for the run; null leaves one as it is. */
  z.object({
    type: z.literal('budget'),
    tokens: z.number().positive().nullable(),
    usd: z.number().positive().nullable(),
  }),
  /** The user has set these keys in this file. */
  z.object({ type: z.literal('config'), file: z.string(), paths: z.array(z.array(z.string())) }),
  /** From `follow`: take in this news, and work on our open pull requests too. */
  z.object({ type: z.literal('follow'), news: z.array(pullNewsSchema), found: z.array(foundPullSchema) }),
  z.object({ type: z.literal('add'), title: z.string().min(1), criteria: z.array(z.string()) }),
  z.object({ type: z.literal('comment'), feature: z.string(), text: z.string(), at: codeLineSchema.nullable() }),
  /** Answers "Is this what you meant?". A null `number` means the feature's one open question. */
  z.object({ type: z.literal('meant'), feature: z.string(), number: z.number().nullable(), isMeant: z.boolean() }),
  z.object({ type: z.literal('drop'), feature: z.string() }),
  z.object({ type: z.literal('move'), feature: z.string(), direction: z.enum(['up', 'down']) }),
  z.object({ type: z.literal('reword'), feature: z.string(), title: z.string(), criteria: z.array(z.string()) }),
  /** `code "TEXT"`, while a runner is alive. */
  z.object({ type: z.literal('change'), text: z.string() }),
  /** From `ask`: count this toward the run. It is refused once the run has reached a cap. */
  z.object({ type: z.literal('spend'), usage: usageSchema, usd: z.number().nullable() }),
]);
export type RunRequest = z.input<typeof requestSchema>;
export type RequestOf<T extends RunRequest['type']> = Extract<RunRequest, { type: T }>;

/** `features`: the ids of those that an undo takes back, a drop sets free, or the request has added or reworded. */
export const responseSchema = z.object({
  ok: z.boolean(),
  message: z.string(),
  features: z.array(z.string()).optional(),
});
export type RunResponse = z.infer<typeof responseSchema>;
