import type { Route } from '../config/route.ts';
import type { Usage } from '../model/usage.ts';
import type { Launcher } from '../processes/launcher.ts';
import type { JsonSchema } from './json-schema.ts';

export interface TurnRequest {
  route: Route;
  persona: string;
  feature: string | null;
  round: number;
  readOnly: boolean;
  /** Which sandbox the agent runs in. Sandboxes do not nest, so inside ours it must not start its own. */
  sandbox: 'ours' | 'own' | 'none';
  /** Whether a subscription may go on into paid usage. */
  overage: boolean;
  /** The persona's system prompt. */
  instructions: string;
  prompt: string;
  /** The reply must fit this. An adapter for a strict API passes it through `strict`. */
  schema: JsonSchema;
  /** The conversation to go on in, from an earlier `session` event. */
  session: string | null;
  cwd: string;
  /** The project's own folder, of which `cwd` is usually a copy. */
  checkout: string;
  /** The whole environment: adapters add to it, and never read `process.env`. */
  env: Record<string, string>;
  /** The only way to start the agent's programs. */
  start: Launcher['start'];
  /** Which project paths the `api` agent's tools may show. */
  policy: { allowed_roots: string[]; protected: string[] };
  signal: AbortSignal;
}

export type AgentEvent =
  /** A piece of streamed prose; the adapter ends each message with a newline. */
  | { type: 'text'; text: string }
  | { type: 'tool'; id: string; name: string; detail: string }
  | { type: 'tool_result'; id: string; ok: boolean; output: string }
  /** A retry, a denied permission or a warning: shown, and halts nothing. */
  | { type: 'notice'; text: string }
  | { type: 'session'; id: string }
  /** Tokens since the last such event. They add up to the turn's true total. */
  | { type: 'usage'; usage: Usage; model: string | null }
  /** What the agent says that this turn has cost so far. */
  | { type: 'cost'; usd: number }
  | { type: 'context'; used: number; size: number | null }
  /** Output with nothing to show, which still proves that the agent is not idle. */
  | { type: 'alive' };

export type AgentFailureKind = 'login' | 'credit' | 'limit' | 'overload' | 'context' | 'session' | 'missing' | 'crash';

export type TurnOutcome =
  /** Not validated yet; undefined if the agent ended well and gave none. */
  | { kind: 'replied'; reply: unknown }
  | { kind: 'stopped' }
  /** `resetsAt` is in epoch milliseconds. `session`: the conversation is gone. `missing`: it cannot be started. */
  | {
      kind: 'failed';
      failure: AgentFailureKind;
      message: string;
      resetsAt: number | null;
      /** Why the agent refused to work without a sandbox of its own. */
      ownSandboxRequiredBy?: string;
    };

export type Emit = (event: AgentEvent) => void;

export interface Adapter {
  /** Resolves once the agent's process has ended, and never rejects for something that the agent did. */
  run(request: TurnRequest, emit: Emit): Promise<TurnOutcome>;
}

export type Billing = 'api key' | 'subscription' | 'not logged in' | 'unknown';
