import type { TurnOutcome } from '../agent.ts';
import type { ProcessExit } from '../cli/agent-process.ts';
import { parseLine } from '../cli/json.ts';
import { failed, failureOfStatus, replied } from '../cli/outcomes.ts';
import { StreamReader } from '../cli/stream-reader.ts';
import { noticeEvent, toolEvent, toolResultEvent } from '../cli/transcript-events.ts';
import { extractJson } from '../extract-json.ts';
import { classify, claudeLine, type Message, type ResultLine, type StreamEvent, type SystemLine } from './protocol.ts';
import { ClaudeSpend } from './spend.ts';

const REPLY_TOOL = 'StructuredOutput';

export class ClaudeReader extends StreamReader {
  private readonly spend = new ClaudeSpend(this.emit, this.meter);
  private result: ResultLine | undefined;
  private replyCall: { id: string; input: unknown } | undefined;
  private apiError: string | undefined;
  private resetsAt: number | null = null;
  private hasStreamedText = false;

  read(text: string): void {
    const line = parseLine(claudeLine, text);
    if (!line) return;
    if (line.type === 'stream_event') this.readEvent(line.event);
    else if (line.type === 'system') this.readSystem(line);
    else if (line.type === 'result') this.readResult(line);
    else if (line.type === 'assistant') {
      this.apiError = line.error;
      if (line.error === undefined) this.readMessage(line.message);
    } else if (line.type === 'user') {
      for (const { tool_use_id: id, is_error: isError, content } of line.message.content) {
        if (id !== this.replyCall?.id) this.emit(toolResultEvent(id, !isError, content));
        else if (isError) this.emit(noticeEvent(content));
      }
    } else {
      const { status, resetsAt } = line.rate_limit_info;
      this.resetsAt = status === 'rejected' && resetsAt ? resetsAt * 1000 : null;
    }
  }

  finish({ ok }: ProcessExit): TurnOutcome | undefined {
    const { result, prose, request } = this;
    prose.end();
    if (!result) return undefined;
    // The harness reads replies more leniently than Claude checks them, so the last attempt may still do.
    if (result.subtype === 'error_max_structured_output_retries') return replied(this.replyCall?.input);
    if (result.is_error || result.subtype?.startsWith('error')) {
      const failure = classify(result, this.apiError);
      const message = result.result || result.errors.join('\n') || `Claude ended with ${result.subtype}`;
      return failed(failure, message, failure === 'limit' ? this.resetsAt : null);
    }
    if (!ok) return undefined;
    const lastWords = result.result || prose.lastMessage;
    return replied(result.structured_output ?? extractJson(lastWords, request.schema) ?? this.replyCall?.input);
  }

  private readEvent(event: StreamEvent): void {
    if (event.type === 'content_block_delta') {
      this.prose.write(event.delta.text ?? '');
      this.hasStreamedText ||= Boolean(event.delta.text);
    } else if (event.type === 'message_start') this.spend.see(event.message);
    else if (event.type === 'message_delta') this.spend.update(event.usage);
    else this.prose.end();
  }

  private readMessage(message: Message): void {
    for (const block of message.content) {
      if (block.type === 'text') this.prose.end(this.hasStreamedText ? '' : block.text);
      else if (block.name === REPLY_TOOL) this.replyCall = { id: block.id ?? '', input: block.input };
      else this.emit(toolEvent(block.id ?? '', block.name, block.input, this.request.cwd));
    }
    this.hasStreamedText = false;
    this.spend.see(message);
  }

  private readSystem(line: SystemLine): void {
    if (line.subtype === 'init') {
      this.meter.model = line.model ?? this.meter.model;
      this.noteSession(line.session_id);
    } else if (line.subtype === 'permission_denied') this.emit(noticeEvent(`Permission denied: ${line.tool_name}`));
    else if (line.subtype === 'compact_boundary') this.emit(noticeEvent('Compacted the conversation'));
    else if (line.subtype === 'api_retry') {
      const { attempt = 1, max_retries: most = attempt, error_status: status, error } = line;
      const cause = status === undefined ? 'a network error' : `HTTP ${status} (${error})`;
      this.hasStreamedText = false;
      // One retry is let through, because that is when Claude refreshes a login that has expired.
      if (failureOfStatus(status) === 'login' && attempt > 1) {
        this.agent.giveUp(failed('login', `The provider refused the login with ${cause}.`));
      } else this.emit(noticeEvent(`Retry ${attempt} of ${most} after ${cause}`));
    }
  }

  private readResult(result: ResultLine): void {
    this.result = result;
    if (!result.is_error) this.noteSession(result.session_id);
    this.spend.settle(result);
    this.agent.expectExit();
  }
}
