import type { Emit, TurnOutcome, TurnRequest } from '../agent.ts';
import { extractJson } from '../extract-json.ts';
import type { OutputReader, ProcessControl, ProcessExit } from './agent-process.ts';
import { Meter } from './meter.ts';
import { Prose } from './prose.ts';

/** The base of the readers for CLIs that take one prompt and print one stream. */
export abstract class StreamReader implements OutputReader {
  protected readonly prose: Prose;
  protected readonly meter: Meter;
  protected session: string | undefined;

  constructor(
    protected readonly request: TurnRequest,
    protected readonly emit: Emit,
    protected readonly agent: ProcessControl,
  ) {
    this.prose = new Prose(emit);
    this.meter = new Meter(emit, request.route.model);
  }

  abstract read(line: string): void;
  abstract finish(exit: ProcessExit): TurnOutcome | undefined;

  protected noteSession(id: string | undefined): void {
    if (!id || id === this.session) return;
    this.session = id;
    this.emit({ type: 'session', id });
  }

  /** It was asked to go on in a conversation, and never opened one. */
  protected hasLostSession(): boolean {
    return this.session === undefined && this.request.session !== null;
  }

  protected replyInProse(): unknown {
    return extractJson(this.prose.lastMessage, this.request.schema);
  }
}
