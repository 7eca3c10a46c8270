// The config's schema as editors read it. Only the build runs this, so the descriptions cost no command any time.

import { z } from 'zod';
import { configSchema } from './schema.ts';

type JsonSchema = z.core.JSONSchema.JSONSchema;

/** A key takes the longest entry that ends its path, so `model` serves every route. */
const DESCRIPTIONS: Record<string, string> = {
  version: 'The version of this format.',
  providers: 'Agents and services, by name. claude, codex, opencode and gemini need no entry.',
  agent: 'The kind of agent that this provider runs.',
  command: 'The program and its first arguments.',
  base_url: 'The address of the API.',
  token_env: 'The name of the variable that holds the credential. Never the credential itself.',
  dialect: 'The API that the service speaks. The api agent needs it.',
  models: "Aliases that a route's model may use, such as opus.",
  price: 'Dollars for a million tokens. It replaces the known price of every model of this provider.',
  input: 'Dollars for a million tokens of input.',
  output: 'Dollars for a million tokens of output.',
  cache_read: 'Dollars for a million tokens that are read from the cache.',
  cache_write: 'Dollars for a million tokens that are written to the cache.',
  default: 'The route of every persona that has none. Unset, it is the first agent that is installed.',
  personas: 'A route for each of scout, jeff, robin, neo, lucy, peter and amy.',
  provider: 'Who plays the persona: an agent such as claude, or a name under providers.',
  model: 'The model. Unset, the agent chooses.',
  effort: 'How hard the model thinks, in the words of its agent, such as high.',
  fallback: 'Providers that take over at a rate or usage limit.',
  prompt: 'A file of instructions for the persona.',
  args: "More arguments for the agent's CLI.",
  stronger: 'For Lucy only: the route that takes over a large feature, or one that was refused twice.',
  setup: 'The command that installs dependencies in a lane. Unset, it is detected. "" means none.',
  teardown: 'A command that runs before a lane is removed.',
  start: 'The command that serves the app on $PORT. Unset, it is detected.',
  copy: 'Ignored files, such as .env, to copy into lanes. They are never committed.',
  lanes_dir: 'The folder that holds the lanes, which are private copies of the project.',
  keep: 'When old transcripts and installs are removed.',
  days: 'The most days to keep them. 0 sets no limit.',
  megabytes: 'The most room that they may take. 0 sets no limit.',
  gates: 'Commands that must pass before a feature lands. Unset, they are detected. [] means none.',
  name: "The gate's name in reports.",
  run: 'The shell command. It passes by exiting with 0.',
  timeout_seconds: 'The longest that the gate may take.',
  when: "Whether it runs after each of Lucy's rounds, before a feature lands, or in the test phase of a sprint.",
  tests: 'Whether the gate runs tests. Unset, its name and command decide.',
  optional: 'Leaves the gate out if it is red before any work.',
  'gates.fallback': 'A command that must pass in place of an optional gate that is left out.',
  'gates.sandbox': 'false runs this gate with all your rights.',
  proof: 'Measures whether the tests notice when a change is broken.',
  mode: 'What becomes of a change that is not shown to be tested.',
  seconds: "The time for trying one change's breaks.",
  services: 'true lets broken code reach the network, and so your databases.',
  known_failures: 'What to do about tests that fail before any work.',
  commit_message: 'The first line of each commit. It may hold {title}, {lower_title}, {id} and {sprint}.',
  budget: 'Caps on what a run may spend.',
  tokens: 'The cap for a run, such as 500k or 2M.',
  feature_tokens: 'The cap for one feature, such as 500k or 2M.',
  usd: 'The cap for a run in dollars.',
  overage: 'Lets a subscription go on into paid usage.',
  turn_minutes: 'The longest that a turn may take.',
  idle_minutes: 'The longest that an agent may be silent.',
  rounds: 'The most rounds of work and review.',
  plan: 'The most rounds for a plan.',
  code: 'The most rounds for a feature.',
  test: 'The most rounds for the test phase.',
  parallel: 'How many features are built at once.',
  checkpoints: 'Where harness asks you: nowhere, between phases, or also before each feature lands.',
  sandbox: "auto uses harness's sandbox. true prefers the agent's own, and false turns harness's off.",
  access: 'What programs get beyond what the sandbox gives.',
  write: 'Paths that they may write.',
  read: 'Hidden paths that they may read.',
  env: 'Withheld variables that they get.',
  policy: 'What a feature may change.',
  allowed_roots: 'Folders that a feature may change.',
  protected: 'Globs that a feature may not change.',
  allow: 'Globs of files that may have a secret name or hold a secret.',
  forge: 'Where pull requests go. What is unset is found from the remote.',
  kind: 'The kind of forge. Forgejo counts as gitea.',
  url: "The forge's address.",
  repository: 'The repository that gets the pull requests, as owner/name.',
  base: 'The branch that pull requests go to.',
  remote: 'The git remote to push to.',
  bots: 'Bots whose comments Lucy deals with, by login.',
  'forge.rounds': 'The most rounds of follow-up on one pull request.',
  notify: 'How harness tells you that you are needed.',
  bell: "Rings the terminal's bell.",
  'notify.command': 'A shell command that is told of events.',
  ntfy: "The address of an ntfy topic. Allowed only in the user's or the private config.",
  theme: "The TUI's colours, by the name of a theme.",
};

function descriptionAt(path: string[]): string | undefined {
  return path.map((_, start) => DESCRIPTIONS[path.slice(start).join('.')]).find(Boolean);
}

/** Null counts as not set, and the schema never sees it. */
const orNull = (schema: JsonSchema): JsonSchema => ({ anyOf: [schema, { type: 'null' }] });

/** Adds what zod does not export: descriptions, and the forms that a value may have before it is validated. */
function forEditors(given: JsonSchema, path: string[]): JsonSchema {
  const { properties, additionalProperties, items, required = [], format, ...rest } = given;
  const schema: JsonSchema = { ...given, ...(format === 'uri' && { pattern: '^[Hh][Tt][Tt][Pp][Ss]?://\\S' }) };
  if (path[0] === 'budget' && path[1]?.endsWith('tokens'))
    return { anyOf: [rest, { type: 'string', pattern: '^\\s*(?=[\\d.]*[1-9])\\d+(\\.\\d+)?\\s*[kKmMbB]?\\s*$' }] };
  if (typeof items === 'object' && !Array.isArray(items)) schema.items = forEditors(items, path);
  if (typeof additionalProperties === 'object')
    schema.additionalProperties = orNull(forEditors(additionalProperties, [...path, '*']));
  if (properties) {
    const described = Object.entries(properties).map(([key, value]) => {
      const inner = forEditors(value as JsonSchema, [...path, key]);
      return [key, { description: descriptionAt([...path, key]), ...(required.includes(key) ? inner : orNull(inner)) }];
    });
    schema.properties = Object.fromEntries(described);
  }
  return schema;
}

export function configJsonSchema(): JsonSchema {
  const { $schema, ...settings } = z.toJSONSchema(configSchema, { io: 'input', target: 'draft-7' });
  // A file of nothing but comments is null.
  return { $schema, title: 'harness.yaml', ...orNull(forEditors(settings, [])) };
}
