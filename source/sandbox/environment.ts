import { CLOUD_SWITCHES, credentialsFor, credentialVariables, type HiddenToken } from '../config/credentials.ts';
import { topicSecrets } from '../config/ntfy-topic.ts';
import type { Route } from '../config/route.ts';
import type { Config } from '../config/schema.ts';
import type { Environment } from '../processes/supervisor.ts';
import { oneLine } from '../text/printable.ts';
import { RIGHTS, type Role } from './role.ts';

/** What an agent sets for the commands that it runs. Inherited, these would tie our agents to its session. */
const MARKERS = [
  /^(AI_AGENT|CURSOR_AGENT|CLAUDECODE|GEMINI_CLI|OPENCODE|OPENCODE_PID)$/,
  /^CLAUDE_(EFFORT|PID|PROJECT_DIR|ENV_FILE|AGENT_SDK_VERSION)$/,
  /^CLAUDE_CODE_(ENTRYPOINT|EXECPATH|SSE_PORT|(CHILD_)?SESSION(_.*)?|MESSAGING_.*)$/,
  /^CODEX_(THREAD_ID|SESSION_ID|CI|SANDBOX.*|MANAGED_.*|INTERNAL_.*)$/,
  /^HARNESS_(PERSONA|FEATURE|ROUND|BASE)$/,
];

/** Claude Code adds markers from release to release, so inside it only what reads as a setting is kept. */
const CLAUDE_SETTING =
  /^CLAUDE_CODE_(USE|SKIP|DISABLE|ENABLE|MAX|OAUTH_(REFRESH_)?TOKEN$|CLIENT|CERT|PROXY|OTEL|API_KEY_HELPER|SHELL|TMPDIR|EFFORT_LEVEL|AUTO_COMPACT)/;

/** What lets a program act as the user on a forge, in a cloud or over SSH. */
const TOKENS = [
  /^(GH|GITHUB|GITLAB|GLAB|GL|GITEA|FORGEJO|BITBUCKET|CI_JOB|ACTIONS)_(\w+_)?(TOKEN|PAT|PASSWORD)$/,
  /^AWS_(ACCESS_KEY_ID|SECRET_ACCESS_KEY|(SESSION|SECURITY)_TOKEN|WEB_IDENTITY_TOKEN_FILE|CONTAINER_\w+)$/,
  /^(GOOGLE_(APPLICATION_|CLOUD_KEYFILE_)?(CREDENTIALS|JSON)|GOOGLE_OAUTH_ACCESS_TOKEN|CLOUDSDK_AUTH_\w+)$/,
  /^(AZURE|ARM)_(CLIENT_(SECRET|CERTIFICATE\w*)|PASSWORD|FEDERATED_TOKEN_FILE|ACCESS_KEY|DEVOPS_EXT_PAT|STORAGE_(KEY|SAS_TOKEN))$/,
  /^(CLOUDFLARE|CF|DIGITALOCEAN|HCLOUD|LINODE|FLY|HEROKU|VERCEL|NETLIFY|RAILWAY|FIREBASE|PULUMI|VAULT)_((API|ACCESS|AUTH)_)?(TOKEN|KEY)$/,
  /^(TF_TOKEN_\w+|TFE_TOKEN|SSH_AUTH_SOCK)$/,
];

export function isToken(name: string): boolean {
  return TOKENS.some((pattern) => pattern.test(name));
}

export function ownEnvironment(): Environment {
  return Object.fromEntries(
    Object.entries(process.env).flatMap(([name, value]) => (value === undefined ? [] : [[name, value]])),
  );
}

/** What a program in this role gets of the user's environment, and the variables that tell it of its step. */
export function environmentFor(role: Role, config: Config, forge: HiddenToken | null, own: Environment): Environment {
  const { route = null, about = {} } = role;
  const allowed = agentEnvironment(config, route, own);
  const named = [...config.access.env, ...(role.access?.env ?? []), route?.tokenEnv];
  const forgeVariables = [...(forge?.variables ?? []), config.forge.token_env];
  const isWithheld = (name: string) =>
    !RIGHTS[role.kind].keepsTokens && (isToken(name) || forgeVariables.includes(name));
  return Object.fromEntries([
    ...Object.entries(own).filter(([name]) => named.includes(name) || (name in allowed && !isWithheld(name))),
    ...Object.entries(about).map(([name, value]) => [`HARNESS_${name.toUpperCase()}`, oneLine(String(value))]),
  ]);
}

/** The environment of an agent on this route, or with no route that of a gate, which sees no provider's credential. */
export function agentEnvironment(
  config: Config,
  route: Route | null,
  inherited: NodeJS.ProcessEnv,
): Record<string, string> {
  const withheld = credentialVariables(config);
  for (const name of route ? credentialsFor(config, route) : []) withheld.delete(name);
  // With one of these, Claude Code would go to that cloud and not to the route's address.
  for (const name of route?.baseUrl ? CLOUD_SWITCHES : []) withheld.add(name);

  const topic = topicSecrets(config);
  for (const [name, value] of Object.entries(inherited))
    if (topic.some((secret) => value?.includes(secret))) withheld.add(name);

  const isMarker = (name: string) =>
    MARKERS.some((marker) => marker.test(name)) ||
    (Boolean(inherited.CLAUDECODE) && name.startsWith('CLAUDE_CODE_') && !CLAUDE_SETTING.test(name));
  const isKept = (name: string) => name === route?.tokenEnv || !(withheld.has(name) || isMarker(name));
  return Object.fromEntries(
    Object.entries(inherited).flatMap(([name, value]) => (value !== undefined && isKept(name) ? [[name, value]] : [])),
  );
}
