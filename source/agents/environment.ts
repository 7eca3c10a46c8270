import { CLOUD_SWITCHES, credentialsFor, credentialVariables } from '../config/credentials.ts';
import type { Route } from '../config/route.ts';
import type { Config } from '../config/schema.ts';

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

  const isMarker = (name: string) =>
    MARKERS.some((marker) => marker.test(name)) ||
    (Boolean(inherited.CLAUDECODE) && name.startsWith('CLAUDE_CODE_') && !CLAUDE_SETTING.test(name));
  const isKept = (name: string) => name === route?.tokenEnv || !(withheld.has(name) || isMarker(name));
  return Object.fromEntries(
    Object.entries(inherited).flatMap(([name, value]) => (value !== undefined && isKept(name) ? [[name, value]] : [])),
  );
}
