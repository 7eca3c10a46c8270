// Call these inside a test, before it does anything else.
import { TestRunner } from 'vitest';
import which from 'which';

/** Ends the running test as skipped, and says why. For what CI may lack too: optional data, another system's feature. */
export function skipUnless(condition, reason) {
  if (condition) return;
  const test = TestRunner.getCurrentTest();
  // Vitest's default reporter counts skipped tests, and gives no reasons.
  process.stderr.write(`Skipped "${test.name}": ${reason}\n`);
  test.context.skip(reason);
}

/** For what CI must provide. Without it the test fails there, and is skipped elsewhere. */
export function requiresThat(condition, reason) {
  if (!condition && process.env.CI) throw new Error(`${reason}. In CI that is a failure: see .ci/install-tools.`);
  skipUnless(condition, reason);
}

/** The path of a program that the test cannot do without. */
export function requires(program) {
  const path = which.sync(program, { nothrow: true });
  requiresThat(path, `${program} is not installed`);
  return path;
}
