import type { Usage as AcpUsage } from '@agentclientprotocol/sdk/unstable';
import type { Emit, TurnRequest } from '../agent.ts';
import type { SaveFile } from '../cli/cli-adapter.ts';
import { Meter, separateCache } from '../cli/meter.ts';
import { ChatLog } from '../gemini/chat-log.ts';
import { exportedSpend } from '../opencode/export.ts';

/** ACP reports tokens only at the end of a turn that went well. Gemini and OpenCode keep better counts elsewhere. */
export class AcpSpend {
  private readonly since = Date.now();
  private readonly meter: Meter;
  private readonly geminiLog: ChatLog;
  private conversation: { agent: string | undefined; id: string } | undefined;

  constructor(
    private readonly request: TurnRequest,
    private readonly emit: Emit,
    private readonly save: SaveFile,
  ) {
    this.meter = new Meter(emit, request.route.model);
    this.geminiLog = new ChatLog(request.env, this.meter, emit);
  }

  start(agent: string | undefined, id: string): void {
    this.conversation = { agent, id };
    this.catchUp();
  }

  catchUp(): void {
    if (this.conversation?.agent === 'gemini-cli') this.geminiLog.open(this.conversation.id);
    this.geminiLog.catchUp();
  }

  /** Call this once the agent has ended. */
  async settle(usage: AcpUsage | null | undefined): Promise<void> {
    this.geminiLog.close();
    if (usage) this.meter.reach(usageOf(usage));
    // OpenCode's count is of its last request alone.
    if (this.conversation?.agent !== 'OpenCode') return;
    const spend = await exportedSpend(this.request, this.conversation.id, this.since, this.save);
    this.meter.reach(spend.usage);
    if (spend.usd > 0) this.emit({ type: 'cost', usd: spend.usd });
  }
}

/** Only some agents include the cache in the input. The total shows whether this one did. */
function usageOf(usage: AcpUsage) {
  const [cache_write, cache_read] = [usage.cachedWriteTokens ?? 0, usage.cachedReadTokens ?? 0];
  const output = usage.outputTokens + (usage.thoughtTokens ?? 0);
  const isCacheApart = usage.totalTokens >= usage.inputTokens + cache_write + cache_read + usage.outputTokens;
  const counts = { input: usage.inputTokens, cache_write, cache_read, output };
  return isCacheApart ? counts : separateCache(counts);
}
