import { lstatSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import type { AgentEvent } from '../agents/agent.ts';
import { playAlone } from '../agents/play-alone.ts';
import { NO_AGENT, problemsOfRoute, resolveRoute } from '../config/resolve-route.ts';
import { providersOf } from '../config/schema.ts';
import { UsageError } from '../errors.ts';
import { clip, oneLine } from '../text/printable.ts';
import { formatCounted, formatUsd } from '../text/quantities.ts';
import { plainPath } from '../workspace/policy.ts';
import { listFiles } from '../workspace/repository.ts';
import type { ChangeContext } from './change-context.ts';
import { sha256 } from './disk.ts';
import { type EditPlan, planSchema } from './edit-plan.ts';
import { isExcluded, narrowedPolicy, type PathRules } from './path-rules.ts';
import { type Planner, planningRequest, responseContract } from './planner.ts';

const HASHES_FROM_TOOL = 'Copy each expectedSha256 from what read_file gave you.';
const HASHES_FROM_HARNESS = 'Set each expectedSha256 to null: the harness fills it in.';
const IF_YOURS = 'If the edits are yours, pass the saved plan to --plan-input.';

/** One read-only turn on Robin's route. */
export function agentPlanner(budget: { tokens: number; usd: number | undefined }, context: ChangeContext): Planner {
  const { project, config, signal, tell } = context;
  const [provider] = providersOf(config, 'robin');
  if (provider === undefined) throw new UsageError(`${NO_AGENT} Or pass --plan-input or --agent-command.`);
  const route = resolveRoute(config, 'robin', provider);
  const problems = problemsOfRoute(config, 'robin', route, process.env);
  if (problems.length > 0) throw new UsageError(problems.join('\n'));

  const onEvent = (event: AgentEvent) => {
    if (event.type === 'tool') tell(`  ${oneLine(`${event.name} ${event.detail}`).slice(0, 160)}`);
    if (event.type === 'notice') tell(event.text);
  };

  return {
    name: `provider:${provider}`,
    async plan(goal, inspection, onObjection) {
      const hashes = route.agent === 'api' ? null : await hashFiles(project.root, inspection.rules);
      const policy = narrowedPolicy(inspection.rules);
      const request = { ...planningRequest(goal, inspection), protectedPaths: config.policy.protected };
      tell(`Asking ${provider} for a plan.`);
      const { reply, usage, usd } = await playAlone({
        project,
        config: { ...config, policy: { ...policy, allow: [] } },
        persona: 'planner',
        route,
        instructions: responseContract(),
        prompt: `${JSON.stringify(request, null, 2)}\n\n${hashes ? HASHES_FROM_HARNESS : HASHES_FROM_TOOL}`,
        schema: planSchema,
        cwd: project.root,
        budget,
        signal,
        onEvent,
      });
      tell(`Planned with ${formatCounted(usage)} tokens (${formatUsd(usd)}).`);
      if (hashes === null) return reply;
      const changed = differences(hashes, await hashFiles(project.root, inspection.rules));
      // An agent that wrote may have changed what a gate runs, so verification would prove nothing.
      if (changed.length > 0) {
        const files = clip(changed.join(', '), 600);
        onObjection(`These files changed during the planner's turn, and are left as they are: ${files}. ${IF_YOURS}`);
      }
      return withHashes(reply, hashes);
    },
  };
}

/** Taken before the turn, so that a file that anyone edits during it is refused as a hash mismatch. */
async function hashFiles(root: string, { manifest }: PathRules): Promise<Map<string, string>> {
  const hashes = new Map<string, string>();
  for (const path of await listFiles(root)) {
    if (isExcluded(path, manifest)) continue;
    const file = join(root, path);
    try {
      const stats = lstatSync(file);
      if (stats.isFile() && stats.size <= manifest.maxFileBytes) hashes.set(path, sha256(readFileSync(file)));
    } catch {
      // With no hash, a plan that names this file is refused.
    }
  }
  return hashes;
}

function differences(before: Map<string, string>, after: Map<string, string>): string[] {
  return [...new Set([...before.keys(), ...after.keys()])].filter((path) => before.get(path) !== after.get(path));
}

function withHashes(plan: EditPlan, hashes: Map<string, string>): EditPlan {
  const operations = plan.operations.map((operation) => ({
    ...operation,
    expectedSha256: operation.kind === 'write' ? null : (hashes.get(plainPath(operation.path)) ?? null),
  }));
  return { ...plan, operations };
}
