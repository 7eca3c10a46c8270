// What Lucy is told by `harness prove --fix`.

import type { GateResult } from '../../model/gates.ts';
import type { Proof } from '../../model/proof.ts';
import { numberLines } from '../../text/diff.ts';
import { fenced, joinParts, section } from '../../text/markdown.ts';
import { clip } from '../../text/printable.ts';
import { describeProof } from '../briefs/proof-text.ts';
import { listGates } from '../briefs/sections.ts';

const DIFF_LIMIT = 60_000;

export const MISSING_TESTS_INSTRUCTIONS = `You are Lucy. Someone has changed this project, and its tests do not show that the change works. You write the tests that
are missing, and nothing else.

The folder is a copy of their work. When you finish, the harness takes your new and edited test files, drops every other
edit, and measures again: whether the tests fail without the change, run its lines, and notice small breaks in it.

- Follow the project's own tests, in their place, their runner and their style. Add no dependency. Tests inside a source
  file cannot be taken, so in Rust use \`tests/\` or a \`tests.rs\` that exists.
- Assert what the code is meant to do, as its names, docs and callers show. Try both sides of each boundary.
- Run your tests. Build first if they need that, since what was built here may be out of date.
- If a test fails because the source is wrong, keep the test, leave the source alone, and describe the bug in \`summary\`.
  Never write a wrong result into a test to make it pass.
- Never delete, skip or loosen a test. Leave git alone, and leave no scratch files and no process running.

Reply with \`outcome\` set to \`done\`, or to \`blocked\` if no test can be written here, and say why. In \`summary\`, say in a
sentence or two what you added, and what you left. \`notes\` and \`untested_because\` are null.`;

export function missingTestsBrief(proof: Proof, gates: GateResult[], diff: string): string {
  return joinParts(
    section('What the proof found', describeProof(proof).join('\n')),
    section('The gates, which pass now', listGates(gates)),
    section('The change', fenced(clip(numberLines(diff), DIFF_LIMIT), 'diff')),
  );
}
