import { valueAt } from '../../config/key-paths.ts';
import { termsCheckpoint } from '../../model/checkpoints.ts';
import type { State } from '../../model/state.ts';
import type { TermChange, Terms } from '../../model/terms.ts';
import type { Handlers } from '../stage.ts';
import { newCheckpoint, noteGateChanges } from '../state-edits.ts';
import { describeChanges, gateChangesBetween, gatesIn, isSameChange, withChanges } from './changes.ts';

/** The terms that a run is held to, and the changes to them that wait for the user. */
export const termsHandlers = {
  events: {
    terms_changed(state, { by, terms, waiting }) {
      const known = state.terms;
      if (known && by !== 'start') noteNewGates(state, known.inForce, terms, by === 'harness');
      if (known) endWaitsForOverage(state, known.inForce, terms);
      const skipped = by === 'start' ? [] : (known?.waiting.filter((change) => change.skipped) ?? []);
      const asked = waiting.filter((change) => !skipped.some((old) => isSameChange(old, change)));
      state.terms = {
        inForce: terms,
        waiting: waiting.map((change) => ({ ...change, skipped: !asked.includes(change) })),
        unwatched: by !== 'start' && by !== 'resume' && Boolean(known?.unwatched),
      };
      askAbout(state, asked);
    },
  },

  answers: {
    terms(state, { choice }) {
      const known = state.terms;
      if (!known) return;
      const asked = known.waiting.filter(({ skipped }) => !skipped);
      const inForce = choice === 'approve' ? withChanges(known.inForce, asked) : known.inForce;
      const left = choice === 'approve' ? known.waiting.filter(({ skipped }) => skipped) : known.waiting;
      noteNewGates(state, known.inForce, inForce, false);
      endWaitsForOverage(state, known.inForce, inForce);
      const waiting = left.map((change) => ({ ...change, skipped: true }));
      state.terms = { ...known, inForce, waiting };
      askAbout(state, []);
    },
  },
} satisfies Handlers;

/** Each new set of changes gets a checkpoint with a new id, so that an answer to the old one cannot approve it. */
function askAbout(state: State, changes: TermChange[]): void {
  const detail = [...describeChanges(changes), 'The old terms hold until you approve.'].join('\n');
  if (termsCheckpoint(state)?.detail === detail) return;
  state.checkpoints = state.checkpoints.filter(({ cause }) => cause !== 'terms');
  const title = "The run's terms were changed on disk";
  if (changes.length > 0) state.checkpoints.push(newCheckpoint(state, { cause: 'terms', title, detail }));
}

/** A provider that was held at its subscription's limit may be free once paid usage is allowed. */
function endWaitsForOverage(state: State, before: Terms, after: Terms): void {
  const allowsOverage = (terms: Terms) => valueAt(terms, ['budget', 'overage']) === true;
  if (allowsOverage(after) && !allowsOverage(before)) state.waits = {};
}

/** Notes a change of gates for the receipts of the features in hand, and of those that land later in this run. */
function noteNewGates({ run, attempts }: State, before: Terms, after: Terms, isOurs: boolean): void {
  const isFirst = isOurs && gatesIn(before.gates).length === 0;
  if (!run || run.phase === 'plan' || isFirst) return;
  const changes = gateChangesBetween(gatesIn(before.gates), gatesIn(after.gates));
  run.gateChanges.push(...changes);
  for (const attempt of Object.values(attempts)) if (attempt.stage !== 'landed') noteGateChanges(attempt, changes);
}
