import { randomUUID } from 'node:crypto';
import { join } from 'node:path';
import { z } from 'zod';
import { describeRoute, type Route } from '../config/route.ts';
import type { Config } from '../config/schema.ts';
import { HarnessError } from '../errors.ts';
import { personaName } from '../model/replies.ts';
import { counted, type Usage } from '../model/usage.ts';
import { type Supervisor, startSupervisor } from '../processes/supervisor.ts';
import type { Project } from '../storage/project.ts';
import { clip } from '../text/printable.ts';
import { formatTokens } from '../text/quantities.ts';
import type { AgentEvent, TurnRequest } from './agent.ts';
import { agentEnvironment } from './environment.ts';
import { createRedactor } from './redact.ts';
import { strictSchema } from './strict-schema.ts';
import { type Caps, openTab, type Tab } from './tab.ts';
import { type Watch, type WatchedOutcome, watchTurn } from './watched-turn.ts';

interface Question<T> {
  project: Project;
  config: Config;
  persona: string;
  route: Route;
  instructions: string;
  prompt: string;
  schema: z.ZodType<T>;
  cwd: string;
  signal?: AbortSignal;
  /** Unset, the caps are one feature's tokens and a run's dollars. */
  budget?: Caps;
  onEvent?(event: AgentEvent): void;
}

export interface Answer<T> {
  reply: T;
  usage: Usage;
  usd: number | null;
}

/** One read-only turn outside any run. An unusable reply is asked for again once. */
export async function askOnce<T>(question: Question<T>): Promise<Answer<T>> {
  const { tokens, feature_tokens, usd } = question.config.budget;
  const tab = await openTab(question.route, question.budget ?? { tokens: Math.min(tokens, feature_tokens), usd });
  // A supervisor ends whatever carries its name, so the project's own would take a live runner's agents with it.
  const supervisor = await startSupervisor(join(question.project.home, randomUUID()));
  try {
    return await converse(question, tab, supervisor);
  } finally {
    await supervisor.close();
  }
}

async function converse<T>(question: Question<T>, tab: Tab, supervisor: Supervisor): Promise<Answer<T>> {
  const fail = (what: string) => {
    const who = `${personaName(question.persona)}, on ${describeRoute(question.route)},`;
    return new HarnessError(`${who} used ${formatTokens(counted(tab.total().usage))} tokens and ${what}`);
  };
  const takeTurn = turnTaker(question, tab, supervisor);
  let fault: string | null = null;

  for (;;) {
    const outcome = await takeTurn(fault);
    if (question.signal?.aborted) throw Object.assign(new Error('Interrupted.'), { code: 'ABORT_ERR' });
    if (outcome.kind === 'failed') throw fail(`failed: ${outcome.message}`);
    const reply = outcome.kind === 'replied' ? outcome.reply : undefined;
    const parsed = question.schema.safeParse(reply);
    if (outcome.kind === 'replied' && parsed.success) return { reply: parsed.data, ...tab.total() };
    if (tab.signal.aborted) throw fail(`was stopped at the cap of ${tab.signal.reason}. Raise the budget to go on.`);

    const isSecondTry = fault !== null;
    fault = parsed.error && reply !== undefined ? clip(z.prettifyError(parsed.error), 2000) : 'There was no reply.';
    if (isSecondTry) throw fail(`twice gave a reply that cannot be used:\n${fault}`);
  }
}

/** A second try goes on in the agent's own conversation where it has one. */
function turnTaker<T>(question: Question<T>, tab: Tab, supervisor: Supervisor) {
  const { config, persona, route, instructions, cwd, onEvent = () => {} } = question;
  const env = { ...agentEnvironment(config, route, process.env), HARNESS_PERSONA: persona, HARNESS_ROUND: '1' };
  let session: string | null = null;

  return (fault: string | null): Promise<WatchedOutcome> => {
    const retry = `Your last reply could not be used:\n${fault}\nSend it again, in the form of the schema.`;
    const request: Omit<TurnRequest, 'env'> = {
      route,
      persona,
      instructions,
      cwd,
      session,
      feature: null,
      round: 1,
      readOnly: true,
      sandbox: config.sandbox,
      policy: config.policy,
      prompt: [!session && question.prompt, fault && retry].filter(Boolean).join('\n\n'),
      schema: strictSchema(question.schema),
      signal: question.signal ? AbortSignal.any([tab.signal, question.signal]) : tab.signal,
    };
    const watch: Watch = {
      budget: config.budget,
      redactor: createRedactor(config, process.env),
      show: onEvent,
      spend: tab.openTurn(),
      openSession(id) {
        session = id;
      },
    };
    return supervisor.supervise(env, (marked) => watchTurn({ ...request, env: marked }, watch));
  };
}
