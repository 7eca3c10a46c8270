import { z } from 'zod';
import type { AgentFailureKind, Emit, TurnOutcome, TurnRequest } from '../agent.ts';
import type { Control, Exit, Reader } from '../cli/agent-process.ts';
import { maybe, parseLine, tokenCount } from '../cli/json.ts';
import { cacheApart, Meter } from '../cli/meter.ts';
import { failed, replied } from '../cli/outcomes.ts';
import { Prose } from '../cli/prose.ts';
import { Retries } from '../cli/retries.ts';
import { noticeEvent, toolEvent, toolResultEvent } from '../cli/shorten.ts';
import { extractJson } from '../extract-json.ts';
import { ChatLog } from './chat-log.ts';
import { failureOfExit, failureOfRetry } from './failure.ts';

const text = maybe(z.string());
const error = maybe(z.object({ message: z.string() }));

// Reasoning shows only in the total.
const stats = z
  .object({ total_tokens: tokenCount, input_tokens: tokenCount, output_tokens: tokenCount, cached: tokenCount })
  .transform((of) =>
    cacheApart(of.input_tokens, 0, of.cached, Math.max(of.output_tokens, of.total_tokens - of.input_tokens)),
  );

const geminiLine = z.discriminatedUnion('type', [
  z.object({ type: z.literal('init'), session_id: z.string(), model: text }),
  z.object({ type: z.literal('message'), role: z.literal('assistant'), content: z.string() }),
  z.object({ type: z.literal('tool_use'), tool_id: z.string(), tool_name: z.string(), parameters: maybe(z.unknown()) }),
  z.object({ type: z.literal('tool_result'), tool_id: z.string(), status: text, output: text }),
  z.object({ type: z.literal('error'), message: z.string() }),
  z.object({ type: z.literal('result'), status: text, error, stats: maybe(stats) }),
]);

export class GeminiReader implements Reader {
  private readonly prose: Prose;
  private readonly meter: Meter;
  private readonly retries: Retries;
  private readonly log: ChatLog;
  private session: string | undefined;
  private status: string | undefined;
  private error: string | undefined;

  /** `request.env` is the one that Gemini was started with, which says where it keeps its log. */
  constructor(
    private readonly request: TurnRequest,
    private readonly emit: Emit,
    private readonly agent: Control,
  ) {
    this.prose = new Prose(emit);
    this.meter = new Meter(emit, request.route.model);
    this.retries = new Retries(emit, agent);
    this.log = new ChatLog(request.env, this.meter, emit);
  }

  read(text: string): void {
    const line = parseLine(geminiLine, text);
    if (!line) return;
    if (line.type === 'message') {
      this.prose.write(line.content);
      return;
    }
    this.prose.end();
    if (line.type === 'init') {
      this.session = line.session_id;
      this.meter.model = line.model ?? this.meter.model;
      this.emit({ type: 'session', id: this.session });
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
    if (ok && this.status === 'success') return replied(extractJson(this.prose.lastMessage, this.request.schema));
    const isGone = this.session === undefined && this.request.session !== null;
    const otherwise: AgentFailureKind | undefined = this.status === undefined ? undefined : 'crash';
    const failure = failureOfExit(code, this.error ?? '') ?? (isGone ? 'session' : otherwise);
    return failure && failed(failure, this.error ?? stderr);
  }
}
