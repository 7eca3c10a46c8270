import { EnvHttpProxyAgent, fetch, type RequestInit, type Response } from 'undici';
import { UsageError } from './errors.ts';

export type Fetch = (url: string, init?: RequestInit) => Promise<Response>;

/** A `fetch` that follows `HTTPS_PROXY`, `HTTP_PROXY` and `NO_PROXY` in this environment, which Node's own ignores. */
export function proxiedFetch(env: NodeJS.ProcessEnv): Fetch {
  const read = (name: string) => env[name.toLowerCase()] || env[name] || '';
  const proxies = { httpProxy: read('HTTP_PROXY'), httpsProxy: read('HTTPS_PROXY'), noProxy: read('NO_PROXY') };
  try {
    const dispatcher = new EnvHttpProxyAgent(proxies);
    return (url, init) => fetch(url, { ...init, dispatcher });
  } catch {
    // The value is not quoted, since it may hold a password.
    throw new UsageError('HTTPS_PROXY and HTTP_PROXY must each be an address such as http://proxy.example.com:3128.');
  }
}
