import { z } from 'zod';

/** A command of the project's that must pass. */
export interface Gate {
  name: string;
  run: string;
  timeout_seconds: number;
  when: 'round' | 'land' | 'sprint';
  /** Unset means that `runsTests` goes by the name and the command. */
  tests?: boolean | undefined;
  /** If it is red before any work, it is left out for the run. */
  optional?: boolean | undefined;
  /** What runs in place of an optional gate that is left out. */
  fallback?: string | undefined;
  /** False runs it with all the user's rights. */
  sandbox?: boolean | undefined;
}

/** This matches pytest, ctest, nosetests and gotestsum, but not bytestring. */
const TEST_WORD = /^test|test(s|ing|suite|sum)?$/;
const ONLY_LOOKS_LIKE_ONE =
  /^(la|grea|fas|shor|stric|ligh|brigh|tigh|smar|nea|sof|hot|fit|quie|cu|con|at|pro|de)tests?$|^test(net|pypi|ament|imon)/;
/** The runners that have no "test" in their names, where they are called and not only named, as in jest.config.js. */
const OTHER_RUNNER =
  /(^|[\s;&|(]|bin\/)((jest|mocha|ava|jasmine|karma|uvu|rspec|phpunit|pest|bats|behave|cucumber(-js)?|ginkgo|cypress run)(@\S+)?($|[\s;&|)])|(tox|nox)$)/;

export function runsTests({ name, run, tests }: Pick<Gate, 'name' | 'run' | 'tests'>): boolean {
  const words = `${name} ${run}`
    .replace(/([a-z])([A-Z])/g, '$1 $2')
    .toLowerCase()
    .split(/[^a-z]+/);
  const namesTests = words.some((word) => TEST_WORD.test(word) && !ONLY_LOOKS_LIKE_ONE.test(word));
  return tests ?? (namesTests || OTHER_RUNNER.test(name) || OTHER_RUNNER.test(run));
}

export const NO_TEST_GATE_WARNING =
  'NO GATE RUNS TESTS, so a change that breaks the project can land. Add your test command to "gates" in harness.yaml.';

export const leftOutGateSchema = z.object({
  name: z.string(),
  run: z.string(),
  fallback: z.string().nullable(),
  lacksTool: z.boolean(),
});
/** An optional gate that was red before any work. */
export type LeftOutGate = z.infer<typeof leftOutGateSchema>;

const COMMAND_NOT_FOUND = 127;
/** Make, Cargo and uv report a missing program with exit codes of their own. */
const MISSING_PROGRAM = /: (command )?not found$|\] Error 127$|no such command|Failed to spawn/m;

export function leaveOut({ name, run, fallback }: Gate, { exitCode, output }: GateResult): LeftOutGate {
  return {
    name,
    run,
    fallback: fallback ?? null,
    lacksTool: exitCode === COMMAND_NOT_FOUND || MISSING_PROGRAM.test(output),
  };
}

/** The gates without those that a run has left out, and with their fallbacks. */
export function gatesInForce(gates: Gate[], leftOut: LeftOutGate[]): Gate[] {
  return gates.flatMap((gate) => {
    const { optional, fallback, ...plain } = gate;
    if (!optional || !leftOut.some(({ run }) => run === gate.run)) return gate;
    return fallback === undefined ? [] : { ...plain, run: fallback };
  });
}

const denialSchema = z.object({
  kind: z.enum(['write', 'read', 'env', 'program']),
  /** The path, the variable or the program. */
  subject: z.string(),
  /** The entry under `access` that would allow it. Null for a program, which can only run outside. */
  grant: z.string().nullable(),
  /** The grant is a file that has to be made first, since a missing path would be made as a folder. */
  isNewFile: z.boolean().optional(),
});
/** What the sandbox kept from a program. */
export type Denial = z.infer<typeof denialSchema>;

export const gateResultSchema = z.object({
  name: z.string(),
  run: z.string(),
  /** This marks the result of set-up or of a commit. The name cannot, since the user may give a gate the same one. */
  builtIn: z.enum(['setup', 'commit']).optional(),
  passed: z.boolean(),
  /** Null if it timed out or was killed. */
  exitCode: z.number().nullable(),
  seconds: z.number(),
  /** It failed, then passed on the same tree. */
  flaky: z.boolean(),
  tree: z.string(),
  /** It passed and wrote no file, so a later gate can do without it. Unset where nobody looked. */
  leftNothing: z.boolean().optional(),
  /** For a red gate, a digest of its failures, or else the head and tail of its output. Empty for a green one. */
  output: z.string(),
  /** The first 500. Unset if the gate's results could not be read test by test. */
  failingTests: z.array(z.object({ name: z.string(), file: z.string().nullable() })).optional(),
  /** The runner gave up at a failure, or there are more than are listed, so others may hide behind these. */
  stoppedEarly: z.boolean().optional(),
  denial: denialSchema.optional(),
});
export type GateResult = z.infer<typeof gateResultSchema>;

export const changedFileSchema = z.object({ path: z.string(), added: z.number(), removed: z.number() });
export type ChangedFile = z.infer<typeof changedFileSchema>;

export function allPassed(gates: GateResult[]): boolean {
  return gates.every((gate) => gate.passed);
}

export function describeResult(result: GateResult): string {
  return `${result.name}: ${describeOutcome(result)}`;
}

export function describeOutcome({ passed, flaky, failingTests = [] }: GateResult): string {
  const accepted = passed && failingTests.length > 0 ? ' but for accepted failures' : '';
  return `${passed ? 'passed' : 'failed'}${accepted}${flaky ? ' (flaky)' : ''}`;
}

export function describeRedGates(gates: GateResult[]): string {
  return gates
    .filter((gate) => !gate.passed)
    .map(({ name, run, exitCode, output }) => {
      const ending = exitCode === null ? 'was stopped before it ended' : `exited with ${exitCode}`;
      return `Gate ${name} (\`${run}\`) ${ending}:\n${output.trim()}`;
    })
    .join('\n\n');
}
