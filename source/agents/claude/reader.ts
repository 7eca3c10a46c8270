import type { TurnOutcome } from '../agent.ts';
import type { ProcessExit } from '../cli/agent-process.ts';
import { parseLine } from '../cli/json.ts';
import { failed, failureOfStatus, PAID_USAGE_ALLOWED, paidUsage, replied } from '../cli/outcomes.ts';
import { StreamReader } from '../cli/stream-reader.ts';
import { noticeEvent, toolEvent, toolResultEvent } from '../cli/transcript-events.ts';
import { extractJson } from '../extract-json.ts';
import { refusalOfQuestion } from './permissions.ts';
import {
  type ClaudeMessage,
  claudeLine,
  failureOfResult,
  type Limit,
  type PermissionRule,
  type Question,
  type ResultLine,
  resetOf,
  type StreamEvent,
  type SystemLine,
} from './protocol.ts';
import { ClaudeSpend } from './spend.ts';

const REPLY_TOOL = 'StructuredOutput';
const NO_SHELL =
  'Permission denied: Bash. A rule in the Claude settings takes it away; `harness doctor` names the rule.';

export class ClaudeReader extends StreamReader {
  private readonly spend = new ClaudeSpend(this.emit, this.meter);
  private result: ResultLine | undefined;
  private replyCall: { id: string; input: unknown } | undefined;
  private apiError: string | undefined;
  private rules: PermissionRule[] | undefined;
  private limit: Limit | undefined;
  private hasStreamedText = false;
  /** An administrator has chosen the MCP servers, and Claude would not start without them. */
  needsManagedServers = false;

  read(text: string): void {
    const line = parseLine(claudeLine, text);
    if (!line) return;
    if (line.type === 'stream_event') this.readEvent(line.event);
    else if (line.type === 'system') this.readSystem(line);
    else if (line.type === 'result') this.readResult(line);
    else if (line.type === 'rate_limit_event') this.readLimit(line.rate_limit_info);
    else if (line.type === 'control_request') this.answer(line.request_id, line.request);
    else if (line.type === 'control_response') this.rules = line.response.response?.state.rules;
    else if (line.type === 'assistant') {
      this.apiError = line.error;
      if (line.error === undefined) this.readMessage(line.message);
    } else {
      for (const { tool_use_id: id, is_error: isError, content } of line.message.content) {
        if (id !== this.replyCall?.id) this.emit(toolResultEvent(id, !isError, content));
        else if (isError) this.emit(noticeEvent(content));
      }
    }
  }

  readStderr(line: string): void {
    this.needsManagedServers ||= this.session === undefined && /--strict-mcp-config.*enterprise MCP/.test(line);
  }

  finish({ ok }: ProcessExit): TurnOutcome | undefined {
    const { result, prose, request } = this;
    prose.end();
    if (!result) return undefined;
    // The harness reads replies more leniently than Claude checks them, so the last attempt may still do.
    if (result.subtype === 'error_max_structured_output_retries') return replied(this.replyCall?.input);
    if (result.is_error || result.subtype?.startsWith('error')) {
      const failure = failureOfResult(result, this.apiError, this.limit);
      const message = result.result || result.errors.join('\n') || `Claude ended with ${result.subtype}`;
      return failed(failure, message, failure === 'limit' ? resetOf(this.limit) : null);
    }
    if (!ok) return undefined;
    const lastWords = result.result || prose.lastMessage;
    return replied(result.structured_output ?? extractJson(lastWords, request.schema) ?? this.replyCall?.input);
  }

  private readLimit(limit: Limit): void {
    this.limit = limit;
    if (!limit.isUsingOverage && !limit.overageInUse) return;
    if (this.request.overage) this.emit(noticeEvent(PAID_USAGE_ALLOWED));
    else this.agent.giveUp(paidUsage(this.request.route.provider, resetOf(limit)));
  }

  private answer(id: string, question: Question): void {
    const refusal = refusalOfQuestion(question, this.request, this.rules);
    if (refusal) this.emit(noticeEvent(`Permission denied: ${question.tool_name ?? question.subtype}. ${refusal}`));
    const decision = refusal
      ? { behavior: 'deny', message: refusal }
      : { behavior: 'allow', updatedInput: question.input };
    const response =
      question.subtype === 'can_use_tool'
        ? { subtype: 'success', response: decision }
        : { subtype: 'error', error: refusal };
    this.agent.send(`${JSON.stringify({ type: 'control_response', response: { ...response, request_id: id } })}\n`);
  }

  private readEvent(event: StreamEvent): void {
    if (event.type === 'content_block_delta') {
      this.prose.write(event.delta.text ?? '');
      this.hasStreamedText ||= Boolean(event.delta.text);
    } else if (event.type === 'message_start') this.spend.see(event.message);
    else if (event.type === 'message_delta') this.spend.update(event.usage);
    else this.prose.end();
  }

  private readMessage(message: ClaudeMessage): void {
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
      if (!this.request.readOnly && line.tools?.includes('Bash') === false) this.emit(noticeEvent(NO_SHELL));
    } else if (line.subtype === 'permission_denied') {
      this.emit(noticeEvent(`Permission denied: ${line.tool_name}. ${line.message ?? ''}`));
    } else if (line.subtype === 'compact_boundary') this.emit(noticeEvent('Compacted the conversation'));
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
    this.agent.closeInput();
    this.agent.expectExit();
  }
}
