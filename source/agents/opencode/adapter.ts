import { AgentProcess } from '../cli/agent-process.ts';
import { cliAdapter } from '../cli/cli-adapter.ts';
import { flag } from '../cli/launch-options.ts';
import { failed } from '../cli/outcomes.ts';
import { askForJson } from '../extract-json.ts';
import { BAD_CONFIG, HARNESS_NAME, modelName, opencodeEnvironment } from './config.ts';
import { OpencodeReader } from './reader.ts';

export const opencodeAdapter = cliAdapter(async (request, emit, save) => {
  const { route, persona, instructions, session } = request;
  const env = opencodeEnvironment(request, [save('persona.md', instructions)]);
  if (!env) return failed('missing', BAD_CONFIG);
  const args = [
    ...['run', '--pure', '--format', 'json', '--title', `harness ${persona}`, '--agent', HARNESS_NAME],
    // Only its log tells of retries.
    ...['--print-logs', '--log-level', 'ERROR'],
    ...flag('--model', modelName(request)),
    ...flag('--variant', route.effort),
    ...flag('--session', session),
    ...route.args,
  ];
  const agent = new AgentProcess(request, { args, env }, emit);
  agent.closeInput(askForJson(request.prompt, request.schema));
  return agent.follow(new OpencodeReader(request, emit, agent));
});
