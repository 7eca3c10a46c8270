// What `harness prove` prints for a person, or for the agent whose stop it holds up.

import type { Attention } from '../model/attention.ts';
import {
  describeSkipped,
  type Gap,
  gapsOf,
  type LineMark,
  MARK_SIGNS,
  marksOf,
  reasonWithLines,
} from '../model/gaps.ts';
import { describeRedGates, type GateResult } from '../model/gates.ts';
import type { Proof } from '../model/proof.ts';
import { describeExcuses } from '../pipeline/briefs/proof-text.ts';
import type { FilePatch, PatchLine } from '../text/diff.ts';
import { joinParts } from '../text/markdown.ts';
import { oneLine } from '../text/printable.ts';
import { plural } from '../text/quantities.ts';

const GAPS_OF_A_KIND = 5;
const LINES_OF_A_GAP = 6;
const LONGEST_LINE = 160;
const GAP_KINDS: Attention['kind'][] = ['not_run', 'unnoticed_break', 'not_measured'];

export interface ProveResult {
  gates: GateResult[];
  /** Null if a gate is red. */
  proof: Proof | null;
  attention: Attention[];
  /** The files that have gaps, by their paths from the project's folder. */
  diff: FilePatch[];
  needsPerson: boolean;
}

/** The verdict comes last, where a terminal and a CI log leave the reader. */
export function proveText(result: ProveResult): string {
  const { gates, proof, attention, diff, needsPerson } = result;
  const marks = proof && marksOf(proof);
  const notes = [
    ...attention.filter(({ kind }) => kind !== 'unproven' && !GAP_KINDS.includes(kind)).map(entryLine),
    ...(proof ? gapsOf(proof, GAPS_OF_A_KIND) : []).flatMap((gap) => [
      entryLine(gap),
      ...excerptOf(gap, diff, marks?.get(gap.path)),
    ]),
    ...(proof ? describeExcuses(proof) : []).map((line) => `- ${oneLine(line)}`),
  ];
  const advice = needsPerson
    ? ['If that is as it should be, say why with --accept TEXT or a "Proof-Accepted:" trailer.']
    : [];
  return joinParts(
    gates.map(describeGate).join('\n'),
    describeRedGates(gates),
    notes.length > 0 && ['To look at:', ...notes].join('\n'),
    [...verdictLines(proof), ...advice].join('\n'),
  );
}

export function describeGate({ name, passed, seconds }: GateResult): string {
  return `${passed ? '✓' : '✗'} ${name} ${passed ? 'passed' : 'failed'} in ${seconds.toFixed(1)}s`;
}

export function verdictLines(proof: Proof | null): string[] {
  if (!proof) return ['A gate is red, so nothing was measured.'];
  const { grade, oldTestsBroken } = proof;
  return [
    `${grade.replace(/^./, (first) => first.toUpperCase())}. ${oneLine(reasonWithLines(proof))}`,
    describeSkipped(proof),
    oldTestsBroken.length > 0 && `The change breaks ${plural(oldTestsBroken.length, 'old test')}.`,
  ].filter((line) => typeof line === 'string');
}

export function entryLine({ path, line, text }: Pick<Attention, 'path' | 'line' | 'text'>): string {
  return `- ${oneLine(path && !text.startsWith(path) ? `${path}${line ? `:${line}` : ''}: ${text}` : text)}`;
}

/** The gap's first lines as the diff has them, after the line before. */
function excerptOf(gap: Gap, diff: FilePatch[], marks: Map<number, LineMark> | undefined): string[] {
  if (gap.kind === 'not_measured') return [];
  const lines = (diff.find(({ path }) => path === gap.path)?.hunks.flat() ?? []).filter(
    ({ sign, number, text }) => sign !== '-' && number >= gap.line - 1 && number <= gap.last && text.trim() !== '',
  );
  const shown = lines.slice(0, LINES_OF_A_GAP);
  const indent = Math.min(...shown.map(({ text }) => text.search(/\S/)));
  const digits = String(gap.last).length;
  const row = ({ sign, number, text }: PatchLine) => {
    const mark = marks?.get(number);
    const code = text.slice(indent).trimEnd();
    const cut = code.length > LONGEST_LINE ? `${code.slice(0, LONGEST_LINE)}…` : code;
    return `    ${String(number).padStart(digits)} ${mark ? MARK_SIGNS[mark] : ' '} ${sign} ${cut}`;
  };
  return [...shown.map(row), ...(lines.length > shown.length ? [`    ${'…'.padStart(digits)}`] : [])];
}
