import { describeLog } from '../../checks/run-gate.ts';
import { joinParts } from '../../text/markdown.ts';
import { clip } from '../../text/printable.ts';

/** As GitHub's runner marks them, and then as Gitea's and Forgejo's do. */
const ERROR = /^##\[error\]|^::error[ :]|❌\s+Failure - /;
const STEP = /^##\[group\]Run |^::group::Run |⭐\s+Run /;
const LINES_BEFORE = 25;
const LONGEST = 4000;

/** A CI job goes on to clean up after the step that failed, so the end of its log says nothing of the failure. */
export function describeJobLog(log: string, root: string): string {
  const lines = log.split('\n');
  const errors = lines.flatMap((line, index) => (ERROR.test(line) ? index : []));
  const [first, last] = [errors[0], errors.at(-1)];
  if (first === undefined || last === undefined) return describeLog(log, root);

  const start = Math.max(
    lines.slice(0, first).findLastIndex((line) => STEP.test(line)),
    0,
  );
  const steps = lines.slice(start, last + 1).join('\n');
  if (steps.length <= LONGEST) return steps;
  const around = errors.flatMap((at, index) =>
    lines.slice(Math.max(at - LINES_BEFORE, start, (errors[index - 1] ?? -1) + 1), at + 1),
  );
  return joinParts(describeLog(steps, root), 'Where the job reported its errors:', clip(around.join('\n'), LONGEST));
}
