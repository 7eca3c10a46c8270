import { z } from 'zod';

export const COMMIT_TYPES = [
  'feat',
  'fix',
  'refactor',
  'perf',
  'docs',
  'test',
  'build',
  'ci',
  'style',
  'chore',
] as const;

// A list that is left out is empty, and any other value is null. A wrong type is refused, so that nothing is lost unsaid.
const list = <T extends z.ZodType>(item: T) => z.preprocess((value) => value ?? [], z.array(item));
const isLines = (value: unknown): value is string[] =>
  Array.isArray(value) && value.every((line) => typeof line === 'string');
const text = z.preprocess(
  (given) => (isLines(given) ? given.join('\n') || null : (given ?? null)),
  z.string().nullable(),
);
/** Things are known by the key `name`, so it cannot be null. If it is missing, the text under `source` stands in. */
const named = <T extends z.ZodType>(name: string, source: string, object: T) =>
  z.preprocess((given) => {
    const fields = z.record(z.string(), z.unknown()).safeParse(given).data;
    return fields ? { ...fields, [name]: fields[name] || fields[source] || 'Untitled' } : given;
  }, object);
const isBlank = (value: unknown) => typeof value === 'string' && value.trim() === '';
const orNull = <T extends z.ZodType>(type: T) =>
  z.preprocess((value) => (isBlank(value) ? null : (value ?? null)), type.nullable());
const sentence = z.string().trim();
const sentences = list(sentence).overwrite((all) => all.filter(Boolean));
const word = <const T extends [string, ...string[]]>(...words: T) =>
  z.preprocess((value) => (typeof value === 'string' ? value.toLowerCase() : value), z.enum(words));

const findingKeys = z.object({
  severity: word('blocker', 'major', 'minor'),
  title: z.string(),
  detail: text,
  path: text,
  line: orNull(z.number()),
});
const finding = named('title', 'detail', findingKeys);
const repeats = orNull(z.number()).describe('The number of the open finding that this raises again, if any');
const failure = named(
  'title',
  'detail',
  z.object({
    kind: word('code', 'test', 'environment', 'flaky'),
    title: z.string(),
    detail: text,
    feature: orNull(z.string()).describe('The id of a feature, if this shows one of its criteria to be false'),
    index: orNull(z.number()).describe("That criterion's number"),
  }),
);
const isRecord = (value: unknown): value is Record<string, unknown> => typeof value === 'object' && value !== null;
const verdict = z.preprocess(
  // A withdrawn criterion is neither met nor unmet.
  (given) => (isRecord(given) && given.withdrawn === true ? { met: null, ...given } : given),
  z.object({
    index: z.number(),
    met: z.boolean().nullable(),
    evidence: text,
    withdrawn: orNull(z.boolean()).describe('True only if the user has taken this criterion back'),
    reworded: z
      .preprocess((given) => given || null, orNull(sentence))
      .describe('Its new words, only if the user has changed it'),
  }),
);
const filled = sentence.min(1);
const reading = z.object({ index: z.coerce.number(), example: filled, does: filled, could_mean: filled });
/** A reading holds nothing up, so one that is malformed is left out and costs no second turn. */
const readings = z.preprocess(
  (given) => [given].flat().filter((one) => reading.safeParse(one).success),
  z.array(reading),
);
const check = named(
  'title',
  'expect',
  z.object({
    feature: orNull(z.string()).describe("The feature's id"),
    index: orNull(z.number()).describe('The number of the criterion that this shows, if any'),
    title: z.string(),
    run: orNull(z.string()).describe('A shell command. Null if this is a page'),
    page: orNull(sentence).describe('A path of the app, such as /cart. Null if this is a command'),
    expect: orNull(z.string()).describe('Text that the output or the page must hold'),
  }),
);
const proposedGates = list(named('name', 'run', z.object({ name: z.string(), run: z.string().min(1) })));

const featureDraft = z.object({
  key: z.string(),
  title: z.string().min(1),
  description: text,
  acceptance_criteria: list(z.string()),
  technical_notes: text,
  category: text.describe('core, ui, api, auth, data or infra'),
  priority: text.describe('high, medium or low'),
  estimated_complexity: text.describe('small, medium or large'),
  dependencies: list(z.string()).describe('Keys of other features in this sprint, or ids already on the board'),
  files_affected: list(z.string()),
});
const sprintDraft = named(
  'name',
  'goal',
  z.object({ name: z.string(), goal: text, features: list(named('key', 'title', featureDraft)) }),
);

export const replySchemas = {
  scout: z.object({ guide: text, setup: text, start: text, gates: proposedGates }),
  jeff: z
    .object({
      questions: list(z.object({ question: z.string(), options: list(z.string()) })),
      proposal: text,
      assumptions: sentences,
    })
    .refine((reply) => reply.questions.length > 0 || reply.proposal, 'Give either questions or a proposal'),
  robin: z.object({
    plan: text,
    responses: list(z.string()),
    setup: text,
    start: text,
    gates: proposedGates,
    sprint: sprintDraft,
  }),
  neo: z.object({ summary: text, findings: list(finding) }),
  lucy: z.object({
    outcome: word('done', 'blocked', 'question'),
    summary: text,
    notes: text,
    untested_because: orNull(sentence),
    overview: orNull(sentence),
    commit_type: orNull(word(...COMMIT_TYPES)),
    commit_subject: orNull(sentence),
    criteria_changed: orNull(z.boolean()),
  }),
  peter: z.object({
    summary: text,
    findings: list(named('title', 'detail', findingKeys.extend({ repeats }))),
    criteria: list(verdict),
    readings,
    judgements: list(z.object({ index: z.number(), justified: z.boolean(), reason: text })),
  }),
  amy: z.object({
    summary: text,
    failures: list(failure),
    checks: list(check),
    not_tried: sentences,
    observations: sentences,
  }),
};

export type Persona = keyof typeof replySchemas;
export const PERSONAS = Object.keys(replySchemas) as readonly Persona[];

/** Lucy is asked for `replies` only when she has comments on a pull request to deal with. */
export const lucyWithReplies = replySchemas.lucy.extend({
  replies: z.array(z.object({ comment: z.number(), text: z.string() })).nullish(),
});
export type LucyReply = z.infer<typeof lucyWithReplies>;

export type Reply<P extends Persona> = z.infer<(typeof replySchemas)[P]>;
export type Finding = z.infer<typeof finding>;
export type FeatureDraft = z.infer<typeof featureDraft>;
export type SprintDraft = z.infer<typeof sprintDraft>;

export function isSerious({ severity }: Finding): boolean {
  return severity !== 'minor';
}

export function isEvidence(text: string | null): text is string {
  return text !== null && /[\p{L}\d]/u.test(text) && !/^\W*(null|none|n\/a)\W*$/i.test(text);
}

export function personaName(persona: string): string {
  return persona.charAt(0).toUpperCase() + persona.slice(1);
}

/** A feature that the harness or the user adds, with no plan behind it. */
export function draftOf(title: string, fields: Partial<FeatureDraft>): FeatureDraft {
  return featureDraft.parse({ key: title, title, ...fields });
}
