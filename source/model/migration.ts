// Turns the entries of a version 1 journal, as either release wrote them, into those of version 2. Each entry becomes
// exactly one, since an entry's number names a step, a transcript, a checkpoint or a run.
//
// Version 1 did not record the moves between stages, so they are worked out with today's table. A test holds the moves
// of the stored runs. If a change to the table alters them, give the entries their old `moves` here.

import { z } from 'zod';
import { concernsOf } from './concerns.ts';
import { allPassed, describeRedGates, gateResultSchema } from './gates.ts';
import { attemptOf, type State } from './state.ts';
import { RED_BEFORE_WORK } from './trial.ts';

const storedSchema = z.record(z.string(), z.unknown());
type Stored = z.infer<typeof storedSchema>;

/** `state` is what the earlier entries came to. */
type Migration = (entry: Stored, state: State) => Stored;

function withDefaults(defaults: Stored): Migration {
  return (entry) => ({ ...defaults, ...entry });
}

const sentences = z.array(z.string()).default([]);

function migrateResult(entry: Stored, state: State): Stored {
  const result = storedSchema.parse(entry.result);
  if (result.persona === 'scout') return { ...entry, result: { corrections: [], ...result } };
  if (result.persona === 'amy')
    return { ...entry, result: { ...result, confirmed: storedSchema.parse(result.reply).confirmed } };
  if (result.persona !== 'peter') return entry;
  // Peter was shown the first concerns of the work, in order, and version 1 stored only their sentences.
  const feature = state.steps.find(({ id }) => id === entry.step)?.feature ?? null;
  const concerns = concernsOf(attemptOf(state, feature)).slice(0, sentences.parse(result.concerns).length);
  return { ...entry, result: { doubts: [], usersWords: [], ...result, concerns } };
}

/** In version 1, the persona's name decided what its turn might do. */
function migrateStep(entry: Stored): Stored {
  const isLucy = entry.actor === 'lucy';
  return { ...entry, writes: isLucy || entry.actor === 'amy', savesWork: isLucy, keepsConversation: isLucy };
}

function migrateCheck(entry: Stored): Stored {
  const weakened = sentences.parse(entry.weakened).map((text) => ({ how: 'recorded', text }));
  const warnings = sentences.parse(entry.warnings).map((text) => ({ kind: 'recorded', text }));
  return { needsProof: false, ignored: [], ...entry, weakened, warnings };
}

/** Version 1 measured no lines. */
function migrateProof(entry: Stored): Stored {
  const proof = storedSchema.nullable().parse(entry.proof);
  if (proof === null) return { ...entry, remeasured: [] };
  const breaks = { ...storedSchema.parse(proof.breaks), skipped: 0 };
  return { ...entry, remeasured: [], proof: { ...proof, breaks, lines: null, omissions: [], excuses: [] } };
}

/** The first release ran the gates in place of a trial, and this one event also asked about those that were red. */
function migrateBaseline(entry: Stored, { run }: State): Stored {
  const gates = z.array(gateResultSchema).parse(entry.gates);
  const status = run?.trial.status;
  if (status === 'done' || (status === 'due' && allPassed(gates))) return { type: 'trial_settled' };
  // An unattended run answers for itself, so its question need not stay open under the same id.
  if (status === 'recheck' || run?.options.unattended) return { type: 'trial_ended', gates, obstacle: null };
  const question = { cause: 'red_baseline', title: RED_BEFORE_WORK, detail: describeRedGates(gates) };
  return { type: 'checkpoint_opened', checkpoint: { ...question, without: ['skip'] } };
}

/** Version 1 knew a comment without its thread, and only by its last line. */
function migrateFollowUp(entry: Stored): Stored {
  const items = z.array(storedSchema).parse(entry.items);
  const migrate = (comment: Stored) => {
    const place = storedSchema.nullable().parse(comment.place);
    return { ...comment, place: place && { ...place, startLine: null }, thread: [] };
  };
  return { ...entry, items: items.map((item) => (item.kind === 'comment' ? migrate(item) : item)) };
}

const NO_ACCESS = { write: [], read: [], env: [] };

const MIGRATIONS: Record<string, Migration> = {
  baseline_checked: migrateBaseline,
  checkpoint_answered: (entry, { checkpoints }) =>
    // The question is not open if it was about an unattended baseline, or about terms that a small change had settled meanwhile.
    checkpoints.some(({ id }) => id === entry.id) ? entry : { type: 'time_passed' },
  comment_added: withDefaults({ about: null }),
  feature_reworded: withDefaults({ rewordings: [] }),
  feature_split: withDefaults({ parts: [] }),
  fixes_added: withDefaults({ failures: [] }),
  follow_up_added: migrateFollowUp,
  landing_started: withDefaults({ tree: null, context: null }),
  message_sent: withDefaults({ once: false, about: null }),
  plan_edited: withDefaults({ changes: null, touchesSprint: false }),
  reply_received: migrateResult,
  run_started: (entry) => ({ ...entry, isOfFirstRelease: !('tag' in storedSchema.parse(entry.options)) }),
  step_started: migrateStep,
  terms_changed: (entry) => ({ ...entry, terms: { access: NO_ACCESS, ...storedSchema.parse(entry.terms) } }),
  turn_replied: migrateResult,
  work_checked: migrateCheck,
  work_proved: migrateProof,
  work_saved: withDefaults({ isIdle: false, dropped: [] }),
};

/** Version 1 knew a failed set-up, and a refused commit, only by their names. */
function markBuiltIn(entry: Stored): Stored {
  const results = z.array(storedSchema).safeParse(entry.gates).data;
  const isBuiltIn = ({ name, run, passed }: Stored) =>
    passed === false && (name === 'setup' || (name === 'commit' && run === 'git commit'));
  return results
    ? { ...entry, gates: results.map((one) => (isBuiltIn(one) ? { ...one, builtIn: one.name } : one)) }
    : entry;
}

/** The event of a version 1 entry, as version 2 has it. The caller validates it. */
export function migrateEvent(json: unknown, state: State): Stored {
  const entry = markBuiltIn(storedSchema.parse(json));
  return MIGRATIONS[String(entry.type)]?.(entry, state) ?? entry;
}
