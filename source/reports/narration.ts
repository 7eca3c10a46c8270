import type { Config } from '../config/schema.ts';
import { type Attention, attentionFromProof, describeLeftOutGate } from '../model/attention.ts';
import { describeAnswer, termsCheckpoint } from '../model/checkpoints.ts';
import type { EventOf, JournalEntry } from '../model/events.ts';
import { describeOutcome, describeRedGates, type GateResult } from '../model/gates.ts';
import { BELIEVED, describeSign } from '../model/gone.ts';
import { countHeld, describeStartFailure } from '../model/kept-checks.ts';
import { plainResult } from '../model/plain-words.ts';
import { landedCommit } from '../model/receipt.ts';
import { personaName } from '../model/replies.ts';
import type { State } from '../model/state.ts';
import { describeDropped } from '../model/steering.ts';
import { nameTests } from '../model/trial.ts';
import { describeWarning } from '../model/warnings.ts';
import { summariseProof } from '../pipeline/briefs/proof-text.ts';
import { describeClash } from '../pipeline/deliver/decision.ts';
import { changesBetween, describeChanges } from '../pipeline/terms/changes.ts';
import { budgetWarning } from '../pipeline/turns/budget.ts';
import { gistOf } from '../pipeline/turns/reply-gist.ts';
import { clip, oneLine } from '../text/printable.ts';
import { formatDuration } from '../text/quantities.ts';
import { describePullEvent } from './pull-status.ts';

/** What a foreground run prints for an event. */
export function narrate(entry: JournalEntry, state: State, before: State, config: Config): string[] {
  const aboutPull = describePullEvent(entry, state);
  if (aboutPull) return [aboutPull];
  const step = 'step' in entry ? before.steps.find(({ id }) => id === entry.step) : undefined;
  const key = ('key' in entry && entry.key) || ('feature' in entry && entry.feature) || step?.feature;
  const id = entry.type === 'tick_believed' ? entry.id : key && (state.attempts[key] ?? before.attempts[key])?.id;
  const subject = key ? oneLine(id || key) : (before.run?.phase ?? 'run');
  const text = describe(entry, state, before, config);
  if (text && entry.type === 'runner_started') return [text];
  return text ? [`${subject}  ${clip(text, 1500).replaceAll('\n', `\n${' '.repeat(subject.length + 4)}`)}`] : [];
}

function describeGates(gates: GateResult[]): string | null {
  const results = gates.map((gate) => `${gate.name} ${describeOutcome(gate)}`);
  return gates.length > 0 ? `Gates: ${results.join(', ')}` : null;
}

function describeNewTerms({ by, terms }: EventOf<'terms_changed'>, state: State, before: State): string {
  const taken = by === 'start' || !before.terms ? [] : describeChanges(changesBetween(before.terms.inForce, terms));
  const lines = taken.length > 0 ? ["The run's terms have changed:", ...taken] : [];
  const [open, earlier] = [termsCheckpoint(state), termsCheckpoint(before)];
  if (open && (open.id !== earlier?.id || by === 'start' || by === 'resume')) {
    const answers = `\`harness approve --id ${open.id}\` takes the change, and \`harness skip --id ${open.id}\` keeps the old terms.`;
    lines.push(`${open.title}:`, open.detail, answers);
  } else if (earlier && !open) lines.push('No change to the terms is waiting any more.');
  return lines.join('\n');
}

function describe(entry: JournalEntry, state: State, before: State, config: Config): string | null {
  const attempt = 'key' in entry ? state.attempts[entry.key] : undefined;
  switch (entry.type) {
    case 'runner_started':
      if (entry.vcs === 'off') return 'Editing in place (--vcs off): this cannot roll back.';
      return entry.target === null
        ? 'There is no git here, so work is tracked in a private snapshot.'
        : `Landing on ${entry.target}.`;
    case 'feature_started':
      return oneLine(attempt?.title ?? '');
    case 'work_lost':
      return describeWarning({ kind: 'work_lost', branch: entry.branch });
    case 'step_started':
      return entry.actor === 'gates'
        ? null
        : `${personaName(entry.actor)} starts round ${entry.round} on ${entry.provider}`;
    case 'turn_replied':
      return `${personaName(entry.result.persona)}: ${gistOf(entry.result) || 'Done.'}`;
    case 'turn_failed': {
      const provider = before.steps.find(({ id }) => id === entry.step)?.provider ?? '';
      const wait = (state.waits[provider]?.until ?? 0) - entry.at;
      return `The turn failed (${entry.failure}): ${entry.message}${wait > 0 ? `\nTrying ${provider} again in ${formatDuration(wait)}.` : ''}`;
    }
    case 'usage_reported': {
      const warning = budgetWarning(before, state, config);
      return warning && `${warning}.`;
    }
    case 'work_checked':
      return [
        ...entry.warnings.map(describeWarning),
        entry.rejection ? `Refused (${entry.rejection.from}): ${entry.rejection.text}` : describeGates(entry.gates),
        describeRedGates(entry.gates),
      ]
        .filter(Boolean)
        .join('\n');
    case 'optional_gates_tried':
      return entry.leftOut.map(describeLeftOutGate).join('\n');
    case 'work_proved': {
      const { proof, gates } = entry;
      if (!proof) return describeRedGates(gates);
      const told = Object.values(state.run?.attention ?? {}).flat();
      const isTold = ({ isCommon, text }: Attention) => isCommon && told.some((earlier) => earlier.text === text);
      const entries = attentionFromProof(proof, null);
      return (proof.grade === 'proven' || entries.length > 0) && !entries.some(isTold) ? summariseProof(proof) : null;
    }
    case 'proof_retry_dropped':
      return 'The round for better tests led to no green work, so the work from before it goes on.';
    case 'trial_reached':
      return `Trying before any work: ${entry.what}`;
    case 'trial_ended':
      return entry.obstacle ? `${entry.obstacle.title}, so Lucy cannot start.` : describeGates(entry.gates);
    case 'failures_accepted':
      return `Only new failures count. Accepted as red: ${nameTests(state.run?.trial.accepted ?? [])}`;
    case 'sprint_gated':
    case 'landing_gated':
      return [describeGates(entry.gates), describeRedGates(entry.gates)].filter(Boolean).join('\n');
    case 'checks_run': {
      const sequel = state.run?.test.step === 'correction' ? ' The rest go back to her.' : '';
      return `${countHeld(entry.results)}.${sequel}${entry.startFailure ? `\n${describeStartFailure(entry.startFailure)}` : ''}`;
    }
    case 'migrations_clashed':
      return `It goes back to Lucy: ${entry.clashes.map(describeClash).join(' ')}`;
    case 'work_rebased':
      return entry.conflicts.length > 0 ? `Conflicts go back to Lucy: ${entry.conflicts.join(', ')}` : null;
    case 'feature_landed':
      return attempt
        ? `Completed, ${plainResult(attempt).words}: ${landedCommit(attempt)?.slice(0, 7) ?? 'no commit was needed'}`
        : null;
    case 'feature_dropped':
      return `${entry.key in state.steering.dropped ? 'It is dropped' : 'The board has withdrawn it'}, so work on it stops.${attempt?.work ? ` What was done is on ${attempt.work.branch}.` : ''}`;
    case 'comments_delivered':
      return 'Your comment goes to Lucy.';
    case 'target_checked': {
      const ids = entry.missing.map((key) => oneLine(state.attempts[key]?.id ?? key));
      return ids.length > 0
        ? `Open again, because ${state.run?.target} no longer has their code: ${ids.join(', ')}`
        : null;
    }
    case 'feature_gone':
      return `It is open again, because ${describeSign(entry.sign, state.run?.target ?? 'the branch')}.`;
    case 'tick_believed':
      return BELIEVED;
    case 'status_published':
      return entry.status === 'blocked' ? `Blocked: ${attempt?.blockedReason}` : null;
    case 'sprint_saved':
      return `${entry.sprint} is on the board.`;
    case 'remarks_dropped':
      return oneLine(describeDropped(entry));
    case 'checkpoint_answered': {
      const checkpoint = entry.by === 'phone' && before.checkpoints.find(({ id }) => id === entry.id);
      return checkpoint ? oneLine(describeAnswer(checkpoint, entry.choice, ' from the phone')) : null;
    }
    case 'lane_warned':
      return oneLine(entry.text);
    case 'config_refused':
      return `The config was not taken, so the run goes on with the last good one.\n${entry.problem}`;
    case 'terms_changed':
      return describeNewTerms(entry, state, before);
    case 'pause_set':
      return entry.paused ? 'Paused. `harness resume` goes on.' : null;
    default:
      return null;
  }
}
