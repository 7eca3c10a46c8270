import type {
  RequestPermissionRequest,
  RequestPermissionResponse,
  SessionUpdate,
  ToolCallUpdate,
} from '@agentclientprotocol/sdk/unstable';
import type { Emit, TurnRequest } from '../agent.ts';
import { Prose } from '../cli/prose.ts';
import { noticeEvent, toolEvent, toolResultEvent } from '../cli/transcript-events.ts';

const READING_KINDS = ['read', 'search', 'think'];

/** Shows what an ACP agent does in a turn, and answers its requests for permission. */
export class Updates {
  readonly prose: Prose;
  /** The agent was told what the turn may do, so it asks only where a rule wants a person. ACP itself gives no reason. */
  asksOnlyByRule = false;
  private readonly announced = new Set<string>();

  constructor(
    private readonly request: TurnRequest,
    private readonly emit: Emit,
  ) {
    this.prose = new Prose(emit);
  }

  show(update: SessionUpdate): void {
    if (update.sessionUpdate === 'agent_message_chunk') {
      if (update.content.type === 'text') this.prose.write(update.content.text);
    } else if (update.sessionUpdate === 'usage_update') {
      this.emit({ type: 'context', used: update.used, size: update.size });
    } else if (update.sessionUpdate === 'tool_call' || update.sessionUpdate === 'tool_call_update') {
      this.prose.end();
      this.showTool(update);
    }
  }

  permit({ toolCall, options }: RequestPermissionRequest): RequestPermissionResponse {
    const { readOnly, signal } = this.request;
    const isAllowed = !this.asksOnlyByRule && (!readOnly || READING_KINDS.includes(toolCall.kind ?? ''));
    if (!isAllowed) this.emit(noticeEvent(`Permission denied: ${toolCall.title ?? toolCall.kind}`));
    const answer = isAllowed ? 'allow' : 'reject';
    // A one-time answer is preferred, because the agent would save an "always" in the user's own settings.
    const option =
      options.find(({ kind }) => kind === `${answer}_once`) ?? options.find(({ kind }) => kind === `${answer}_always`);
    if (!option || signal.aborted) return { outcome: { outcome: 'cancelled' } };
    return { outcome: { outcome: 'selected', optionId: option.optionId } };
  }

  /** A pending call may not have its arguments yet, so a call is shown when it starts. */
  private showTool({ toolCallId: id, status, kind, title, rawInput, locations, content }: ToolCallUpdate): void {
    if (status === 'pending' && rawInput !== undefined) return;
    if (!this.announced.has(id)) {
      this.announced.add(id);
      const input = rawInput ?? locations?.[0]?.path ?? title;
      this.emit(toolEvent(id, kind ?? 'tool', input, this.request.cwd));
    }
    if (status !== 'completed' && status !== 'failed') return;
    this.announced.delete(id);
    const texts = content?.flatMap((part) =>
      part.type === 'content' && part.content.type === 'text' ? part.content.text : [],
    );
    this.emit(toolResultEvent(id, status === 'completed', texts?.join('\n') ?? ''));
  }
}
