import { z } from 'zod';
import { describeRoute, type Route } from '../config/route.ts';
import type { Config } from '../config/schema.ts';
import { HarnessError } from '../errors.ts';
import { personaName } from '../model/replies.ts';
import type { Usage } from '../model/usage.ts';
import type { Exec } from '../sandbox/exec.ts';
import type { Project } from '../storage/project.ts';
import { clip } from '../text/printable.ts';
import { formatCounted } from '../text/quantities.ts';
import { execInFolder } from '../workspace/own-folder.ts';
import type { AgentEvent } from './agent.ts';
import { confinedTurn, type Turn } from './confined-turn.ts';
import { jsonSchemaOf } from './json-schema.ts';
import { createRedactor, type Redactor } from './redact.ts';
import { type Caps, type SpendCap, startSpendCap } from './spend-cap.ts';
import type { Watch, WatchedOutcome } from './watched-turn.ts';

interface AskOptions<T> {
  project: Project;
  config: Config;
  persona: string;
  /** The id of the one that it is about. */
  feature?: string;
  route: Route;
  instructions: string;
  prompt: string;
  schema: z.ZodType<T>;
  cwd: string;
  /** Unset, the turn runs in `cwd` as a folder of the user's own. */
  exec?: Exec;
  /** Unset, it knows only the secrets in the environment. */
  redactor?: Redactor;
  signal?: AbortSignal;
  /** Unset, the caps are one feature's tokens and a run's dollars. */
  budget?: Caps;
  onEvent?(event: AgentEvent): void;
  onSpend?(cap: Pick<SpendCap, 'total' | 'stop'>): void;
}

export interface AskResult<T> {
  reply: T;
  usage: Usage;
  usd: number | null;
}

export class StoppedAtCap extends HarnessError {}

/** One read-only turn outside any run. An unusable reply is asked for again once. */
export async function askOnce<T>(options: AskOptions<T>): Promise<AskResult<T>> {
  const { tokens, feature_tokens, usd } = options.config.budget;
  const cap = await startSpendCap(options.route, options.budget ?? { tokens: Math.min(tokens, feature_tokens), usd });
  const fail = (what: string, Failure = HarnessError) => {
    const who = `${personaName(options.persona)}, on ${describeRoute(options.route)},`;
    return new Failure(`${who} used ${formatCounted(cap.total().usage)} tokens and ${what}`);
  };
  const takeTurn = turnTaker(options, cap);
  let fault: string | null = null;

  for (;;) {
    const outcome = await takeTurn(fault);
    if (options.signal?.aborted) throw Object.assign(new Error('Interrupted.'), { code: 'ABORT_ERR' });
    if (outcome.kind === 'failed') throw fail(`failed: ${outcome.message}`);
    const reply = outcome.kind === 'replied' ? outcome.reply : undefined;
    const parsed = options.schema.safeParse(reply);
    if (outcome.kind === 'replied' && parsed.success) return { reply: parsed.data, ...cap.total() };
    if (cap.signal.aborted)
      throw fail(`was stopped at the cap of ${cap.signal.reason}. Raise the budget to go on.`, StoppedAtCap);

    const isSecondTry = fault !== null;
    fault = parsed.error && reply !== undefined ? clip(z.prettifyError(parsed.error), 2000) : 'There was no reply.';
    if (isSecondTry) throw fail(`twice gave a reply that cannot be used:\n${fault}`);
  }
}

/** A second try goes on in the agent's own conversation where it has one. */
function turnTaker<T>(options: AskOptions<T>, cap: SpendCap) {
  const { config, persona, route, instructions, cwd, feature = null, onEvent = () => {} } = options;
  const { exec = execInFolder(cwd, config) } = options;
  const about = { persona, round: 1, ...(feature && { feature }) };
  let session: string | null = null;

  return (fault: string | null): Promise<WatchedOutcome> => {
    const retry = `Your last reply could not be used:\n${fault}\nSend it again, in the form of the schema.`;
    const request: Turn = {
      route,
      persona,
      instructions,
      cwd,
      checkout: options.project.root,
      session,
      feature,
      round: 1,
      readOnly: true,
      prompt: [!session && options.prompt, fault && retry].filter(Boolean).join('\n\n'),
      schema: jsonSchemaOf(options.schema),
      signal: options.signal ? AbortSignal.any([cap.signal, options.signal]) : cap.signal,
    };
    const track = cap.trackTurn();
    const watch: Watch = {
      budget: config.budget,
      redactor: options.redactor ?? createRedactor(config, process.env),
      show: onEvent,
      spend(spending) {
        track(spending);
        options.onSpend?.(cap);
      },
      openSession(id) {
        session = id;
      },
    };
    return confinedTurn(request, { exec, config, about }, watch);
  };
}
