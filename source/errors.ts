export const EXIT = { finished: 0, failed: 1, usage: 2, needsPerson: 3, interrupted: 130 } as const;

/** A failure whose message says all that the user needs, so it is printed without a stack. */
export class HarnessError extends Error {
  readonly exitCode: number = EXIT.failed;
}

/** Bad usage, config or board. */
export class UsageError extends HarnessError {
  override readonly exitCode = EXIT.usage;
}

/** Something wrong in a file of the user's, and how to put it right. */
export interface Problem {
  file: string;
  line: number | null;
  message: string;
  fix: string;
}

export function describeProblem({ file, line, message, fix }: Problem): string {
  return `${file}${line === null ? '' : `:${line}`}: ${message}. ${fix}.`;
}

export class FileError extends UsageError {
  constructor(readonly problems: Problem[]) {
    super(problems.map(describeProblem).join('\n'));
  }
}

/** The problems that `check` returns, or else those of the file that it could not read. */
export function problemsFound(check: () => Problem[]): Problem[] {
  try {
    return check();
  } catch (error) {
    if (error instanceof FileError) return error.problems;
    throw error;
  }
}

export function messageOf(error: unknown): string {
  return error instanceof Error ? error.message : String(error);
}

export function hasCode(error: unknown, ...codes: string[]): boolean {
  return error instanceof Error && 'code' in error && codes.includes(String(error.code));
}
