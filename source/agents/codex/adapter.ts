import { AgentProcess } from '../cli/agent-process.ts';
import { cliAdapter } from '../cli/cli-adapter.ts';
import { credentialOf } from '../cli/launch-options.ts';
import { CodexClient } from './client.ts';
import { codexLaunch } from './launch.ts';
import { keyToLogInWith } from './login.ts';

export const codexAdapter = cliAdapter((request, emit, save) => {
  const key = credentialOf(request) === null ? keyToLogInWith(request) : null;
  const agent = new AgentProcess(request, codexLaunch(request, key, save), emit);
  const client = new CodexClient(request, emit, agent, key);
  return agent.follow(client, () => client.interrupt());
});
