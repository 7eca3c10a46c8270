// What an agent's settings say that it needs from outside its lane.

import { join } from 'node:path';
import type { Config } from '../../config/schema.ts';
import type { Environment } from '../../processes/supervisor.ts';
import { existing } from '../../sandbox/agent-files.ts';
import { inHome } from '../../text/paths.ts';

export interface AgentNeeds {
  /** The clouds and forges through which it reaches its model. */
  services: Service[];
  /** The variables that its settings name for its provider. */
  variables?: string[];
  /** What its settings add to its environment, which may say where a login is. */
  env?: Environment;
  /** Folders to which its settings move some of its state. */
  state?: string[];
  /** The setting by which the user or an administrator requires the agent's own sandbox. */
  ownSandbox?: string | undefined;
}

export type Service = keyof ReturnType<typeof loginsByService>;

/** `renews` holds the short-lived tokens that a login writes as it goes. */
function loginsByService(env: Environment) {
  const home = (path: string) => inHome(env, path);
  const config = (name: string) => [home(`.config/${name}`), env.XDG_CONFIG_HOME && join(env.XDG_CONFIG_HOME, name)];
  return {
    aws: {
      variables: /^AWS_/,
      files: [home('.aws'), env.AWS_CONFIG_FILE, env.AWS_SHARED_CREDENTIALS_FILE, env.AWS_WEB_IDENTITY_TOKEN_FILE],
      renews: ['sso', 'cli', 'login'].map((name) => home(`.aws/${name}/cache`)),
    },
    google: {
      variables: /^(GOOGLE_(APPLICATION_CREDENTIALS|CREDENTIALS|OAUTH_ACCESS_TOKEN)$|CLOUDSDK_)/,
      files: [...config('gcloud'), env.CLOUDSDK_CONFIG, env.GOOGLE_APPLICATION_CREDENTIALS],
      renews: [],
    },
    azure: {
      variables: /^AZURE_(CLIENT|FEDERATED|PASSWORD)/,
      files: [],
      renews: [env.AZURE_CONFIG_DIR ?? home('.azure')],
    },
    github: { variables: /^GITHUB_TOKEN$/, files: config('github-copilot'), renews: [] },
    gitlab: { variables: /^GITLAB_TOKEN$/, files: [], renews: [] },
    cloudflare: { variables: /^CLOUDFLARE_API_/, files: [], renews: [] },
  };
}

export function accessFor(
  { services, variables = [], env: added, state = [] }: AgentNeeds,
  own: Environment,
): Config['access'] {
  const logins = services.map((service) => loginsByService({ ...own, ...added })[service]);
  return {
    read: existing(logins.flatMap(({ files }) => files)),
    write: [...state, ...existing(logins.flatMap(({ renews }) => renews))],
    env: [...variables, ...Object.keys(own).filter((name) => logins.some((login) => login.variables.test(name)))],
  };
}

export function isVariableOn(value: string | undefined): boolean {
  return /^(1|true|yes|on)$/i.test(value?.trim() ?? '');
}
