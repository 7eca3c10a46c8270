import { limitsOf } from '../config/limits.ts';
import type { Config } from '../config/schema.ts';
import { UsageError } from '../errors.ts';
import { isWorkStage } from '../model/attempt.ts';
import { type Board, type Feature, findFeatures } from '../model/board.ts';
import { type Checkpoint, choicesAt, describeAnswer, openCheckpoints, takesText } from '../model/checkpoints.ts';
import type { JournalEvent } from '../model/events.ts';
import { landedWithDependents, statusOf, withDependents } from '../model/features.ts';
import { identityOf } from '../model/identity.ts';
import type { RequestOf, RunRequest, RunResponse } from '../model/requests.ts';
import type { Run, State } from '../model/state.ts';
import { unfinishedRun } from '../model/state.ts';
import { parseTokens, parseUsd, plural } from '../text/quantities.ts';
import { takeNews } from './pulls/requests.ts';
import type { Inputs } from './stage.ts';
import { featureCap } from './turns/budget.ts';

interface Decision extends Omit<RunResponse, 'ok'> {
  events: JournalEvent[];
}

/** What a request comes to. Throws a UsageError to refuse it. */
export function decideRequest(
  request: Exclude<
    RunRequest,
    { type: 'stop' | 'add' | 'config' | 'comment' | 'meant' | 'drop' | 'move' | 'reword' | 'change' | 'spend' }
  >,
  inputs: Inputs,
  now: number,
): Decision {
  const { state, board, config } = inputs;
  switch (request.type) {
    case 'answer':
      return answer(request, state, config, now);
    case 'retry':
      return retry(oneFeature(board, request.feature), state);
    case 'undo':
      return undo(oneFeature(board, request.feature), inputs);
    case 'say':
      return say(request, board);
    case 'withdraw':
      return withdraw(request, inputs);
    case 'follow':
      return takeNews(request, inputs);
    case 'pause': {
      requireRun(state);
      if (!state.runner) throw new UsageError('Nothing is running. `harness resume` goes on.');
      const message = request.paused ? 'Pausing after this turn. `harness resume` goes on.' : 'Going on.';
      return { events: [{ type: 'pause_set', paused: request.paused }], message };
    }
    case 'budget': {
      const { options } = requireRun(state);
      const caps = {
        budgetTokens: request.tokens ?? options.budgetTokens,
        budgetUsd: request.usd ?? options.budgetUsd,
      };
      return {
        events: [{ type: 'options_changed', options: { ...options, ...caps } }],
        message: 'The budget is changed.',
      };
    }
  }
}

export function oneFeature(board: Board, reference: string): Feature {
  const [feature, ...others] = findFeatures(board, reference);
  if (!feature) throw new UsageError(`The board has no feature ${reference}. \`harness status\` lists the open ones.`);
  if (others.length === 0) return feature;
  throw new UsageError(
    `${reference} names several features: ${[feature, ...others].map(({ key }) => key).join(', ')}.`,
  );
}

function requireRun(state: State): Run {
  const run = unfinishedRun(state);
  if (!run) throw new UsageError('There is no run under way.');
  return run;
}

function pickCheckpoint(state: State, id: string | null): Checkpoint {
  const open = openCheckpoints(state);
  const list = open.map((checkpoint) => `\n  ${checkpoint.id}  ${checkpoint.title}`).join('');
  const picked = id === null ? open[0] : open.find((checkpoint) => checkpoint.id === id);
  if (picked) return picked;
  if (id === null) throw new UsageError('No checkpoint is open.');
  throw new UsageError(
    `Checkpoint ${id} is not open; it may have been answered already.${list && ` Open now:${list}`}`,
  );
}

function answer(
  { id, choice, text, unattended, by = 'user' }: RequestOf<'answer'>,
  state: State,
  config: Config,
  now: number,
): Decision {
  const checkpoint = pickCheckpoint(state, id);
  const events: JournalEvent[] = [];
  if (unattended && state.run) events.push({ type: 'options_changed', options: { ...state.run.options, unattended } });

  const choices = choicesAt(checkpoint);
  const offered = choices.find((candidate) => candidate.choice === choice);
  const lacksText = takesText(checkpoint, choice) && text.trim() === '';
  if (unattended && (!offered || lacksText || checkpoint.cause === 'terms'))
    return { events, message: 'The rest of the run is unattended.' };
  if (!offered) {
    throw new UsageError(
      `"${checkpoint.title}" does not offer ${choice}; it offers ${choices.map((other) => other.choice).join(' and ')}.`,
    );
  }
  if (lacksText)
    throw new UsageError(`${offered.label}: that needs ${choice === 'revise' ? 'a note' : '--answer TEXT'}.`);

  const cap = choice === 'approve' ? raisedCap(checkpoint, text, state, config, now) : null;
  events.unshift({ type: 'checkpoint_answered', id: checkpoint.id, choice, text, cap, by });
  return { events, message: describeAnswer(checkpoint, choice) };
}

function raisedCap(
  { cause, feature }: Checkpoint,
  text: string,
  state: State,
  config: Config,
  now: number,
): number | null {
  const amount = (parsed: number | null, expected: string) => {
    if (parsed === null) throw new UsageError(`Expected ${expected}, and got "${text}".`);
    return parsed;
  };
  const tokens = () => amount(parseTokens(text.replace(/^\+/, '')), 'tokens, such as 500k or 2M');
  const limits = limitsOf(state.run?.options, config);
  const attempt = feature === null ? undefined : state.attempts[feature];
  if (cause === 'tokens') return limits.tokens + tokens();
  if (cause === 'feature_tokens' && attempt) return featureCap(attempt, config) + tokens();
  if (cause === 'usd') return (limits.usd ?? 0) + amount(parseUsd(text), 'dollars, such as 10');
  if (cause === 'until') return now + 60_000 * amount(Number(text) > 0 ? Number(text) : null, 'minutes, such as 60');
  return null;
}

function say({ text, interrupt, once = false, feature: reference }: RequestOf<'say'>, board: Board): Decision {
  if (text.trim() === '') throw new UsageError('The message is empty.');
  const feature = reference === null ? null : oneFeature(board, reference);
  const about = feature ? ` on ${feature.id}` : '';
  const reach = once ? `the next turn${about} only` : `every turn${about} from now on, until you withdraw it`;
  return {
    events: [
      {
        type: 'message_sent',
        text,
        feature: feature?.key ?? null,
        about: feature && identityOf(feature),
        interrupt,
        once,
      },
    ],
    message: `${interrupt ? 'Interrupting the turn. ' : ''}Your message goes to ${reach}.`,
  };
}

function withdraw({ feature: reference }: RequestOf<'withdraw'>, { state, board }: Inputs): Decision {
  const feature = reference === null ? null : oneFeature(board, reference).key;
  const { length } = state.messages.filter((message) => feature === null || message.feature === feature);
  if (length === 0) return { events: [], message: 'There is no message to withdraw.' };
  return { events: [{ type: 'messages_withdrawn', feature }], message: `Withdrew ${plural(length, 'message')}.` };
}

function retry(feature: Feature, state: State): Decision {
  const { key, id } = feature;
  const status = statusOf(feature, state);
  const attempt = state.attempts[key];
  const isAtWork = attempt && isWorkStage(attempt.stage) && attempt.lane !== null && state.runner !== null;
  if (status === 'completed') throw new UsageError(`${id} is completed. \`harness undo ${id}\` reopens it.`);
  if (isAtWork || attempt?.landingCommit) throw new UsageError(`${id} is under way, so there is nothing to retry.`);
  if (status === 'pending') return { events: [], message: `${id} is already waiting for its turn.` };
  return {
    events: [{ type: 'feature_retried', ...identityOf(feature) }],
    message: `${id} is open again.`,
  };
}

function undo(feature: Feature, { state, receipts, board }: Inputs): Decision {
  if (state.undo) throw new UsageError('Another undo is under way.');
  if (!receipts.get(feature.key))
    throw new UsageError(`${feature.id} has not been landed by harness, so there is no commit to revert.`);
  if (state.run?.options.vcs === 'off') throw new UsageError('With --vcs off there is no history to roll back.');
  // A merge is never cut short, so that feature would stay without what it builds on.
  const merging = [...withDependents(board, feature.key)]
    .flatMap((key) => state.attempts[key] ?? [])
    .find(({ stage, landingCommit }) => stage === 'deliver' && landingCommit !== null);
  if (merging) throw new UsageError(`${merging.id} depends on ${feature.id}, and is landing. Undo once it has landed.`);
  const landed = landedWithDependents(board, receipts, feature.key);
  return {
    events: [{ type: 'undo_requested', keys: landed.map(({ key }) => key) }],
    message: 'Undoing.',
    features: landed.map(({ id }) => id),
  };
}
