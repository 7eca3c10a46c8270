import { mkdtempSync, rmSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { z } from 'zod';
import { billingOf } from '../agents/billing.ts';
import { playAlone } from '../agents/play-alone.ts';
import { priceProblem } from '../agents/prices.ts';
import { checksOf } from '../config/checks.ts';
import { findProgram } from '../config/find-program.ts';
import { valueAt } from '../config/key-paths.ts';
import { TRAITS } from '../config/providers.ts';
import { labelledRoutes, NO_AGENT, problemsOfRoute } from '../config/resolve-route.ts';
import { describeRoute, type Route } from '../config/route.ts';
import { type Config, providersOf } from '../config/schema.ts';
import { HarnessError } from '../errors.ts';
import { NO_TEST_GATE_WARNING, runsTests } from '../model/gates.ts';
import type { Persona } from '../model/replies.ts';
import type { Project } from '../storage/project.ts';
import { formatCounted, formatTokens, formatUsd } from '../text/quantities.ts';
import { machineProblem, mergeProblem, upstreamWarning } from '../workspace/preflight.ts';
import { currentBranch, gitState, hasIdentity } from '../workspace/repository.ts';
import { describeOtherSteps, describeWithOrigins } from './describe-gates.ts';

const CALL_TOKENS = 200_000;
const CALL_MINUTES = 3;
/** Any answer proves the route, so one in the wrong form is not paid for twice. */
const callReply = z.preprocess((reply) => ({ ok: valueAt(reply, ['ok']) === true }), z.object({ ok: z.boolean() }));

export interface Diagnosis {
  level: 'ok' | 'warn' | 'fail';
  subject: string;
  text: string;
}

export function diagnosesOf(subject: string) {
  return (level: Diagnosis['level'], ...lines: string[]): Diagnosis => ({ level, subject, text: lines.join('\n') });
}

export interface PersonaRoute {
  persona: Persona;
  route: Route;
}

export async function diagnoseGit({ root }: Project, env: NodeJS.ProcessEnv): Promise<Diagnosis> {
  const say = diagnosesOf('git');
  const unfit = await machineProblem(root);
  if (unfit) return say('fail', unfit);
  if (!findProgram('git', env)) return say('fail', 'git is not on PATH. Install it: lanes and snapshots need it.');
  const state = await gitState(root);
  if (state === 'none') return say('warn', 'This is not a repository, so runs keep private snapshots.');
  if (!(await hasIdentity(root)))
    return say('fail', 'There is no identity. Set user.name and user.email with `git config`.');
  if (state === 'unborn') return say('warn', 'There is no commit yet. `harness init` makes one.');
  const problem = await mergeProblem(root);
  if (problem) return say('fail', problem);
  const branch = await currentBranch(root);
  const warning = branch && (await upstreamWarning(root, branch));
  return warning ? say('warn', warning) : say('ok', 'ready');
}

export function diagnoseGates(project: Project, config: Config): Diagnosis {
  const checks = checksOf(project, config);
  const hasTests = checks.gates.some(runsTests);
  const lines =
    checks.gates.length === 0
      ? ['None, so nothing checks what lands. Add "gates" to harness.yaml.']
      : [config.gates ? 'configured' : 'detected', ...describeWithOrigins(project.root, checks)];
  if (!hasTests) lines.push(NO_TEST_GATE_WARNING);
  const others = describeOtherSteps(project.root, checks.gates).map((line) => `  ${line}`);
  if (others.length > 0)
    lines.push('CI also has these steps. To have one run, add it to "gates" in harness.yaml.', ...others);
  return { level: hasTests ? 'ok' : 'warn', subject: 'gates', text: lines.join('\n') };
}

export function diagnoseBudget({ budget }: Config): Diagnosis {
  const dollars = budget.usd === undefined ? 'no dollar cap' : formatUsd(budget.usd);
  const text = `${formatTokens(budget.tokens)} tokens a run, ${formatTokens(budget.feature_tokens)} a feature, ${dollars}`;
  return { level: 'ok', subject: 'budget', text };
}

/** Each persona's routes, fallbacks included, and those of them that are distinct and fit to be called. */
export function diagnoseRoutes(project: Project, config: Config, personas: readonly Persona[], env: NodeJS.ProcessEnv) {
  const diagnoses: Diagnosis[] = [];
  const callable = new Map<string, PersonaRoute>();
  const uncast = personas.filter((persona) => providersOf(config, persona).length === 0);
  if (uncast.length > 0)
    diagnoses.push({ level: 'fail', subject: 'agent', text: `${NO_AGENT}\nneeded by ${uncast.join(', ')}` });

  for (const persona of personas) {
    for (const { label, route } of labelledRoutes(config, persona)) {
      const unpriced = config.budget.usd === undefined ? null : priceProblem(route);
      const problems = [...problemsOfRoute(config, persona, route, env), ...(unpriced ? [unpriced] : [])];
      const text = [`${label && `${label}: `}${termsOf(project, config, route)}`, ...problems].join('\n');
      diagnoses.push({ level: problems.length > 0 ? 'fail' : 'ok', subject: persona, text });
      const key = JSON.stringify(route);
      if (problems.length === 0 && !callable.has(key)) callable.set(key, { persona, route });
    }
  }
  return { diagnoses, callable: [...callable.values()] };
}

/** One tiny turn, in an empty folder: nothing of the project is read, paid for or at risk. */
export async function diagnoseCall(
  project: Project,
  config: Config,
  personaRoute: PersonaRoute,
  signal: AbortSignal,
): Promise<Diagnosis> {
  const [say, name] = [diagnosesOf('call'), describeRoute(personaRoute.route)];
  const cwd = mkdtempSync(join(tmpdir(), 'harness-doctor-'));
  try {
    const { reply, usage, usd } = await playAlone({
      ...personaRoute,
      project,
      config: {
        ...config,
        budget: { ...config.budget, turn_minutes: Math.min(config.budget.turn_minutes, CALL_MINUTES) },
      },
      instructions: 'This turn only tests the connection. Read no files and run nothing.',
      prompt: 'Reply with {"ok": true}.',
      schema: callReply,
      budget: { tokens: CALL_TOKENS },
      cwd,
      signal,
    });
    const spend = `${formatCounted(usage)} tokens, ${formatUsd(usd)}`;
    return reply.ok
      ? say('ok', `${name}: answered (${spend})`)
      : say('warn', `${name}: answered, but not with the reply asked for (${spend})`);
  } catch (error) {
    if (error instanceof HarnessError) return say('fail', error.message);
    throw error;
  } finally {
    rmSync(cwd, { recursive: true, force: true });
  }
}

function termsOf(project: Project, config: Config, route: Route): string {
  const address = route.baseUrl ? ` at ${new URL(route.baseUrl).host}` : '';
  const cap = TRAITS[route.agent].liveUsage ? 'live' : 'between turns';
  return `${describeRoute(route)}${address}; billing: ${billingOf(project, config, route)}; the cap applies ${cap}`;
}
