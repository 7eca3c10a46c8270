// An agent that reports no tokens is not free, so the caps count an estimate until it reports some.

import { counted, NO_USAGE, subtractUsage, type Usage } from '../model/usage.ts';
import type { AgentEvent, TurnOutcome, TurnRequest } from './agent.ts';

const CHARACTERS_PER_TOKEN = 4;
/** An agent reads far more than it shows, so its time at work sets a floor. */
const TOKENS_PER_MINUTE = 10_000;
/** A running turn's estimate is reported in steps of this size, which most agents' first report comes well before. */
const STEP_TOKENS = 20_000;

export interface TokenEstimate {
  /** What to add to the spend after this event, if anything. */
  onEvent(event: AgentEvent): Usage | null;
  finish(outcome: TurnOutcome): Usage | null;
  /** What to add to the spend to take the whole estimate back, once the agent has reported tokens. */
  withdraw(): Usage;
}

export function estimateTokens(
  { instructions, prompt, schema }: Pick<TurnRequest, 'instructions' | 'prompt' | 'schema'>,
  now = () => performance.now(),
): TokenEstimate {
  const asked = instructions.length + prompt.length + JSON.stringify(schema).length;
  const startedAt = now();
  let [read, written, minutes, reportedSize] = [0, 0, 0, 0];
  let sent = NO_USAGE;
  let isWithdrawn = false;

  function note(input: string, output: string): void {
    read += input.length;
    written += output.length;
    minutes = (now() - startedAt) / 60_000;
  }

  function news(): Usage {
    const output = Math.ceil(written / CHARACTERS_PER_TOKEN);
    const unseen = minutes * TOKENS_PER_MINUTE - output;
    const input = Math.ceil(Math.max((asked + read) / CHARACTERS_PER_TOKEN, unseen, sent.input));
    const total = { ...NO_USAGE, input, output, estimated: input + output };
    const added = subtractUsage(total, sent);
    sent = total;
    return added;
  }

  return {
    onEvent(event) {
      if (isWithdrawn) return null;
      if (event.type === 'text') note('', event.text);
      else if (event.type === 'tool') note('', event.name + event.detail);
      else if (event.type === 'tool_result') note(event.output, '');
      const size = Math.max((read + written) / CHARACTERS_PER_TOKEN, minutes * TOKENS_PER_MINUTE);
      if (size < reportedSize + STEP_TOKENS) return null;
      reportedSize = size;
      return news();
    },
    finish(outcome) {
      if (isWithdrawn) return null;
      if (outcome.kind === 'replied') note('', JSON.stringify(outcome.reply ?? null));
      // A turn that showed no work, or that its provider turned away, cost nothing.
      const isRefused = outcome.kind === 'failed' && outcome.failure !== 'crash';
      const added = written === 0 || isRefused ? NO_USAGE : news();
      return counted(added) > 0 ? added : null;
    },
    withdraw() {
      const taken = subtractUsage(NO_USAGE, sent);
      [sent, isWithdrawn] = [NO_USAGE, true];
      return taken;
    },
  };
}
