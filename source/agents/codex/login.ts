import type { Billing } from '../agent.ts';
import { type Cli, outputOf } from '../cli/ask-cli.ts';
import { providerOf } from './settings.ts';

const keyOf = ({ env }: Cli) => env.CODEX_API_KEY || env.OPENAI_API_KEY || null;

/** The app server reads no key from its environment. A login comes first, so a stray key costs a subscriber nothing. */
export function keyToLogInWith(cli: Cli): string | null {
  return keyOf(cli) !== null && !hasOwnProvider(cli) && loginOf(cli) === 'not logged in' ? keyOf(cli) : null;
}

export function codexBilling(cli: Cli): Billing {
  if (hasOwnProvider(cli)) return 'unknown';
  const login = loginOf(cli);
  return login === 'not logged in' && keyOf(cli) !== null ? 'api key' : login;
}

function loginOf(cli: Cli): Billing {
  const { stderr } = outputOf(cli, ['login', 'status']);
  if (/^Not logged in/m.test(stderr)) return 'not logged in';
  if (/^Logged in using (ChatGPT|.*access token)/m.test(stderr)) return 'subscription';
  return /API key|Bedrock/.test(stderr) ? 'api key' : 'unknown';
}

/** `codex login status` tells of the OpenAI login even where another provider takes the turns. */
function hasOwnProvider(cli: Cli): boolean {
  return providerOf(cli) !== 'openai';
}
