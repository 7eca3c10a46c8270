import { AgentProcess } from '../cli/agent-process.ts';
import { cliAdapter } from '../cli/cli-adapter.ts';
import { plainPrompt } from '../cli/routing.ts';
import { claudeLaunch } from './launch.ts';
import { ClaudeReader } from './reader.ts';

export const claudeAdapter = cliAdapter((request, emit, save) => {
  const agent = new AgentProcess(request, claudeLaunch(request, save), emit);
  agent.closeInput(plainPrompt(request.prompt));
  return agent.follow(new ClaudeReader(request, emit, agent));
});
