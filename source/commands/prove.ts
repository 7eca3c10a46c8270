import type { Command } from 'commander';
import { createRedactor, type Redactor } from '../agents/redact.ts';
import { configSchema } from '../config/schema.ts';
import { redactorOutsideRun } from '../engine/project-secrets.ts';
import { EXIT } from '../errors.ts';
import { type Attention, note, worstFirst } from '../model/attention.ts';
import { describeRedGates, type GateResult } from '../model/gates.ts';
import { type Proof, proofJson } from '../model/proof.ts';
import { type BranchProof, proveBranch } from '../proof/branch/prove-branch.ts';
import { oneLine } from '../text/printable.ts';
import { plural } from '../text/quantities.ts';
import { example, expecting, projectOf } from './command-line.ts';
import { interruptibly, print, printJson, tell } from './terminal.ts';

export const commands = { prove: defineProve };

interface Flags {
  json?: boolean;
  accept?: string;
  fresh?: boolean;
}

function defineProve(command: Command): void {
  command
    .argument('[base]', 'a branch, tag or commit (default: where this branch left the default branch)')
    .option(
      '--accept <text>',
      'a reason to exit 0 though it is unproven or an old test is broken',
      expecting('a reason', (text) => oneLine(text) || null),
    )
    .option('--fresh', 'run all of the set-up, and take no dependencies from the checkout')
    .option('--json', 'for scripts')
    .addHelpText(
      'after',
      example('harness prove', 'harness prove origin/main --json', 'harness prove --accept "Only moves code"'),
    )
    .action(async (base: string | undefined, flags: Flags) => {
      const found = await interruptibly((signal) => prove(command, base, flags, signal));
      if (!found) {
        tell('Stopped. The checkout is as it was.');
        process.exitCode = EXIT.interrupted;
        return;
      }
      const { proof, gates } = found;
      const isWanting = proof !== null && (proof.grade === 'unproven' || proof.oldTestsBroken.length > 0);
      const reasons = isWanting ? [flags.accept ?? [], found.accepted].flat() : [];
      const accepted = reasons.map((reason) => note('overridden', null, `Accepted: ${reason}`));
      const attention = worstFirst([...accepted, ...found.attention]);
      const needsPerson = isWanting && reasons.length === 0;
      if (flags.json) printJson({ proof: proof && proofJson(proof), attention, gates: gates.map(gateJson) });
      else print(describe(gates, proof, attention, needsPerson));
      if (proof === null) process.exitCode = EXIT.failed;
      else if (needsPerson) process.exitCode = EXIT.needsPerson;
    });
}

/** Null if it was interrupted. */
async function prove(
  command: Command,
  base: string | undefined,
  flags: Flags,
  signal: AbortSignal,
): Promise<BranchProof | null> {
  let redactor: Redactor = createRedactor(configSchema.parse({}), process.env);
  try {
    const found = await proveBranch({
      project: projectOf(command),
      base,
      isFresh: Boolean(flags.fresh),
      signal,
      prepare(config) {
        redactor = redactorOutsideRun(projectOf(command).root, config);
        return redactor.stream;
      },
      onProgress: (sentence) => tell(`… ${oneLine(redactor.text(sentence))}`),
    });
    return redactor.value(found, ['kind', 'grade']);
  } catch (error) {
    if (signal.aborted) return null;
    throw error;
  }
}

function gateJson({ name, run, passed, exitCode, seconds, output, failingTests = [] }: GateResult) {
  return {
    name,
    run,
    passed,
    exit_code: exitCode,
    seconds,
    output,
    failing_tests: failingTests.map((test) => test.name),
  };
}

/** The verdict comes last, where a terminal and a CI log leave the reader. */
function describe(gates: GateResult[], proof: Proof | null, attention: Attention[], needsPerson: boolean): string {
  const results = gates.map(
    ({ name, passed, seconds }) =>
      `${passed ? '✓' : '✗'} ${name} ${passed ? 'passed' : 'failed'} in ${seconds.toFixed(1)}s`,
  );
  const notes = attention
    .filter(({ kind }) => kind !== 'unproven')
    .map(
      ({ path, line, text }) =>
        `- ${oneLine(path && !text.startsWith(path) ? `${path}${line ? `:${line}` : ''}: ${text}` : text)}`,
    );
  const broken = proof?.oldTestsBroken.length ?? 0;
  const verdict = [
    proof
      ? `${proof.grade.replace(/^./, (first) => first.toUpperCase())}. ${oneLine(proof.reason)}`
      : 'A gate is red, so nothing was measured.',
    broken > 0 && `The change breaks ${plural(broken, 'old test')}.`,
    needsPerson && 'If that is as it should be, say why with --accept TEXT or a "Proof-Accepted:" trailer.',
  ];
  const parts = [results, [describeRedGates(gates)], notes.length > 0 ? ['To look at:', ...notes] : [], verdict];
  return parts
    .map((lines) => lines.filter(Boolean).join('\n'))
    .filter(Boolean)
    .join('\n\n');
}
