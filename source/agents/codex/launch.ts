import { OPENAI_ADDRESS } from '../../config/route.ts';
import { prepareCaches } from '../../sandbox/toolchains.ts';
import type { TurnRequest } from '../agent.ts';
import type { Launch } from '../cli/agent-process.ts';
import type { SaveFile } from '../cli/cli-adapter.ts';
import { credentialOf, KEY_VARIABLE, without } from '../cli/launch-options.ts';
import { strict } from '../json-schema.ts';
import type { SandboxPolicy } from './protocol.ts';

const OWN_LOGIN = /^(OPENAI_API_KEY|CODEX_API_KEY|CODEX_ACCESS_TOKEN)$/;

/** `codex exec` reports usage only at the end of a turn that went well, so the turn runs on the app server. */
export function codexLaunch(request: TurnRequest, key: string | null, save: SaveFile): Launch {
  const { route, env, readOnly } = request;
  const credential = credentialOf(request);
  const settings = {
    'agents.enabled': false,
    'features.multi_agent': false,
    'features.unbounded_connection_retries': false,
    // Without it, a test suite can neither open a port nor start a process.
    'sandbox_workspace_write.network_access': true,
    ...(readOnly && { 'features.hooks': false }),
    // The key is for this turn only, and must not become the user's login.
    ...(key !== null && { cli_auth_credentials_store: 'ephemeral' }),
    ...(credential !== null && providerSettings(route.baseUrl ?? OPENAI_ADDRESS)),
  };
  const flags = Object.entries(settings).flatMap(([key, value]) => ['-c', `${key}=${JSON.stringify(value)}`]);
  return {
    args: ['app-server', ...flags, ...(isOwnReader(request) ? readerProfile(save) : []), ...route.args],
    env: credential === null ? env : { ...without(env, OWN_LOGIN), [KEY_VARIABLE]: credential },
  };
}

function isOwnReader({ readOnly, sandbox }: TurnRequest): boolean {
  return readOnly && sandbox !== 'ours';
}

/**
 * Codex runs a command that an `allow` rule matches outside its sandbox, unless the sandbox hides some file. This
 * profile therefore hides an empty one.
 */
function readerProfile(save: SaveFile): string[] {
  const profile = `{ extends = ":read-only", filesystem = { ${JSON.stringify(save('hidden', ''))} = "deny" } }`;
  return ['-c', 'default_permissions="harness"', '-c', `permissions.harness=${profile}`];
}

function providerSettings(baseUrl: string) {
  return {
    model_provider: 'harness',
    'model_providers.harness.name': 'harness',
    'model_providers.harness.base_url': baseUrl,
    'model_providers.harness.env_key': KEY_VARIABLE,
    // Codex does not report these retries, and would repeat them all inside each retry that it does report.
    'model_providers.harness.request_max_retries': 0,
  };
}

export function openThread(request: TurnRequest) {
  const { route, cwd, readOnly, instructions, session } = request;
  const params = {
    cwd,
    model: route.model,
    // A reader in Codex's own sandbox gets no mode, because that would replace its profile.
    ...(!isOwnReader(request) && { sandbox: readOnly ? 'read-only' : 'workspace-write' }),
    approvalPolicy: 'never',
    developerInstructions: instructions,
  };
  return session === null
    ? { method: 'thread/start', params }
    : { method: 'thread/resume', params: { ...params, threadId: session, excludeTurns: true } };
}

export const INITIALIZE = { method: 'initialize', params: { clientInfo: { name: 'harness', version: '1' } } };

export function startTurn(request: TurnRequest, threadId: string, sandbox?: SandboxPolicy) {
  const { route, prompt, schema } = request;
  const params = {
    threadId,
    input: [{ type: 'text', text: prompt }],
    effort: route.effort,
    outputSchema: strict(schema),
    sandboxPolicy: policyOf(request, sandbox),
  };
  return { method: 'turn/start', params };
}

/** `thread` is the thread's policy, with the user's own writable roots, which a setting of ours would have replaced. */
function policyOf({ sandbox, readOnly, env }: TurnRequest, thread?: SandboxPolicy) {
  if (sandbox === 'ours') return { type: 'externalSandbox', networkAccess: 'enabled' };
  if (thread === undefined || thread.type === 'readOnly') return undefined;
  // An administrator has put a profile of theirs in place of the reader's.
  if (readOnly) return { type: 'readOnly' };
  if (thread.type !== 'workspaceWrite') return undefined;
  return { ...thread, writableRoots: [...new Set([...thread.writableRoots, ...prepareCaches(env)])] };
}
