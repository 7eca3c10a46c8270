import { AgentProcess } from '../cli/agent-process.ts';
import { cliAdapter } from '../cli/cli-adapter.ts';
import { wholePrompt } from '../cli/routing.ts';
import { geminiLaunch } from './launch.ts';
import { GeminiReader } from './reader.ts';

export const geminiAdapter = cliAdapter((request, emit, save) => {
  const launch = geminiLaunch(request, save);
  const agent = new AgentProcess(request, launch, emit);
  agent.closeInput(wholePrompt(request));
  return agent.follow(new GeminiReader({ ...request, env: launch.env }, emit, agent));
});
