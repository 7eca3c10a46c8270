import type { Config } from '../config/schema.ts';
import type { Entry } from '../model/events.ts';
import { landedCommit } from '../model/features.ts';
import type { GateResult } from '../model/gates.ts';
import { personaName } from '../model/replies.ts';
import { verdictOf } from '../model/review.ts';
import type { State } from '../model/state.ts';
import { clip, oneLine } from '../text/printable.ts';
import { formatDuration } from '../text/quantities.ts';
import { shareSpent, WARNING_SHARE } from '../workflow/budget.ts';
import { gistOf } from './artifact-text.ts';

/** What a foreground run prints for an event. */
export function narrate(entry: Entry, state: State, before: State, config: Config): string[] {
  const step = 'step' in entry ? before.steps.find(({ id }) => id === entry.step) : undefined;
  const key = ('key' in entry && entry.key) || ('feature' in entry && entry.feature) || step?.feature;
  const subject = key ? oneLine(state.features[key]?.id ?? key) : (before.run?.phase ?? 'run');
  const text = describe(entry, state, before, config);
  if (text && entry.type === 'runner_started') return [text];
  return text ? [`${subject}  ${clip(text, 1500).replaceAll('\n', `\n${' '.repeat(subject.length + 4)}`)}`] : [];
}

function describeGates(gates: GateResult[]): string | null {
  const results = gates.map(
    ({ name, passed, flaky }) => `${name} ${passed ? 'passed' : 'failed'}${flaky ? ' (flaky)' : ''}`,
  );
  return gates.length > 0 ? `Gates: ${results.join(', ')}` : null;
}

function describe(entry: Entry, state: State, before: State, config: Config): string | null {
  const record = 'key' in entry ? state.features[entry.key] : undefined;
  switch (entry.type) {
    case 'runner_started':
      if (entry.vcs === 'off') return 'Editing in place (--vcs off): this cannot roll back.';
      return entry.target === null
        ? 'There is no git here, so work is tracked in a private snapshot.'
        : `Landing on ${entry.target}.`;
    case 'feature_started':
      return oneLine(record?.title ?? '');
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
    case 'usage_reported':
      return shareSpent(before, config) < WARNING_SHARE && shareSpent(state, config) >= WARNING_SHARE
        ? `${WARNING_SHARE * 100}% of the budget is spent.`
        : null;
    case 'work_checked':
      return [
        ...entry.warnings,
        entry.rejection ? `Refused (${entry.rejection.from}): ${entry.rejection.text}` : describeGates(entry.gates),
      ]
        .filter(Boolean)
        .join('\n');
    case 'baseline_checked':
    case 'sprint_gated':
    case 'landing_gated':
      return describeGates(entry.gates);
    case 'work_rebased':
      return entry.conflicts.length > 0 ? `Conflicts go back to Lucy: ${entry.conflicts.join(', ')}` : null;
    case 'feature_landed':
      return record
        ? `Completed, ${verdictOf(record)}: ${landedCommit(record)?.slice(0, 7) ?? 'no commit was needed'}`
        : null;
    case 'status_published':
      return entry.status === 'blocked' ? `Blocked: ${record?.blockedReason}` : null;
    case 'sprint_saved':
      return `${entry.sprint} is on the board.`;
    case 'pause_set':
      return entry.paused ? 'Paused. `harness resume` goes on.' : null;
    default:
      return null;
  }
}
