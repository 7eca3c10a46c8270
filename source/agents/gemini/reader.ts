import { z } from 'zod';
import type { AgentFailureKind, TurnOutcome } from '../agent.ts';
import type { ProcessExit } from '../cli/agent-process.ts';
import { maybe, parseLine, tokenCount } from '../cli/json.ts';
import { separateCache } from '../cli/meter.ts';
import { failed, failureOfProviderError, failureOfStatus, replied } from '../cli/outcomes.ts';
import { Retries } from '../cli/retries.ts';
import { StreamReader } from '../cli/stream-reader.ts';
import { noticeEvent, toolEvent, toolResultEvent } from '../cli/transcript-events.ts';
import { ChatLog } from './chat-log.ts';

const text = maybe(z.string());
const error = maybe(z.object({ message: z.string() }));

// Gemini counts reasoning tokens only in the total.
const stats = z
  .object({ total_tokens: tokenCount, input_tokens: tokenCount, output_tokens: tokenCount, cached: tokenCount })
  .transform((of) =>
    separateCache({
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
      this.agent.expectExit(line.status === 'success' ? undefined : FAILURE_GRACE_MS);
    }
    if (this.session !== undefined && this.status === undefined) this.log.open(this.session);
    this.log.catchUp();
  }

  readStderr(line: string): void {
    const failure = failureOfRetry(line);
    if (failure) this.retries.note(failure, line.replace(/ Retrying with backoff\.+( _ApiError:)?/, ''));
  }

  finish({ ok, code, stderr }: ProcessExit): TurnOutcome | undefined {
    this.prose.end();
    this.log.close();
    if (ok && this.status === 'success') return replied(this.replyInProse());
    if (RETIRED_LOGIN.test(this.error ?? stderr)) return failed('login', NO_PERSONAL_LOGIN);
    const otherwise: AgentFailureKind | undefined = this.status === undefined ? undefined : 'crash';
    const failure = failureOfExit(code, this.error ?? '') ?? (this.hasLostSession() ? 'session' : otherwise);
    return failure && failed(failure, this.error ?? stderr);
  }
}

/** Only Gemini's exit code tells the kind of failure, and on a busy machine it is slow to exit. */
const FAILURE_GRACE_MS = 30_000;
const RETIRED_LOGIN = /no longer supported for Gemini Code Assist for individuals/;
const NO_PERSONAL_LOGIN =
  'Gemini CLI no longer takes a personal Google login. Set GEMINI_API_KEY, or use another provider.';

const OWN_EXITS = new Map<number | null, AgentFailureKind>([
  [41, 'login'],
  [44, 'missing'],
  [52, 'missing'],
]);

/** After an API error, Gemini exits with the HTTP status modulo 256, or with 1 if no answer came. */
function failureOfExit(code: number | null, error: string): AgentFailureKind | undefined {
  if (code === null || !error.startsWith('[API Error')) return OWN_EXITS.get(code);
  if (code === 1) return 'overload';
  // Google answers a bad key with 400.
  if (error.includes('API key not valid')) return 'login';
  return failureOfStatus(code < 144 ? code + 512 : code + 256) ?? failureOfProviderError(error);
}

/** Gemini reports retries only in its log. The line has no status when Gemini is waiting out a rate limit. */
function failureOfRetry(logLine: string): AgentFailureKind | undefined {
  const [line, status, isToldToWait] = /^Attempt \d+ failed(?: with (?:status )?(\d{3})|(: ))?/.exec(logLine) ?? [];
  if (line === undefined || logLine.includes('Max attempts reached')) return undefined;
  return isToldToWait ? 'limit' : (failureOfStatus(Number(status)) ?? 'overload');
}
