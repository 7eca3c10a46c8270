import { addUsage, NO_USAGE, type Usage } from '../../model/usage.ts';
import type { Emit } from '../agent.ts';
import { contextUsed, type Meter, usageBeyond } from '../cli/meter.ts';
import type { ClaudeMessage, ResultLine } from './protocol.ts';

/** Counts each response as it streams, then adds whatever only the `result` line knows of. */
export class ClaudeSpend {
  private response: { id: string | undefined; usage: Usage } = { id: undefined, usage: NO_USAGE };
  private settled = NO_USAGE;
  private usd = 0;

  constructor(
    private readonly emit: Emit,
    private readonly meter: Meter,
  ) {}

  /** One response is announced many times: when it starts, and again with each of its blocks. */
  see({ id, model, usage }: ClaudeMessage): void {
    if (id === undefined || id !== this.response.id) this.response = { id, usage: NO_USAGE };
    this.meter.model = model ?? this.meter.model;
    this.update(usage);
  }

  update(usage = NO_USAGE): void {
    const more = usageBeyond(usage, this.response.usage);
    if (contextUsed(more) === 0) return;
    this.response.usage = addUsage(this.response.usage, more);
    this.meter.add(more);
    this.emit({ type: 'context', used: contextUsed(this.response.usage), size: null });
  }

  /** `total_cost_usd` includes the earlier turns of a resumed conversation, so it is only a last resort. */
  settle(result: ResultLine): void {
    const byModel = result.model_usage_since_last_result;
    const shares = byModel
      ? Object.values(byModel)
      : [{ usage: result.usage ?? NO_USAGE, usd: result.total_cost_usd ?? Number.NaN }];
    for (const { usage, usd } of shares) {
      this.settled = addUsage(this.settled, usage);
      this.usd += usd;
    }
    this.meter.reach(this.settled);
    if (this.usd > 0) this.emit({ type: 'cost', usd: this.usd });
    const size = byModel?.[this.meter.model ?? '']?.window;
    if (size) this.emit({ type: 'context', used: contextUsed(this.response.usage), size });
  }
}
