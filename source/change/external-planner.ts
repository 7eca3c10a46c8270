import { once } from 'node:events';
import { resolve } from 'node:path';
import { createInterface } from 'node:readline';
import { createRedactor } from '../agents/redact.ts';
import { HarnessError } from '../errors.ts';
import { startProcess } from '../processes/start.ts';
import { withOwnSupervisor } from '../processes/supervisor.ts';
import type { ChangeContext } from './change-context.ts';
import { type Planner, planningRequest, responseContract } from './planner.ts';
import { PLAN_MEGABYTES, parsePlan } from './protocol-files.ts';

/** The user's own program: it runs in the project with their whole environment, and is not sandboxed. */
export function externalPlanner(command: string, args: string[], context: ChangeContext): Planner {
  return {
    name: `command:${command}`,
    async plan(goal, inspection) {
      const input = JSON.stringify({ ...planningRequest(goal, inspection), responseContract: responseContract() });
      const output = await withOwnSupervisor((supervisor) =>
        runPlanner(command, args, { input, env: supervisor.mark({}) }, context),
      );
      return parsePlan(`the output of ${command}`, output);
    },
  };
}

async function runPlanner(
  command: string,
  args: string[],
  given: { input: string; env: Record<string, string> },
  { project, config, signal, tell }: ChangeContext,
): Promise<string> {
  signal.throwIfAborted();
  const minutes = config.budget.turn_minutes;
  const planner = startProcess(command.includes('/') ? resolve(command) : command, args, {
    ...given,
    cwd: project.root,
    extendEnv: true,
    detached: false,
    buffer: { stdout: true, stderr: false },
    maxBuffer: PLAN_MEGABYTES * 1024 * 1024,
  });
  const redactor = createRedactor(config, process.env);
  createInterface({ input: planner.stderr }).on('line', (line) => tell(redactor.text(line)));

  // Raced, since a planner's child can hold its output open. The supervisor ends them both.
  const late = AbortSignal.timeout(Math.min(Math.ceil(minutes * 60_000), 2 ** 31 - 1));
  const result = await Promise.race([planner, once(signal, 'abort'), once(late, 'abort')]);
  signal.throwIfAborted();
  const fail = (what: string) => new HarnessError(`The planner ${command} ${what}.`);
  if (Array.isArray(result)) throw fail(`gave no plan in ${minutes} minutes (budget.turn_minutes)`);
  if (result.isMaxBuffer) throw fail(`printed more than the limit of ${PLAN_MEGABYTES} MB`);
  if (result.signal) throw fail(`was ended by ${result.signal}`);
  if (result.exitCode === undefined) throw fail(`could not be started (${result.code}). Check --agent-command`);
  if (result.exitCode !== 0) throw fail(`exited with ${result.exitCode}, where 0 was expected`);
  return result.stdout;
}
