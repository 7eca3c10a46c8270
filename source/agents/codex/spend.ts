import type { Usage } from '../../model/usage.ts';
import type { Emit } from '../agent.ts';
import { parseLine } from '../cli/json.ts';
import { contextUsed, Meter, usageBeyond } from '../cli/meter.ts';
import { Tail } from '../cli/tail.ts';
import { rolloutRecord, type TokenUsage } from './protocol.ts';

/**
 * The tokens of one thread in one turn. The app server tells of a response only once its tools have run, when the
 * next request is already on its way; the rollout file has it at once. Whichever is ahead counts.
 */
export class ThreadSpend {
  private readonly meter: Meter;
  private rollout: Tail | undefined;
  private earlierTurns: Usage | undefined;

  constructor(
    private readonly emit: Emit,
    model: string | null,
  ) {
    this.meter = new Meter(emit, model);
  }

  followRollout(file: string, turnId: string): void {
    this.rollout = new Tail(file, (line) => {
      const record = line.includes('token_usage_record') ? parseLine(rolloutRecord, line)?.payload : undefined;
      if (record?.turn_id === turnId) this.meter.reach(record.turn_token_usage);
    });
  }

  catchUp(): void {
    this.rollout?.catchUp();
  }

  /** A resumed thread first repeats where it stood. */
  startFrom({ total }: TokenUsage): void {
    this.earlierTurns = total;
  }

  update({ total, last, modelContextWindow }: TokenUsage): void {
    this.earlierTurns ??= usageBeyond(total, last);
    this.meter.reach(usageBeyond(total, this.earlierTurns));
    this.emit({ type: 'context', used: contextUsed(last), size: modelContextWindow ?? null });
  }

  close(): void {
    this.rollout?.close();
  }
}
