import { lstatSync } from 'node:fs';
import { join } from 'node:path';
import type { AgentEvent } from '../agents/agent.ts';
import { instructionsFor } from '../agents/instructions.ts';
import { type AloneResult, playAlone } from '../agents/play-alone.ts';
import { checksOf } from '../config/checks.ts';
import type { Route } from '../config/route.ts';
import type { Config } from '../config/schema.ts';
import { HarnessError } from '../errors.ts';
import { type Reply, replySchemas } from '../model/replies.ts';
import { scoutBrief } from '../pipeline/plan/brief.ts';
import { DATA_FOLDER, type Project } from '../storage/project.ts';
import { listFiles } from '../workspace/repository.ts';

const MOST_NAMED = 10;

/** Scout's turn outside a run. It reads the checkout itself, so a change there is reported and left as it is. */
export async function askScout(
  project: Project,
  config: Config,
  route: Route,
  options: { signal: AbortSignal; onEvent(event: AgentEvent): void },
): Promise<AloneResult<Reply<'scout'>>> {
  const before = await stampFiles(project.root);
  const answer = playAlone({
    ...options,
    project,
    config,
    route,
    persona: 'scout',
    instructions: instructionsFor(project, config, 'scout'),
    prompt: scoutBrief(checksOf(project, config)),
    schema: replySchemas.scout,
    cwd: project.root,
  });
  // A turn that failed may have written too.
  await Promise.allSettled([answer]);
  const after = await stampFiles(project.root);
  const changed = [...new Set([...before.keys(), ...after.keys()])].filter(
    (path) => before.get(path) !== after.get(path),
  );
  if (changed.length === 0) return answer;
  const names = changed.slice(0, MOST_NAMED).join(', ') + (changed.length > MOST_NAMED ? ' and more' : '');
  throw new HarnessError(
    `Scout may only read, and these files changed during its turn: ${names}. They are left as they are, and its reply is rejected. Check them, then run \`harness init\` again.`,
  );
}

async function stampFiles(root: string): Promise<Map<string, string>> {
  const stamp = (path: string) => {
    const stats = lstatSync(join(root, path), { throwIfNoEntry: false });
    return `${stats?.size} ${stats?.mode} ${stats?.mtimeMs}`;
  };
  const paths = (await listFiles(root)).filter((path) => !path.startsWith(`${DATA_FOLDER}/`));
  return new Map(paths.map((path) => [path, stamp(path)]));
}
