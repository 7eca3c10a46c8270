import { isUtf8 } from 'node:buffer';
import { createHash } from 'node:crypto';
import { tool } from 'ai';
import { z } from 'zod';
import type { ProjectView } from './project-view.ts';

const PAGE_FILES = 500;
const PAGE_CHARACTERS = 40_000;
const MAX_MATCHES = 100;
const MATCH_CHARACTERS = 240;

const folder = z.string().nullish().describe('A folder or file, relative to the project. Default: all of it');
const offset = z.number().int().min(0).nullish().describe('The `next_offset` of the page before');

export function readingTools(view: ProjectView) {
  return {
    list_files: tool({
      description: `Lists the project's files at any depth, ${PAGE_FILES} a page.`,
      inputSchema: z.object({ path: folder, offset }),
      execute: ({ path, offset }) => {
        const files = view.filesUnder(path ?? '.');
        const [start, end] = [offset ?? 0, (offset ?? 0) + PAGE_FILES];
        return { files: files.slice(start, end), total: files.length, next_offset: end < files.length ? end : null };
      },
    }),
    read_file: tool({
      description: `Gives a file's text, ${PAGE_CHARACTERS} characters a page, and the SHA-256 of the whole file.`,
      inputSchema: z.object({ path: z.string().describe('Relative to the project'), offset }),
      execute: async ({ path, offset }) => {
        const bytes = await view.read(path);
        const sha256 = createHash('sha256').update(bytes).digest('hex');
        if (!isText(bytes)) return { sha256, content: null, note: 'This is not UTF-8 text.' };
        const text = new TextDecoder().decode(bytes);
        const [start, end] = [offset ?? 0, (offset ?? 0) + PAGE_CHARACTERS];
        return { sha256, content: text.slice(start, end), next_offset: end < text.length ? end : null };
      },
    }),
    search_text: tool({
      description: `Finds lines that hold a literal text, in any letter case. At most ${MAX_MATCHES} lines.`,
      inputSchema: z.object({ query: z.string().min(1), path: folder }),
      execute: ({ query, path }, { abortSignal }) => search(view, query.toLowerCase(), path ?? '.', abortSignal),
    }),
  };
}

async function search(view: ProjectView, query: string, under: string, signal: AbortSignal | undefined) {
  const matches: string[] = [];
  for (const path of view.filesUnder(under)) {
    signal?.throwIfAborted();
    const bytes = await view.read(path).catch(() => null);
    if (bytes === null || !isText(bytes)) continue;
    for (const [index, line] of bytes.toString().split(/\r?\n/).entries()) {
      const column = line.toLowerCase().indexOf(query);
      if (column === -1) continue;
      if (matches.length === MAX_MATCHES) return { matches, truncated: true };
      const start = Math.max(0, column - MATCH_CHARACTERS / 2);
      matches.push(`${path}:${index + 1}: ${line.slice(start, start + MATCH_CHARACTERS)}`);
    }
  }
  return { matches, truncated: false };
}

function isText(bytes: Buffer): boolean {
  return isUtf8(bytes) && !bytes.includes(0);
}
