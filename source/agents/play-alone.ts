import type { z } from 'zod';
import { describeRoute, type Route } from '../config/route.ts';
import type { Config } from '../config/schema.ts';
import { HarnessError } from '../errors.ts';
import { personaName } from '../model/replies.ts';
import type { Usage } from '../model/usage.ts';
import type { Exec } from '../sandbox/exec.ts';
import type { Project } from '../storage/project.ts';
import { formatCounted } from '../text/quantities.ts';
import { execInFolder } from '../workspace/own-folder.ts';
import type { AgentEvent } from './agent.ts';
import { confinedTurn } from './confined-turn.ts';
import { createRedactor, type Redactor } from './redact.ts';
import { type Caps, type SpendCap, startSpendCap } from './spend-cap.ts';
import { type Ending, type Player, playTurn } from './turn.ts';

interface AloneOptions<T> {
  project: Project;
  config: Config;
  persona: string;
  /** The id of the feature that the turn is about. */
  feature?: string;
  route: Route;
  instructions: string;
  prompt: string;
  schema: z.ZodType<T>;
  cwd: string;
  /** The agent may edit and run commands, so `exec` must be a lane's. */
  writes?: boolean;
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

export interface AloneResult<T> {
  reply: T;
  usage: Usage;
  usd: number | null;
}

export class StoppedAtCap extends HarnessError {}

/** Plays a turn outside any run, so it counts the spend itself. If the reply cannot be used, it asks once more. */
export async function playAlone<T>(options: AloneOptions<T>): Promise<AloneResult<T>> {
  const { project, config, persona, route, instructions, schema, cwd, feature = null, writes = false } = options;
  const { tokens, feature_tokens, usd } = config.budget;
  const cap = await startSpendCap(route, options.budget ?? { tokens: Math.min(tokens, feature_tokens), usd });
  const fail = (what: string, Failure = HarnessError) => {
    const who = `${personaName(persona)}, on ${describeRoute(route)},`;
    return new Failure(`${who} used ${formatCounted(cap.total().usage)} tokens and ${what}`);
  };
  const { exec = execInFolder(cwd, config), redactor = createRedactor(config, process.env) } = options;
  const signal = options.signal ? AbortSignal.any([cap.signal, options.signal]) : cap.signal;
  const about = { persona, round: 1, ...(feature && { feature }) };
  let session: string | null = null;
  let complaint: string | null = null;

  const player: Player = (call, onEnd) => {
    const track = cap.trackTurn();
    return confinedTurn(
      { ...call, route, persona, instructions, feature, round: 1, cwd, checkout: project.root, signal },
      { exec, config, about, onEnd },
      {
        budget: config.budget,
        redactor,
        show: (event) => options.onEvent?.(event),
        spend(spending) {
          track(spending);
          options.onSpend?.(cap);
        },
        openSession(id) {
          session = id;
        },
      },
    );
  };

  for (;;) {
    const brief = { text: session === null ? options.prompt : '', schema, accept: (reply: T) => reply };
    const ending: Ending<T> = await playTurn({ brief, writes, session, complaint, unfinished: false }, player);
    if (options.signal?.aborted) throw Object.assign(new Error('Interrupted.'), { code: 'ABORT_ERR' });
    if (ending.kind === 'replied') return { reply: ending.result, ...cap.total() };
    if (ending.kind === 'failed' && ending.failure !== 'unusable') throw fail(`failed: ${ending.message}`);
    if (ending.kind === 'stopped' || cap.signal.aborted)
      throw fail(`was stopped at the cap of ${cap.signal.reason}. Raise the budget to go on.`, StoppedAtCap);
    if (complaint !== null) throw fail(`twice gave a reply that cannot be used:\n${ending.message}`);
    complaint = ending.message;
  }
}
