import type { AgentEvent } from '../agent.ts';
import { noticeEvent, toolEvent, toolResultEvent } from '../cli/shorten.ts';
import type { Item } from './lines.ts';

const TOOL_NAMES = new Map([
  ['commandExecution', 'Bash'],
  ['fileChange', 'Edit'],
  ['webSearch', 'WebSearch'],
  ['mcpToolCall', 'MCP'],
]);
const SHELL_WRAPPER = /^\S*sh -l?c (['"]?)(.*)\1$/s;

export function startEvent(item: Item, cwd: string): AgentEvent | undefined {
  if (item.type === 'contextCompaction') return noticeEvent('Compacting the conversation');
  const name = TOOL_NAMES.get(item.type);
  const files = item.changes.map(({ path }) => path).join(' ');
  const detail = item.command?.replace(SHELL_WRAPPER, '$2') ?? item.query ?? item.tool ?? files;
  return name === undefined ? undefined : toolEvent(item.id, name, detail, cwd);
}

export function endEvent({ type, id, status = 'completed', aggregatedOutput = '' }: Item): AgentEvent | undefined {
  return TOOL_NAMES.has(type) ? toolResultEvent(id, status === 'completed', aggregatedOutput) : undefined;
}
