import type { Attention } from '../model/attention.ts';
import { clip, oneLine } from '../text/printable.ts';
import { nameSome } from '../text/quantities.ts';

export const ATTENTION_HEADING = 'Needs your attention';
export const NO_ATTENTION = 'Nothing needs your attention.';

/** As the desk and the page head an entry. */
export const KIND_NAMES: Record<Attention['kind'], string> = {
  blocked: 'Blocked',
  unverified: 'Not fully checked',
  overridden: 'Landed over objections',
  gates_changed: 'Gates changed',
  old_test_broken: 'Old test broken',
  weakened_check: 'Weakened check',
  special_case: 'Special case',
  unproven: 'Not shown to be tested',
  not_tried: 'Not shown to work',
  other_reading: 'Is this what you meant?',
  amended: 'Criterion changed',
  not_run: 'No test runs this',
  not_measured: 'Not measured',
  flaky: 'Flaky gate',
  left_out: 'Edit left out',
  gate_left_out: 'Gate left out',
  unnoticed_break: 'Unnoticed break',
  finding: 'Finding',
  observation: 'Noticed',
};

const LONGEST_TEXT = 600;
/** The kinds that say what a feature is. Any other is called by its own name. */
const STATES: Partial<Record<Attention['kind'], string>> = {
  blocked: 'blocked',
  not_tried: 'not shown to work',
  unverified: 'not fully checked',
  overridden: 'landed over objections',
  unproven: 'not shown to be tested',
};

/** A line for each entry. Features of which the same is said share one. */
export function attentionLines(entries: Attention[]): string[] {
  const groups = new Map<string, { entry: Attention; ids: string[] }>();
  for (const entry of entries) {
    const same = JSON.stringify({ ...entry, feature: null });
    const group = groups.get(same) ?? { entry, ids: [] };
    if (entry.feature !== null) group.ids.push(entry.feature);
    groups.set(same, group);
  }
  return [...groups.values()].map(({ entry, ids }) => oneLine(`${subjectOf(entry, ids)}: ${detailOf(entry)}`));
}

/** How to answer without the TUI; null if nothing asks. */
export function howToAnswer(entries: Attention[]): string | null {
  return entries.some(({ kind }) => kind === 'other_reading')
    ? '`harness meant ID yes` keeps a feature as it is, and `harness meant ID no` has the other reading built.'
    : null;
}

function subjectOf({ kind }: Attention, ids: string[]): string {
  const label = STATES[kind] ?? kind.replaceAll('_', ' ');
  const names = nameSome(ids);
  if (ids.length === 0) return label.charAt(0).toUpperCase() + label.slice(1);
  return kind in STATES ? `${names} ${ids.length > 1 ? 'are' : 'is'} ${label}` : `${names}, ${label}`;
}

function detailOf({ text, path, line }: Attention): string {
  const place = path === null || text.includes(path) ? '' : ` (${path}${line === null ? '' : `:${line}`})`;
  return clip(text, LONGEST_TEXT) + place;
}
