import { mkdirSync } from 'node:fs';
import { join } from 'node:path';
import writeFileAtomic from 'write-file-atomic';
import { agentFoldersOf } from '../../sandbox/agent-files.ts';
import type { TurnRequest } from '../agent.ts';
import { AgentProcess, type Launch } from '../cli/agent-process.ts';
import { cliAdapter, type SaveFile } from '../cli/cli-adapter.ts';
import { credentialOf, flag, wholePrompt, without } from '../cli/launch-options.ts';
import { policyFlags } from './policy.ts';
import { GeminiReader } from './reader.ts';
import { sandboxed } from './settings.ts';

const OWN_LOGIN = /^(GEMINI_API_KEY|GEMINI_CLI_CUSTOM_HEADERS|GOOGLE_API_KEY|GOOGLE_GENAI_USE_.*)$/;

function geminiLaunch(request: TurnRequest, save: SaveFile): Launch {
  const { route, sandbox, session } = request;
  const { flags, env } = sandboxed(sandbox, providerEnvironment(request));
  return {
    args: [
      ...['-o', 'stream-json', ...policyFlags(request, save)],
      ...flags,
      ...flag('--model', route.model),
      ...flag('--resume', session),
      ...route.args,
    ],
    env,
    // After SIGTERM it works on for seconds.
    stopSignal: 'SIGINT',
  };
}

/** Gemini takes its way of logging in only from its settings, so a route with a key of its own gets a home of its own. */
function providerEnvironment(request: TurnRequest): Record<string, string> {
  const { env, route } = request;
  const credential = credentialOf(request);
  if (credential === null) return env;
  const home = join(agentFoldersOf(env).gemini, 'harness');
  const settings = {
    security: { auth: { selectedType: 'gemini-api-key' } },
    privacy: { usageStatisticsEnabled: false },
  };
  mkdirSync(join(home, '.gemini'), { recursive: true });
  writeFileAtomic.sync(join(home, '.gemini', 'settings.json'), JSON.stringify(settings));
  return {
    ...without(env, OWN_LOGIN),
    GEMINI_CLI_HOME: home,
    GEMINI_API_KEY: credential,
    ...(route.baseUrl !== null && { GOOGLE_GEMINI_BASE_URL: route.baseUrl }),
  };
}

export const geminiAdapter = cliAdapter((request, emit, save) => {
  const launch = geminiLaunch(request, save);
  const agent = new AgentProcess(request, launch, emit);
  agent.closeInput(wholePrompt(request));
  return agent.follow(new GeminiReader({ ...request, env: launch.env }, emit, agent));
});
