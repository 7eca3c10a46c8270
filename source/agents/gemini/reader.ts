import { z } from 'zod';
import type { AgentFailureKind, TurnOutcome } from '../agent.ts';
import type { Exit } from '../cli/agent-process.ts';
import { maybe, parseLine, tokenCount } from '../cli/json.ts';
import { cacheApart } from '../cli/meter.ts';
import { failed, replied } from '../cli/outcomes.ts';
import { Retries } from '../cli/retries.ts';
import { noticeEvent, toolEvent, toolResultEvent } from '../cli/shorten.ts';
import { StreamReader } from '../cli/stream-reader.ts';
import { ChatLog } from './chat-log.ts';
import { failureOfExit, failureOfRetry } from './failure.ts';

const text = maybe(z.string());
const error = maybe(z.object({ message: z.string() }));

// Reasoning shows only in the total.
const stats = z
  .object({ total_tokens: tokenCount, input_tokens: tokenCount, output_tokens: tokenCount, cached: tokenCount })
  .transform((of) =>
    cacheApart({
      input: of.input_tokens,
      cache_write: 0,
      cache_read: of.cached,
      output: Math.max(of.output_tokens, of.total_tokens - of.input_tokens),
    }),
  );

const geminiLine = z.discriminatedUnion('type', [
  z.object({ type: z.literal('init'), session_id: z.string(), model: text }),
  z.object({ type: z.literal('message'), role: z.literal('assistant'), content: z.string() }),
  z.object({ type: z.literal('tool_use'), tool_id: z.string(), tool_name: z.string(), parameters: maybe(z.unknown()) }),
  z.object({ type: z.literal('tool_result'), tool_id: z.string(), status: text, output: text }),
  z.object({ type: z.literal('error'), message: z.string() }),
  z.object({ type: z.literal('result'), status: text, error, stats: maybe(stats) }),
]);

/** `request.env` is the one that Gemini was started with, which says where it keeps its log. */
export class GeminiReader extends StreamReader {
  private readonly retries = new Retries(this.emit, this.agent);
  private readonly log = new ChatLog(this.request.env, this.meter, this.emit);
  private status: string | undefined;
  private error: string | undefined;

  read(text: string): void {
    const line = parseLine(geminiLine, text);
    if (!line) return;
    if (line.type === 'message') {
      this.prose.write(line.content);
      return;
    }
    this.prose.end();
    if (line.type === 'init') {
      this.meter.model = line.model ?? this.meter.model;
      this.noteSession(line.session_id);
    } else if (line.type === 'tool_use') {
      this.retries.clear();
      this.emit(toolEvent(line.tool_id, line.tool_name, line.parameters, this.request.cwd));
    } else if (line.type === 'tool_result') {
      this.emit(toolResultEvent(line.tool_id, line.status === 'success', line.output ?? ''));
    } else if (line.type === 'error') {
      this.error = line.message;
      this.emit(noticeEvent(line.message));
    } else {
      this.status = line.status;
      this.error = line.error?.message ?? this.error;
      this.log.close();
      if (line.stats) this.meter.reach(line.stats);
      this.agent.expectExit();
    }
    if (this.session !== undefined && this.status === undefined) this.log.open(this.session);
    this.log.catchUp();
  }

  readStderr(line: string): void {
    const failure = failureOfRetry(line);
    if (failure) this.retries.note(failure, line.replace(/ Retrying with backoff\.+( _ApiError:)?/, ''));
  }

  finish({ ok, code, stderr }: Exit): TurnOutcome | undefined {
    this.prose.end();
    this.log.close();
    if (ok && this.status === 'success') return replied(this.replyInProse());
    const otherwise: AgentFailureKind | undefined = this.status === undefined ? undefined : 'crash';
    const failure = failureOfExit(code, this.error ?? '') ?? (this.hasLostSession() ? 'session' : otherwise);
    return failure && failed(failure, this.error ?? stderr);
  }
}
