import type { Output } from '../output.ts';
import type { Failure } from './test-results.ts';

export const MOST_FAILING_TESTS = 500;
const STOPPED_EARLY = /\s--bail\b|\s--?fail-?fast\b|^Bail out!|! (stopping after|Interrupted:) \d+ |^panic: /m;

interface Command {
  run: string;
  cwd: string;
  env: Record<string, string | undefined>;
}

export function mayHideFailures({ run }: Command, failures: Failure[], output: Output): boolean {
  const text = `${run}\n${output.plain()}`;
  const isCargoCutShort = text.includes('to rerun pass `') && !/^error: \d+ targets? failed/m.test(text);
  return failures.length > MOST_FAILING_TESTS || isCargoCutShort || STOPPED_EARLY.test(text);
}
