import { join } from 'node:path';
import { z } from 'zod';
import { agentFoldersOf } from '../../sandbox/agent-files.ts';
import type { Emit } from '../agent.ts';
import { maybe, parseLine, tokenCount } from '../cli/json.ts';
import { contextUsed, type Meter, separateCache } from '../cli/meter.ts';
import { entriesOf } from '../cli/settings-files.ts';
import { Tail } from '../cli/tail.ts';

const response = z.object({
  id: z.string(),
  timestamp: z.string(),
  model: maybe(z.string()),
  tokens: z.object({ input: tokenCount, cached: tokenCount, output: tokenCount, thoughts: tokenCount }),
});

/** Gemini prints its tokens only when a turn ends by itself, but logs each response as it comes. */
export class ChatLog {
  private readonly since = Date.now();
  private readonly seen = new Set<string>();
  private tails: Tail[] = [];

  constructor(
    private readonly env: Record<string, string>,
    private readonly meter: Meter,
    private readonly emit: Emit,
  ) {}

  open(session: string): void {
    if (this.tails.length > 0) return;
    const projects = join(agentFoldersOf(this.env).gemini, 'tmp');
    const logs = entriesOf(projects).flatMap((project) => entriesOf(join(project, 'chats')));
    const ours = logs.filter((file) => file.endsWith(`-${session.slice(0, 8)}.jsonl`));
    this.tails = ours.map((file) => new Tail(file, (line) => this.read(line)));
    this.catchUp();
  }

  catchUp(): void {
    for (const tail of this.tails) tail.catchUp();
  }

  close(): void {
    for (const tail of this.tails.splice(0)) tail.close();
  }

  private read(line: string): void {
    const logged = parseLine(response, line);
    if (!logged || this.seen.has(logged.id) || !(Date.parse(logged.timestamp) >= this.since)) return;
    this.seen.add(logged.id);
    const { input, cached, output, thoughts } = logged.tokens;
    const usage = separateCache({ input, cache_write: 0, cache_read: cached, output: output + thoughts });
    this.meter.model = logged.model ?? this.meter.model;
    this.meter.add(usage);
    this.emit({ type: 'context', used: contextUsed(usage), size: null });
  }
}
