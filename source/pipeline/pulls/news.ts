import { isDeepStrictEqual } from 'node:util';
import type { Config } from '../../config/schema.ts';
import type { JournalEvent } from '../../model/events.ts';
import type { FoundPull, PullNews } from '../../model/pull-events.ts';
import { counting, openedOf, openPulls, type Pull } from '../../model/pulls.ts';
import type { State } from '../../model/state.ts';

const roundsLeft = ({ rounds, freeRounds }: Pull, { forge }: Config) => forge.rounds - rounds + freeRounds;

/** What was left for lack of rounds is new again once the limit is raised. */
export function isNewItem(pull: Pull, id: string, config: Config): boolean {
  const isLeft = roundsLeft(pull, config) <= 0 && pull.leftOver?.items.some((item) => item.id === id);
  return !isLeft && !pull.handled.includes(id);
}

/** Someone may have given the pull request another base on the forge. */
export function moveOf(pull: Pull, base: string): JournalEvent[] {
  return base === openedOf(pull).base ? [] : [{ type: 'pull_request_moved', pull: pull.id, base }];
}

export function takingUp(found: FoundPull[]): JournalEvent[] {
  return found.map((pull) => ({ type: 'pull_request_found', ...pull }));
}

/** What the journal should record of the news. That was gathered without the lock, so some of it may be known by now. */
export function eventsFor(news: PullNews[], state: State, config: Config): JournalEvent[] {
  return news.flatMap((found): JournalEvent[] => {
    const known = openPulls(state).find(({ id }) => id === found.pull);
    if (!known) return [];
    const { tally } = found;
    const pull = counting(known, tally);
    if (found.state !== 'open') return [{ type: 'pull_request_ended', pull: pull.id, state: found.state }];
    // Whatever arrives during a round waits, and is all dealt with in the next one.
    const items = pull.followUps.length > 0 ? [] : found.items.filter(({ id }) => isNewItem(pull, id, config));
    // A conflict goes first and alone, so that its merge holds nothing else.
    const added = [items.filter(({ kind }) => kind === 'conflict'), items.filter(({ kind }) => kind !== 'conflict')]
      .filter((batch) => batch.length > 0)
      .map(
        (batch, position): JournalEvent => ({
          type: 'follow_up_added',
          pull: pull.id,
          items: batch,
          isOverLimit: position >= roundsLeft(pull, config),
        }),
      );
    const counted: JournalEvent[] =
      tally && !isDeepStrictEqual(pull, known) ? [{ type: 'rounds_found', pull: pull.id, tally }] : [];
    return [...moveOf(pull, found.base), ...counted, ...added];
  });
}
