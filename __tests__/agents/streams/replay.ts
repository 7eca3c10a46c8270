import { setImmediate as nextTick } from 'node:timers/promises';
import { AcpClient } from '../../../source/agents/acp/client.ts';
import { ClaudeReader } from '../../../source/agents/claude/reader.ts';
import { CodexClient } from '../../../source/agents/codex/client.ts';
import { commandReader } from '../../../source/agents/command.ts';
import { GeminiReader } from '../../../source/agents/gemini/reader.ts';
import { OpencodeReader } from '../../../source/agents/opencode/reader.ts';
import { summarise, turnRequest } from './turn.ts';

const READERS = {
  claude: (...parts) => new ClaudeReader(...parts),
  codex: (...parts) => new CodexClient(...parts),
  opencode: (...parts) => new OpencodeReader(...parts),
  gemini: (...parts) => new GeminiReader(...parts),
  acp: (...parts) => new AcpClient(...parts),
  command: commandReader,
};

/** Feeds recorded lines to an agent's reader with no process, which thousands of streams would be too slow for. */
export async function replay(place, agent, lines, { code = 0, session = null, readOnly = false } = {}) {
  const request = turnRequest({ route: { agent, command: [] }, cwd: place.root, env: place.env, session, readOnly });
  const [events, verdicts, sent] = [[], [], []];
  const ignore = () => {};
  const control = {
    ...{ closeInput: ignore, expectExit: ignore, later: ignore },
    send: (text) => sent.push(JSON.parse(text)),
    giveUp: (verdict) => verdicts.push(verdict),
  };
  const save = (name, content) => place.write({ [name]: content }) ?? place.path(name);
  const reader = READERS[agent](request, (event) => events.push(event), control, save);
  for (const line of lines) {
    // The ACP client numbers its own requests, so a recorded answer is given to the latest of them.
    if (agent === 'acp') for (let tick = 0; tick < 3; tick++) await nextTick();
    const latest = sent.findLast(({ method }) => method)?.id;
    reader.read(agent === 'acp' ? line.replace(/"id":"\w+"(?=,"(result|error)")/, `"id":${latest}`) : line);
  }
  const told = await reader.finish({ ok: code === 0, code, stderr: '' });
  return { outcome: verdicts[0] ?? told, events, ...summarise(events) };
}
