import { appendFileSync } from 'node:fs';
import { type Command, Option } from 'commander';
import { createRedactor, type Redactor } from '../agents/redact.ts';
import { configSchema } from '../config/schema.ts';
import { redactorOutsideRun } from '../engine/project-secrets.ts';
import { EXIT, UsageError } from '../errors.ts';
import { note, toldOnce, worstFirst } from '../model/attention.ts';
import type { GateResult } from '../model/gates.ts';
import { proofJson } from '../model/proof.ts';
import { type BranchProof, type BranchRequest, proveBranch } from '../proof/branch/prove-branch.ts';
import { type ProveResult, proveText } from '../reports/prove-text.ts';
import { withoutWorkflowCommands } from '../reports/workflow-commands.ts';
import { oneLine } from '../text/printable.ts';
import { dollarAmount, example, expecting, projectOf, tokenAmount } from './command-line.ts';
import { startProgress } from './progress-line.ts';
import { interruptibly, print, tell } from './terminal.ts';

export const commands = { prove: defineProve };

interface Flags {
  json?: boolean;
  accept?: string;
  fresh?: boolean;
  fix?: boolean;
  budget?: number;
  budgetUsd?: number;
  format?: 'text' | 'github';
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
    .option('--fix', 'have Lucy write the missing tests, and measure again')
    .option('--budget <tokens>', 'cap --fix, such as 500k or 2M', tokenAmount)
    .option('--budget-usd <n>', 'cap --fix in dollars', dollarAmount)
    .addOption(
      new Option('--format <format>', "github adds annotations and the job's summary").choices(['text', 'github']),
    )
    .option('--json', 'for scripts')
    .addHelpText(
      'after',
      example(
        'harness prove',
        'harness prove origin/main --format github',
        'harness prove --fix --budget 300k',
        'harness prove --accept "Only moves code"',
      ),
    )
    .action(async (base: string | undefined, flags: Flags) => {
      if (!flags.fix && (flags.budget ?? flags.budgetUsd) !== undefined)
        throw new UsageError('A budget is for --fix. Without that, prove uses no model.');
      const found = await interruptibly((signal) => prove(command, base, flags, signal));
      if (found) await report(found, flags);
      else process.exitCode = EXIT.interrupted;
    });
}

/** `remarks` say what `--fix` did. */
type Found = BranchProof & { remarks: string[] };

/** Null if it was interrupted. */
async function prove(command: Command, base: string | undefined, flags: Flags, signal: AbortSignal) {
  const project = projectOf(command);
  let redactor: Redactor = createRedactor(configSchema.parse({}), process.env);
  const progress = startProgress(withoutWorkflowCommands);
  const request: BranchRequest = {
    project,
    base,
    isFresh: Boolean(flags.fresh),
    signal,
    prepare(config) {
      redactor = redactorOutsideRun(project.root, config);
      return redactor.stream;
    },
    onProgress: (sentence) => progress.show(redactor.text(sentence)),
    warn: (sentence) => progress.keep(redactor.text(sentence)),
  };
  try {
    const found: Found = flags.fix
      ? await (await import('./prove-fix.ts')).proveAndFix(request, { tokens: flags.budget, usd: flags.budgetUsd })
      : { ...(await proveBranch(request)), remarks: [] };
    return redactor.value(found, ['kind', 'grade', 'why', 'noAnswer']);
  } catch (error) {
    if (!signal.aborted) throw error;
    progress.keep(flags.fix ? 'Stopped. Your source is as it was.' : 'Stopped. The checkout is as it was.');
    return null;
  } finally {
    progress.end();
  }
}

async function report(found: Found, flags: Flags): Promise<void> {
  const { proof, gates, remarks } = found;
  const isWanting = proof !== null && (proof.grade === 'unproven' || proof.oldTestsBroken.length > 0);
  const reasons = isWanting ? [flags.accept ?? [], found.accepted].flat() : [];
  const accepted = reasons.map((reason) => note('overridden', null, `Accepted: ${reason}`));
  const attention = toldOnce(worstFirst([...accepted, ...found.attention]));
  const result: ProveResult = { ...found, attention, needsPerson: isWanting && reasons.length === 0 };

  if (remarks.length > 0) (flags.json ? tell : print)(withoutWorkflowCommands(`${remarks.join('\n')}\n`));
  if (flags.json) {
    const json = JSON.stringify({ proof: proof && proofJson(proof), attention, gates: gates.map(gateJson) }, null, 2);
    // This spelling means the same to a parser, and nothing to the runner of GitHub Actions.
    process.stdout.write(`${json.replaceAll('##[', '#\\u0023[')}\n`);
  } else print(withoutWorkflowCommands(proveText(result)));

  if (flags.format === 'github') {
    const { annotations, jobSummary } = await import('../reports/prove-github.ts');
    // The runner reads both streams, and with --json stdout holds one object.
    for (const line of annotations(result, found.prefix)) (flags.json ? tell : print)(line);
    const summary = process.env.GITHUB_STEP_SUMMARY;
    if (summary) appendFileSync(summary, `${jobSummary(result)}\n`);
    else tell('GITHUB_STEP_SUMMARY is not set, so no summary was written.');
  }
  if (proof === null) process.exitCode = EXIT.failed;
  else if (result.needsPerson) process.exitCode = EXIT.needsPerson;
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
