import type { Evidence } from '../../model/attempt.ts';
import { type Attention, attentionFromProof } from '../../model/attention.ts';
import { unclearedAttention } from '../../model/concerns.ts';
import { openFindings, placeOfFinding } from '../../model/findings.ts';
import { attentionOf } from '../../model/work-attention.ts';
import { KIND_NAMES } from '../../reports/attention-text.ts';
import type { SideNote } from '../store/state.ts';
import type { Note } from './rows.ts';

const MOST_GAPS = 200;
/** A receipt lists only some entries of these kinds. The diff takes more from the proof and the review. */
const SAID_IN_FULL: Attention['kind'][] = ['finding', 'not_run', 'unnoticed_break', 'not_measured'];
/** The text of these says what they are, so a label would say it twice. */
const NAME_THEMSELVES: Attention['kind'][] = ['unnoticed_break', 'not_run', 'other_reading'];

/** What the proof and Peter found in a feature's work, landed or not. */
export function notesOn(work: Evidence): Note[] {
  const { id, proof } = work;
  const measured = proof ? attentionFromProof(proof, id, MOST_GAPS) : [];
  const entries = [
    ...attentionOf(work).filter(({ kind }) => !SAID_IN_FULL.includes(kind)),
    ...unclearedAttention(work),
    ...measured.filter(({ kind }) => kind !== 'old_test_broken'),
  ];
  const distinct = new Map(entries.map((entry) => [JSON.stringify(entry), entry]));
  return [
    ...[...distinct.values()].map(({ kind, text, path, line }): Note => {
      const label = NAME_THEMSELVES.includes(kind) ? '' : `${KIND_NAMES[kind]}: `;
      return { path, line, text: label + text, role: 'warning' };
    }),
    ...openFindings(work).map((finding): Note => {
      const { severity, title, detail } = finding;
      const text = [`Peter, ${severity}: ${title}`, detail].filter(Boolean).join('\n');
      return { ...placeOfFinding(finding), text, role: 'peter' };
    }),
  ];
}

export function notesOfRemarks(remarks: SideNote[]): Note[] {
  return remarks.flatMap(({ at, text, reply }): Note[] => {
    const spot = at ?? { path: null, line: null };
    return [
      { ...spot, text: `You: ${text}`, role: 'accent' },
      { ...spot, text: reply, role: 'text' },
    ];
  });
}
