import type { Config } from '../config/schema.ts';
import { Cache } from './cache.ts';
import type { Forge } from './forge.ts';
import { locateForge } from './location.ts';
import { findToken, tokenVariables } from './token.ts';

const ADAPTERS = {
  github: () => import('./github/adapter.ts'),
  gitea: () => import('./gitea/adapter.ts'),
};

export interface ForgeOptions {
  settings: Config['forge'];
  /** The URL of the remote that `settings.remote` names. */
  remoteUrl: string;
  env: NodeJS.ProcessEnv;
  /** A folder for the forge's replies, which spare a later process the quota. It may be deleted at any time. */
  cacheFolder: string;
  /** Cancels the requests under way. */
  signal?: AbortSignal;
}

export interface OpenedForge {
  forge: Forge;
  /** Agents and gates must not get these variables, and whatever is stored must not hold the token. */
  secret: { variables: string[]; token: string };
}

/** Sends no request. It throws a `UsageError` if the forge or its token cannot be found. */
export async function openForge({ settings, remoteUrl, env, cacheFolder, signal }: ForgeOptions): Promise<OpenedForge> {
  const location = locateForge(settings, remoteUrl);
  const token = await findToken(settings, location, env);
  const { connect } = await ADAPTERS[location.kind]();
  const { proxiedFetch } = await import('../http.ts');
  const cache = new Cache(cacheFolder, token);
  return {
    forge: connect({ location, token, bots: settings.bots, cache, fetch: proxiedFetch(env), signal }),
    secret: { variables: tokenVariables(settings, token, env), token },
  };
}
