import type { AgentFailureKind, Emit } from '../agent.ts';
import type { ProcessControl } from './agent-process.ts';
import { failed } from './outcomes.ts';
import { noticeEvent } from './transcript-events.ts';

/** A CLI sleeps in silence through a long `retry-after`. The runner can fall back, or show a countdown. */
const LIMIT_PATIENCE_MS = 20_000;
/** One retry of a login is let through, because that is when a CLI refreshes one that has expired. */
const RETRIES_OF: Partial<Record<AgentFailureKind, number>> = { credit: 0, context: 0, login: 1 };

/** Shows a CLI's own retries, and ends its turn when there are too many in a row. */
export class Retries {
  private streak: AgentFailureKind[] = [];

  constructor(
    private readonly emit: Emit,
    private readonly agent: ProcessControl,
    private readonly most = 2,
  ) {}

  note(failure: AgentFailureKind, message: string): void {
    const { streak } = this;
    const length = streak.push(failure);
    const giveUp = () => this.agent.giveUp(failed(failure, message));
    const isHopeless = streak.filter((kind) => kind === failure).length > (RETRIES_OF[failure] ?? this.most);
    if (isHopeless || length > this.most) giveUp();
    else this.emit(noticeEvent(`Request failed (try ${length}): ${message}`));
    if (failure !== 'limit') return;
    this.agent.later(LIMIT_PATIENCE_MS, () => this.streak === streak && streak.length === length && giveUp());
  }

  /** The provider has answered. */
  clear(): void {
    if (this.streak.length > 0) this.streak = [];
  }
}
