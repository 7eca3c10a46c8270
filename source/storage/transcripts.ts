import { existsSync, readdirSync } from 'node:fs';
import { join } from 'node:path';
import { z } from 'zod';
import { PHASES, type Phase } from '../model/options.ts';
import type { Step } from '../model/state.ts';
import { safeName } from '../text/names.ts';
import { MEGABYTE } from '../text/quantities.ts';
import { dataPaths } from './data-folder.ts';
import type { Project } from './project.ts';
import { readRange, withFile } from './read-lines.ts';

const lineSchema = z.discriminatedUnion('type', [
  z.object({
    type: z.literal('start'),
    at: z.number(),
    provider: z.string().nullable(),
    model: z.string().nullable(),
    /** That of the run under way, if any. Released transcripts lack it. */
    phase: z.enum(PHASES).nullish(),
  }),
  /** A piece of streamed Markdown: neighbours join up, and a message ends in a newline. */
  z.object({ type: z.literal('text'), text: z.string() }),
  z.object({ type: z.literal('tool'), id: z.string(), name: z.string(), detail: z.string() }),
  z.object({ type: z.literal('tool_result'), id: z.string(), ok: z.boolean(), output: z.string() }),
  z.object({ type: z.literal('notice'), text: z.string() }),
  z.object({ type: z.literal('gate'), name: z.string(), run: z.string() }),
  /** A piece of the running gate's output. */
  z.object({ type: z.literal('output'), text: z.string() }),
  z.object({
    type: z.literal('gate_result'),
    name: z.string(),
    passed: z.boolean(),
    seconds: z.number(),
    flaky: z.boolean(),
  }),
  /** `summary` is the reply in brief, or why there is none. */
  z.object({ type: z.literal('end'), at: z.number(), ok: z.boolean(), summary: z.string(), tokens: z.number() }),
]);
export type TranscriptLine = z.infer<typeof lineSchema>;

/** Null for a line that is torn or of an unknown type. */
export function parseTranscriptLine(line: string): TranscriptLine | null {
  try {
    return lineSchema.parse(JSON.parse(line));
  } catch {
    return null;
  }
}

export interface TranscriptFile {
  file: string;
  step: number;
  actor: string;
  round: number;
  /** `subjectOf` its feature; empty for a step of the whole run. */
  subject: string;
}

export function subjectOf(featureKey: string | null): string {
  return featureKey === null ? '' : safeName(featureKey);
}

export function transcriptPath(project: Project, { id, actor, round, feature }: Step): string {
  const parts = [String(id).padStart(6, '0'), actor, `r${round}`, subjectOf(feature)];
  return join(dataPaths(project).transcripts, `${parts.filter(Boolean).join('-')}.jsonl`);
}

/** What is kept of a long transcript. */
export const TRANSCRIPT_ENDS = { head: 18 * MEGABYTE, tail: 2 * MEGABYTE };

/** Oldest first. The names alone say what each file is, so none is opened. */
export function listTranscripts(project: Project): TranscriptFile[] {
  const folder = dataPaths(project).transcripts;
  return (existsSync(folder) ? readdirSync(folder) : [])
    .flatMap((name) => {
      const [, step, actor, round, subject = ''] = /^(\d+)-([a-z]+)-r(\d+)(?:-(.+))?\.jsonl$/.exec(name) ?? [];
      return actor ? [{ file: join(folder, name), step: Number(step), actor, round: Number(round), subject }] : [];
    })
    .sort((a, b) => a.step - b.step);
}

const START_BYTES = 2000;

/** The phase that the transcript's first line names, if it has one. */
export function recordedPhase({ file }: TranscriptFile): Phase | null | undefined {
  const [first = ''] =
    withFile(file, (descriptor) => readRange(descriptor, 0, START_BYTES).toString().split('\n')) ?? [];
  const line = parseTranscriptLine(first);
  return line?.type === 'start' ? line.phase : undefined;
}
