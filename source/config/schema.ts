import { z } from 'zod';
import { PROOF_MODES } from '../model/proof.ts';
import { PERSONAS, type Persona } from '../model/replies.ts';
import { parseTokens } from '../text/quantities.ts';

export const AGENTS = ['claude', 'codex', 'opencode', 'gemini', 'acp', 'api', 'command'] as const;
export type AgentKind = (typeof AGENTS)[number];

const name = z.string().min(1);
const address = z.url({ protocol: /^https?$/ });
const variable = z.string().regex(/^[A-Za-z_]\w*$/);
const count = z.number().int().positive();
const amount = z.number().positive();
// A longer wait would overflow a timer, which then fires at once.
const minutes = amount.max(30_000);
const tokens = z.preprocess(
  (value) => (typeof value === 'string' ? (parseTokens(value) ?? value) : value),
  z.number().int().positive(),
);

const rate = z.number().min(0);
/** Dollars for a million tokens. */
const price = z.strictObject({ input: rate, output: rate, cache_read: rate.optional(), cache_write: rate.optional() });
export type Price = z.infer<typeof price>;

const provider = z.strictObject({
  agent: z.enum(AGENTS).optional(),
  command: z.array(name).min(1).optional(),
  base_url: address.optional(),
  token_env: variable.optional(),
  dialect: z.enum(['anthropic', 'openai']).optional(),
  models: z.record(name, name).optional(),
  price: price.optional(),
});

const route = z.strictObject({
  provider: name.optional(),
  model: name.optional(),
  effort: name.optional(),
  fallback: z.array(name).optional(),
  prompt: name.optional(),
  args: z.array(z.string()).optional(),
});

/** Only Lucy may have `stronger`, which `reference-faults.ts` checks. */
const personaRoute = route.extend({ stronger: route.omit({ prompt: true }).optional() });

const gate = z.strictObject({
  name,
  run: name,
  timeout_seconds: amount.max(2_000_000).default(1800),
  when: z.enum(['round', 'land', 'sprint']).default('round'),
  tests: z.boolean().optional(),
  optional: z.boolean().optional(),
  fallback: name.optional(),
  sandbox: z.boolean().optional(),
});

/** What is unset is found from the remote. */
const forge = z.strictObject({
  kind: z.enum(['github', 'gitea']).optional(),
  url: address.optional(),
  repository: z
    .string()
    .regex(/^(?!\.+\/)[\w.-]+\/(?!\.+$)[\w.-]+$/)
    .optional(),
  /** A branch's name, which becomes part of a refspec. */
  base: z
    .string()
    .regex(/^(?!-)[^\s~^:?*[\\]+$/)
    .optional(),
  token_env: variable.optional(),
  remote: name.default('origin'),
  bots: z.array(name).default([]),
  rounds: count.default(5),
});

export const configSchema = z.strictObject({
  version: z.literal(1).default(1),
  providers: z.record(name, provider).default({}),
  default: route.default({}),
  personas: z.partialRecord(z.enum(PERSONAS), personaRoute).default({}),
  /** Unset means detected. */
  setup: z.string().optional(),
  teardown: z.string().optional(),
  /** Starts the app on $PORT. Unset means detected. */
  start: z.string().optional(),
  copy: z.array(name).default([]),
  /** Unset means under XDG_STATE_HOME, or else HOME. */
  lanes_dir: name.optional(),
  /** For transcripts and idle lanes. Zero sets no limit. */
  keep: z
    .strictObject({ days: z.number().min(0).default(90), megabytes: z.number().min(0).default(2000) })
    .prefault({}),
  /** Unset means detected; an empty list means none. */
  gates: z.array(gate).optional(),
  proof: z
    .strictObject({
      mode: z.enum(PROOF_MODES).default('retry'),
      seconds: amount.max(2_000_000).default(120),
      services: z.boolean().default(false),
    })
    .prefault({}),
  known_failures: z.enum(['ask', 'accept', 'fix']).default('ask'),
  commit_message: name.default('feat: {title}'),
  budget: z
    .strictObject({
      tokens: tokens.default(5_000_000),
      feature_tokens: tokens.default(1_000_000),
      usd: amount.optional(),
      overage: z.boolean().default(false),
      turn_minutes: minutes.default(60),
      idle_minutes: minutes.default(15),
    })
    .prefault({}),
  rounds: z.strictObject({ plan: count.default(5), code: count.default(5), test: count.default(5) }).prefault({}),
  parallel: count.default(1),
  checkpoints: z.enum(['none', 'phase', 'feature']).default('phase'),
  sandbox: z.literal(['auto', true, false]).default('auto'),
  /** More than the sandbox gives. */
  access: z
    .strictObject({
      write: z.array(name).default([]),
      read: z.array(name).default([]),
      env: z.array(variable).default([]),
    })
    .prefault({}),
  policy: z
    .strictObject({
      allowed_roots: z.array(name).default(['.']),
      protected: z.array(name).default([]),
      allow: z.array(name).default([]),
    })
    .prefault({}),
  forge: forge.prefault({}),
  notify: z
    .strictObject({
      bell: z.boolean().default(true),
      command: name.optional(),
      ntfy: z
        .url({ abort: true })
        .regex(/^https?:\/\/[^\s/@?#]+(\/[^\s/?#]+)*\/[\w-]{1,64}\/?$/)
        .optional(),
      token_env: variable.optional(),
    })
    .prefault({}),
  theme: name.default('default'),
});

export type Config = z.infer<typeof configSchema>;

/** The persona's provider, then its fallbacks. Empty when no agent is installed or configured. */
export function providersOf(config: Config, persona: Persona): string[] {
  const { provider, fallback = [] } = { ...config.default, ...config.personas[persona] };
  return provider === undefined ? [] : [...new Set([provider, ...fallback])];
}
