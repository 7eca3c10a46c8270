import { sep } from 'node:path';
import { z } from 'zod';
import { afterCut, beforeCut, oneLine } from '../../text/printable.ts';
import type { AgentEvent } from '../agent.ts';

const DETAIL_LIMIT = 200;
const OUTPUT_LIMIT = 4000;
const DESCRIPTIVE_KEYS = [
  'command',
  'cmd',
  'pattern',
  'file_path',
  'filePath',
  'notebook_path',
  'path',
  'dir_path',
  'url',
];
const toolInput = z.record(z.string(), z.unknown()).catch({});

export function shorten(text: string, limit: number): string {
  if (text.length <= limit) return text;
  return `${beforeCut(text.slice(0, limit / 2))}[…]${afterCut(text.slice(-limit / 2))}`;
}

/** A tool call as one short line. `input` is the call's arguments, or the text to show. */
export function toolEvent(id: string, name: string, input: unknown, cwd: string): AgentEvent {
  const whole = typeof input === 'string' ? input : mainArgument(toolInput.parse(input));
  const relative = whole.replaceAll(cwd + sep, '');
  const detail = relative.length <= DETAIL_LIMIT ? relative : `${beforeCut(relative.slice(0, DETAIL_LIMIT))}…`;
  return { type: 'tool', id, name, detail: oneLine(detail) };
}

export function toolResultEvent(id: string, ok: boolean, output: string): AgentEvent {
  return { type: 'tool_result', id, ok, output: shorten(output, OUTPUT_LIMIT) };
}

export function noticeEvent(text: string): AgentEvent {
  return { type: 'notice', text: oneLine(shorten(text, 2 * DETAIL_LIMIT)) };
}

function mainArgument(input: Record<string, unknown>): string {
  const candidates = [...DESCRIPTIVE_KEYS.map((key) => input[key]), ...Object.values(input)];
  return candidates.find((value) => typeof value === 'string') ?? '';
}
