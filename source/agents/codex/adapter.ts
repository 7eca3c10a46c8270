import { AgentProcess } from '../cli/agent-process.ts';
import { cliAdapter } from '../cli/cli-adapter.ts';
import { CodexClient } from './client.ts';
import { codexLaunch } from './launch.ts';

export const codexAdapter = cliAdapter((request, emit) => {
  const agent = new AgentProcess(request, codexLaunch(request), emit);
  const client = new CodexClient(request, emit, agent);
  return agent.follow(client, () => client.interrupt());
});
