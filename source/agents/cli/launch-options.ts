import type { TurnRequest } from '../agent.ts';
import { askForJson } from '../extract-json.ts';

/** A server of the user's own may need no credential, and a CLI that is given none falls back on its own login. */
const NO_CREDENTIAL = 'none';

/** A CLI whose config defines our provider reads the route's credential from this variable. */
export const KEY_VARIABLE = 'HARNESS_PROVIDER_KEY';

/** The credential that the route calls for; null if the CLI is to use its own login. */
export function credentialOf({ route, env }: TurnRequest): string | null {
  if (route.tokenEnv !== null) return env[route.tokenEnv] ?? NO_CREDENTIAL;
  return route.baseUrl === null ? null : NO_CREDENTIAL;
}

export function without(env: Record<string, string>, names: RegExp): Record<string, string> {
  return Object.fromEntries(Object.entries(env).filter(([name]) => !names.test(name)));
}

export function flag(name: string, value: string | null): string[] {
  return value === null ? [] : [name, value];
}

/** Some CLIs take a prompt that starts with a slash for a command of their own. */
export function plainPrompt(prompt: string): string {
  return prompt.trimStart().startsWith('/') ? `Task:\n${prompt}` : prompt;
}

/** For agents that take neither a persona nor a schema. A conversation that goes on has its instructions already. */
export function wholePrompt({ instructions, prompt, schema, session }: TurnRequest): string {
  return plainPrompt(askForJson(session === null ? `${instructions}\n\n${prompt}` : prompt, schema));
}
