import { z } from 'zod';
import type { Emit, TurnRequest } from './agent.ts';
import { AgentProcess, type OutputReader, type ProcessControl } from './cli/agent-process.ts';
import { cliAdapter } from './cli/cli-adapter.ts';
import { maybe, parseLine, tokenCount } from './cli/json.ts';
import { replied } from './cli/outcomes.ts';
import { toolEvent } from './cli/transcript-events.ts';
import { strict } from './json-schema.ts';

const lineSchema = z.discriminatedUnion('type', [
  z.object({ type: z.literal('text'), text: z.string() }),
  z.object({ type: z.literal('tool'), name: z.string(), detail: maybe(z.string()) }),
  z.object({
    type: z.literal('usage'),
    input: tokenCount,
    cache_write: tokenCount,
    cache_read: tokenCount,
    output: tokenCount,
    model: maybe(z.string()),
  }),
  z.object({ type: z.literal('reply'), reply: z.unknown() }),
]);

export const commandAdapter = cliAdapter((request, emit) => {
  const { route, env, persona, feature, round, readOnly, instructions } = request;
  // The program may hand it to a strict API.
  const schema = strict(request.schema);
  const agent = new AgentProcess(request, { args: route.args, env }, emit);
  const prompt = `${instructions}\n\n${request.prompt}`;
  const input = { protocol: 1, persona, feature, round, read_only: readOnly, prompt, schema };
  agent.closeInput(`${JSON.stringify(input)}\n`);
  return agent.follow(commandReader(request, emit, agent));
});

export function commandReader({ route, cwd }: TurnRequest, emit: Emit, agent: ProcessControl): OutputReader {
  let reply: unknown;
  let tools = 0;
  return {
    read(text) {
      const line = parseLine(lineSchema, text) ?? { type: 'text', text };
      if (line.type === 'text') emit({ type: 'text', text: line.text.endsWith('\n') ? line.text : `${line.text}\n` });
      else if (line.type === 'tool') emit(toolEvent(String(++tools), line.name, line.detail, cwd));
      else if (line.type === 'usage') {
        const { type, model = route.model, ...usage } = line;
        emit({ type, usage, model });
      } else {
        reply = line.reply;
        agent.expectExit();
      }
    },
    finish: ({ ok }) => (ok ? replied(reply) : undefined),
  };
}
