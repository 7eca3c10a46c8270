// Every turn is played here, in a run or outside one. The caller supplies the agent, and keeps what the turn leaves.

import { z } from 'zod';
import type { TurnFailure } from '../model/events.ts';
import { joinParts, section } from '../text/markdown.ts';
import { clip } from '../text/printable.ts';
import type { TurnRequest } from './agent.ts';
import type { WatchedOutcome } from './watched-turn.ts';

/** What a persona is told, and what the harness makes of its reply. */
export interface TurnBrief<Result, Reply = unknown> {
  text: string;
  /** A reply that does not fit is refused, and the agent is told why. */
  schema: z.ZodType<Reply>;
  accept(reply: Reply): Result;
}

export interface Turn<Result> {
  brief: TurnBrief<Result>;
  writes: boolean;
  /** The agent's own conversation, if the turn goes on in one. */
  session: string | null;
  /** Why the last reply was refused. */
  complaint: string | null;
  /** The last turn began and gave no reply. */
  unfinished: boolean;
}

export interface AgentCall extends Pick<TurnRequest, 'readOnly' | 'prompt' | 'session'> {
  schema: z.ZodType;
}

/** It calls `end` as soon as the agent is done, and resolves once the agent's processes are cleared away. */
export type Player = (call: AgentCall, end: (outcome: WatchedOutcome) => void) => Promise<void>;

export type Ending<Result> =
  | { kind: 'replied'; result: Result }
  | { kind: 'failed'; failure: TurnFailure; message: string; resetsAt: number | null }
  | { kind: 'stopped' };

/** `onReply` hears of the reply before the clearing up, in which a crash would otherwise lose it. */
export async function playTurn<Result>(
  turn: Turn<Result>,
  player: Player,
  onReply?: (result: Result) => void,
): Promise<Ending<Result>> {
  const { brief, writes, session } = turn;
  const prompt = joinParts(brief.text, reminder(turn));
  let ending: Ending<Result> = { kind: 'stopped' };
  await player({ readOnly: !writes, prompt, session, schema: brief.schema }, (outcome) => {
    ending = endingOf(outcome, brief);
    if (ending.kind === 'replied') onReply?.(ending.result);
  });
  return ending;
}

/** The message becomes the next turn's complaint. */
export function unusable(message: string): Ending<never> {
  return { kind: 'failed', failure: 'unusable', message, resetsAt: null };
}

function reminder({ complaint, unfinished, writes }: Turn<unknown>): string {
  if (complaint)
    return section('Your last reply was refused', complaint, 'Reply again, in the form that was asked for.');
  const kept = writes ? ' Any edits that were made are in the folder.' : '';
  return unfinished ? section('An earlier turn on this was cut short', `Go on from where it stopped.${kept}`) : '';
}

function endingOf<Result>(outcome: WatchedOutcome, brief: TurnBrief<Result>): Ending<Result> {
  if (outcome.kind === 'stopped') return outcome;
  if (outcome.kind === 'failed') {
    const { kind, failure, message, resetsAt } = outcome;
    return { kind, failure, message: clip(message, 4000), resetsAt };
  }
  const { data, error } = brief.schema.safeParse(outcome.reply);
  if (error && outcome.reply == null) return unusable('There was no reply in the form of the schema.');
  if (error) return unusable(`The reply does not match its schema:\n${clip(z.prettifyError(error), 2000)}`);
  return { kind: 'replied', result: brief.accept(data) };
}
