import { isDeepStrictEqual } from 'node:util';
import { z } from 'zod';
import type { Evidence } from './attempt.ts';
import { type GateChange, gateChangeAttention } from './attention.ts';

const text = z.string();

/** The warnings that a job finds. */
export const foundWarningSchema = z.discriminatedUnion('kind', [
  z.object({ kind: z.literal('missing_hook'), hook: text, folder: text, path: text }),
  z.object({ kind: z.literal('put_back'), path: text, backup: text }),
  // A version 1 journal holds only the sentence.
  z.object({ kind: z.literal('recorded'), text }),
]);
export type FoundWarning = z.infer<typeof foundWarningSchema>;

/** Something that happened to a feature on its way, and that its receipt tells of. */
export type Warning =
  | FoundWarning
  | { kind: 'gates_changed'; change: GateChange }
  | { kind: 'reworded' }
  | { kind: 'retry_dropped'; why: string }
  | { kind: 'work_lost'; branch: string };

export function addWarnings({ warnings }: Evidence, added: Warning[]): void {
  for (const warning of added) if (!warnings.some((known) => isDeepStrictEqual(known, warning))) warnings.push(warning);
}

export function gateChangesIn({ warnings }: Evidence): GateChange[] {
  return warnings.flatMap((warning) => (warning.kind === 'gates_changed' ? warning.change : []));
}

export function describeWarning(warning: Warning): string {
  switch (warning.kind) {
    case 'missing_hook':
      return `The ${warning.hook} hook did not run: the lane has no ${warning.path}. Install it in setup, or list ${warning.folder} under copy.`;
    case 'put_back':
      return `${warning.path} was edited during a turn or a gate, and is put back. The edit is in ${warning.backup}.`;
    case 'gates_changed':
      return gateChangeAttention(warning.change, null).text;
    case 'reworded':
      return 'Its criteria were edited on the board while it was being built.';
    case 'retry_dropped':
      return `Lucy's round for better tests did not get through the checks, and was dropped. ${warning.why}`;
    case 'work_lost':
      return `Git no longer has the work that was on ${warning.branch}, as happens when a branch is deleted and pruned, so the feature starts again.`;
    case 'recorded':
      return warning.text;
  }
}
