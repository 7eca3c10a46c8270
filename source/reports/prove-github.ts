// `harness prove --format github`: annotations for the runner of GitHub Actions, and the job's summary.

import { posix } from 'node:path';
import { inert } from '../forge/text.ts';
import { describeRedGates } from '../model/gates.ts';
import { fenced, joinParts } from '../text/markdown.ts';
import { clip, oneLine, printable } from '../text/printable.ts';
import { firstOf } from '../text/quantities.ts';
import { describeGate, entryLine, type ProveResult, verdictLines } from './prove-text.ts';
import { withoutWorkflowCommands } from './workflow-commands.ts';

const LONGEST_TEXT = 2000;
/** GitHub drops a summary of more than 1 MB. */
const ENTRIES_SUMMED = 100;

const escaped = (text: string, special: RegExp) => text.replace(special, encodeURIComponent);

function command(level: 'warning' | 'error', properties: Record<string, string | number | null>, text: string): string {
  const given = Object.entries(properties).flatMap(([key, value]) =>
    value === null ? [] : `${key}=${escaped(String(value), /[%\p{Cc}:,]/gu)}`,
  );
  return `::${level} ${given.join(',')}::${escaped(withoutWorkflowCommands(clip(text, LONGEST_TEXT)), /[%\r\n]/g)}`;
}

/** `prefix` is the project's folder from the top of the repository, where the runner's paths start. */
export function annotations({ gates, attention }: ProveResult, prefix: string): string[] {
  return [
    ...gates
      .filter(({ passed }) => !passed)
      .map((gate) => command('error', { title: `Gate ${gate.name} failed` }, describeRedGates([gate]))),
    ...attention.map(({ kind, path, line, text }) => {
      const file = path && posix.join(prefix, path);
      return command('warning', { file, line, title: `harness: ${kind.replaceAll('_', ' ')}` }, text);
    }),
  ];
}

export function jobSummary({ gates, proof, attention }: ProveResult): string {
  const plain = (text: string) => inert(oneLine(clip(text, LONGEST_TEXT)).replace(/\](?=\()/g, '] '));
  const entries = attention.filter(({ kind }) => kind !== 'unproven').map((entry) => plain(entryLine(entry)));
  return joinParts(
    '## harness prove',
    ...verdictLines(proof).map(plain),
    gates.map((gate) => `- ${plain(describeGate(gate))}`).join('\n'),
    fenced(printable(clip(describeRedGates(gates), 10 * LONGEST_TEXT))),
    entries.length > 0 && `### To look at\n\n${firstOf(entries, ENTRIES_SUMMED).join('\n')}`,
  );
}
