import type { Config } from '../config/schema.ts';
import { UsageError } from '../errors.ts';
import { startProcess } from '../processes/start.ts';
import { type ForgeAddress, isRunByGitHub } from './location.ts';

const GITHUB_VARIABLES = ['GH_TOKEN', 'GITHUB_TOKEN'];
const ENTERPRISE_VARIABLES = ['GH_ENTERPRISE_TOKEN', 'GITHUB_ENTERPRISE_TOKEN'];

/** As `gh` has it: one pair is for the hosts that GitHub runs, and the other for GitHub Enterprise Server. */
function variablesFor(url: string): string[] {
  return isRunByGitHub(url) ? GITHUB_VARIABLES : ENTERPRISE_VARIABLES;
}

function namedTokenVariables({ token_env }: Config['forge']): string[] {
  return [...(token_env ? [token_env] : []), ...GITHUB_VARIABLES, ...ENTERPRISE_VARIABLES];
}

/** The variables that agents and gates must not see in a run that uses a forge: any that is or could be its token. */
export function tokenVariables(forge: Config['forge'], token: string, env: NodeJS.ProcessEnv): string[] {
  const copies = Object.keys(env).filter((name) => env[name]?.includes(token));
  return [...new Set([...namedTokenVariables(forge), ...copies])];
}

export async function findToken({ token_env }: Config['forge'], location: ForgeAddress, env: NodeJS.ProcessEnv) {
  const { kind, url, remoteHost } = location;
  const isRemotesGitHub = kind === 'github' && new URL(url).hostname === remoteHost;
  // A remote that is a folder has no host to compare, so there the user's naming of the variable decides.
  const mayNameGitHubs = isRemotesGitHub || (kind === 'github' && remoteHost === null);
  if (token_env && [...GITHUB_VARIABLES, ...ENTERPRISE_VARIABLES].includes(token_env) && !mayNameGitHubs) {
    throw new UsageError(
      `${token_env} goes only to a GitHub on the remote's own host, and ${url} is not that. ` +
        'Export its token under another name, and give that in forge.token_env.',
    );
  }

  const variables = [...new Set([...(token_env ? [token_env] : []), ...(isRemotesGitHub ? variablesFor(url) : [])])];
  for (const variable of variables) {
    const token = env[variable]?.trim();
    if (token) return checked(token, variable);
  }
  const stored = isRemotesGitHub && (await tokenOfGh(new URL(url).host, env));
  if (stored) return checked(stored, '`gh auth token`');

  const fix = variables.length > 0 ? `Set ${variables.join(' or ')}` : 'Name its variable in forge.token_env';
  throw new UsageError(`There is no token for ${url}. ${fix}${isRemotesGitHub ? ', or run `gh auth login`' : ''}.`);
}

async function tokenOfGh(host: string, env: NodeJS.ProcessEnv): Promise<string | null> {
  // Some versions of gh would answer for any host with github.com's token from these.
  const rest = Object.fromEntries(Object.entries(env).filter(([name]) => !GITHUB_VARIABLES.includes(name)));
  const options = { env: rest, stdin: 'ignore', timeout: 30_000 } as const;
  const { failed, stdout } = await startProcess('gh', ['auth', 'token', '--hostname', host], options);
  return failed ? null : stdout.trim();
}

/** `fetch` would refuse such a header with an error that quotes it. */
function checked(token: string, source: string): string {
  if (/^[!-~]+$/.test(token)) return token;
  throw new UsageError(`The token from ${source} holds a space or a character that no token has. Copy it again.`);
}
