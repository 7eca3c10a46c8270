import type { AgentFailureKind, TurnOutcome } from '../agent.ts';
import type { ProcessExit } from '../cli/agent-process.ts';
import { parseLine } from '../cli/json.ts';
import { contextUsed } from '../cli/meter.ts';
import { failed, failureOfProviderError, failureOfStatus, LIMIT_WORDS, replied, resetAfter } from '../cli/outcomes.ts';
import { Retries } from '../cli/retries.ts';
import { StreamReader } from '../cli/stream-reader.ts';
import { toolEvent, toolResultEvent } from '../cli/transcript-events.ts';
import { type OpencodeError, opencodeLine } from './protocol.ts';
import { NO_VENDOR } from './vendors.ts';

/**
 * OpenCode's log gives no status for a failed request. It is allowed all five of its own retries, since only then does
 * it say why.
 */
const RETRIES = 6;
const FAILED_REQUEST = /message="stream error".* error\.error="(?:AI_\w+: )?(.*)"/;

const FAILURES = new Map<string, AgentFailureKind>([
  ['ContextOverflowError', 'context'],
  ['ProviderAuthError', 'login'],
]);

export class OpencodeReader extends StreamReader {
  private readonly retries = new Retries(this.emit, this.agent, RETRIES);
  private usd = 0;
  private reason: string | undefined;
  private error: OpencodeError | undefined;

  read(text: string): void {
    const line = parseLine(opencodeLine, text);
    if (!line) return;
    this.noteSession(this.session ?? line.sessionID);
    if (line.type === 'step_start') {
      this.reason = undefined;
      this.retries.clear();
    } else if (line.type === 'text') this.prose.end(line.part.text);
    else if (line.type === 'error') this.error = line.error;
    else if (line.type === 'tool_use') {
      const { callID, tool, state } = line.part;
      this.emit(toolEvent(callID, tool, state.input, this.request.cwd));
      this.emit(toolResultEvent(callID, state.status !== 'error', state.output ?? state.error ?? ''));
    } else {
      const { reason, tokens, cost = 0 } = line.part;
      this.reason = reason;
      this.error = undefined;
      this.meter.add(tokens);
      this.emit({ type: 'context', used: contextUsed(tokens), size: null });
      this.usd += cost;
      // It gives 0 for a model whose price it does not know.
      if (this.usd > 0) this.emit({ type: 'cost', usd: this.usd });
      if (reason === 'stop') this.expectExitUnlessItGoesOn();
    }
  }

  readStderr(line: string): void {
    const error = FAILED_REQUEST.exec(line.slice(0, 2000))?.[1];
    if (error === undefined) return;
    if (failureOfProviderError(error) === 'credit') this.retries.note('credit', error);
    else this.retries.note(LIMIT_WORDS.test(error) ? 'limit' : 'overload', error);
  }

  finish({ ok, stderr }: ProcessExit): TurnOutcome | undefined {
    if (stderr.includes('ProviderNoProvidersError')) return failed('missing', NO_VENDOR);
    if (this.error) return failureOf(this.error);
    if (ok && this.reason === 'stop') return replied(this.replyInProse());
    return this.hasLostSession()
      ? failed('session', stderr || 'OpenCode could not go on in its conversation.')
      : undefined;
  }

  /**
   * OpenCode prints no closing line, and a step that compacts the conversation also ends in `stop`. Only a reply shows
   * that the turn is over.
   */
  private expectExitUnlessItGoesOn(): void {
    if (this.replyInProse() !== undefined) this.agent.expectExit();
  }
}

function failureOf({ name, data }: OpencodeError): TurnOutcome {
  const failure =
    FAILURES.get(name) ??
    failureOfProviderError(data.responseBody ?? '') ??
    failureOfStatus(data.statusCode) ??
    (data.isRetryable ? 'overload' : 'crash');
  return failed(failure, data.message ?? name, resetAfter(data.responseHeaders?.['retry-after']));
}
