// Peter may say that the user has changed a criterion. That counts only if the user did speak about the feature.

import type { Attempt } from '../../model/attempt.ts';
import type { ResultOf } from '../../model/events.ts';
import type { Reading, Rewording } from '../../model/meaning.ts';
import type { State } from '../../model/state.ts';
import { messagesDue } from '../turns/messages.ts';

const READINGS_KEPT = 2;
const MESSAGES_KEPT = 10;

/** All that the user has said to this feature or its run. Nothing from a forge, and no agent's own remark, is among it. */
export function usersWords(state: State, { key, notes, comments, spentMessages }: Attempt): string[] {
  const typed = [...messagesDue(state, key), ...comments.filter(({ isRewording }) => !isRewording)];
  return [...new Set([...notes, ...spentMessages, ...typed.map(({ text }) => text)])].slice(-MESSAGES_KEPT);
}

/** What Peter says has become of the criterion with this number; null if he says that it stands. */
export function claimAbout({ reply, criteria }: ResultOf<'peter'>, index: number): Rewording | null {
  const from = criteria[index - 1] ?? null;
  const claim = reply.criteria.find(
    (verdict) => verdict.index === index && (verdict.withdrawn || (verdict.reworded ?? from) !== from),
  );
  return claim ? { from, to: claim.withdrawn ? null : claim.reworded } : null;
}

export function acceptedRewordings(result: ResultOf<'peter'>): Rewording[] {
  if (result.usersWords.length === 0) return [];
  return result.criteria.flatMap((_, position) => claimAbout(result, position + 1) ?? []);
}

/** The words of the criterion with this number from now on; null if it is withdrawn, or there is none. */
export function wordingOf(result: ResultOf<'peter'>, index: number): string | null {
  const claim = result.usersWords.length > 0 && claimAbout(result, index);
  return claim ? claim.to : (result.criteria[index - 1] ?? null);
}

/** His first readings that are about a criterion, and each about another example. */
export function readingsIn(result: ResultOf<'peter'>): Reading[] {
  const readings = result.reply.readings.flatMap(({ index, example, does, could_mean: couldMean }) => {
    const criterion = wordingOf(result, index);
    return criterion === null || does === couldMean ? [] : { criterion, example, does, couldMean, isMeant: null };
  });
  return readings
    .filter(({ example }, position) => readings.findIndex((other) => other.example === example) === position)
    .slice(0, READINGS_KEPT);
}
