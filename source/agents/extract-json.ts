import { parseObject } from './cli/json.ts';

/** Text full of objects that never close is given up on after this many passes, which keeps the search linear. */
const PASSES = 16;

/** For agents with no way to be given a schema. */
export function askForJson(prompt: string, schema: Record<string, unknown>): string {
  const ask = 'End your last message with your reply: one JSON object, in a fenced block, that fits this JSON Schema.';
  return `${prompt}\n\n${ask}\n\n${JSON.stringify(schema)}\n`;
}

/** The last JSON object in the text that has one of the schema's keys, whether bare, fenced or amid prose. */
export function extractJson(text: string, schema: Record<string, unknown> = {}): unknown {
  const keys = Object.keys(schema.properties ?? {});
  const opening = /\{\s*"/g;
  let allowance = PASSES * text.length;
  let reply: unknown;
  for (let match = opening.exec(text); match; match = opening.exec(text)) {
    const end = endOfObject(text, match.index);
    allowance -= end - match.index;
    if (allowance < 0) return undefined;
    const found = text[end - 1] === '}' ? parseObject(text.slice(match.index, end)) : undefined;
    if (found && (keys.length === 0 || keys.some((key) => Object.hasOwn(found, key)))) {
      reply = found;
      opening.lastIndex = end;
    }
  }
  return reply;
}

/** Where the object that opens at `start` closes, or where it turns out not to be JSON. */
function endOfObject(text: string, start: number): number {
  let depth = 0;
  let inString = false;
  for (let at = start; at < text.length; at++) {
    const character = text[at];
    if (character === '"') inString = !inString;
    else if (inString && character === '\\') at++;
    else if (character === (inString ? '\n' : '`')) return at;
    else if (!inString && character === '{') depth++;
    else if (!inString && character === '}' && --depth === 0) return at + 1;
  }
  return text.length;
}
