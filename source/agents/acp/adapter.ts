import { agentBehind } from '../../config/credentials.ts';
import { AgentProcess } from '../cli/agent-process.ts';
import { cliAdapter } from '../cli/cli-adapter.ts';
import { failed } from '../cli/outcomes.ts';
import { policyFlags } from '../gemini/policy.ts';
import { sandboxed } from '../gemini/settings.ts';
import { BAD_CONFIG, opencodeEnvironment } from '../opencode/config.ts';
import { AcpClient } from './client.ts';

export const acpAdapter = cliAdapter(async (request, emit, save) => {
  const { route } = request;
  if (route.baseUrl !== null) {
    const fix = "Remove it, and set the address in the agent's own settings";
    return failed('missing', `${route.provider} has a base_url, which ACP has no way to pass on. ${fix}.`);
  }
  // OpenCode edits without asking unless its config forbids it. It may sit behind any script, so every agent gets this.
  const env = opencodeEnvironment({ ...request, route: { ...route, tokenEnv: null } }, []);
  if (!env) return failed('missing', BAD_CONFIG);
  const gemini = agentBehind(route) === 'gemini' ? sandboxed(request.sandbox, env) : null;
  const args = [...route.args, ...(gemini ? [...policyFlags(request, save), ...gemini.flags] : [])];
  const agent = new AgentProcess(request, { args, env: gemini?.env ?? env }, emit);
  const client = new AcpClient(request, emit, agent, save);
  return agent.follow(client, () => client.interrupt());
});
