// Our pull requests, for the user's terminal.

import { deliveryOf } from '../model/delivery.ts';
import type { JournalEntry } from '../model/events.ts';
import type { FoundPull } from '../model/pull-events.ts';
import { describeItems, findFollowUp, openedOf, type Pull, pullById } from '../model/pulls.ts';
import { runOf, type State } from '../model/state.ts';
import { clip, oneLine } from '../text/printable.ts';
import { nameSome } from '../text/quantities.ts';

function featuresOf({ features }: Pick<Pull, 'features'>): string {
  return nameSome(features.map(({ id }) => id));
}

export function describePull(pull: Pull): string {
  const { opened, branch, followUps, leftOver } = pull;
  if (!opened) return oneLine(`${featuresOf(pull)}: not opened yet, with its work on ${branch}`);
  const [followUp] = followUps;
  return oneLine(
    [
      `${featuresOf(pull)}: #${opened.number} is ${opened.state}, at ${opened.url}`,
      followUp && `(work is under way on ${describeItems(followUp.items)})`,
      leftOver && !followUp && `(left for you: ${describeItems(leftOver.items)}. ${clip(leftOver.reason, 300)})`,
    ]
      .filter(Boolean)
      .join(' '),
  );
}

export function describeFound(pull: FoundPull): string {
  return oneLine(`#${pull.number} is already open, for ${featuresOf(pull)}: ${pull.url}`);
}

/** Null for an event that says nothing of a pull request. */
export function describePullEvent(entry: JournalEntry, state: State): string | null {
  const about = (pull: Pull | undefined, text: string) => (pull ? oneLine(`#${openedOf(pull).number} ${text}`) : null);
  switch (entry.type) {
    case 'runner_started':
      return deliveryOf(runOf(state).options).features === 'propose'
        ? 'Each feature gets a branch and a pull request of its own.'
        : null;
    case 'pull_request_opened':
      return about(
        pullById(state, entry.pull),
        `is open${entry.draft ? ' as a draft' : ''}, for ${featuresOf(pullById(state, entry.pull))}: ${entry.url}`,
      );
    case 'pull_request_found':
      return describeFound(entry);
    case 'pull_request_declined':
      return entry.rival ? `#${entry.rival} holds the same work, so ours stays on its local branch.` : null;
    case 'board_left_edited':
      return oneLine(
        `${pullById(state, entry.pull).board} has uncommitted edits in your checkout, and the pull request changes it too. Commit or stash them before you pull the merge.`,
      );
    case 'pull_request_ended':
      return about(pullById(state, entry.pull), `was ${entry.state}.`);
    case 'pull_request_needless':
      return 'No feature added a commit, so there is no pull request to open.';
    case 'follow_up_added':
      return about(pullById(state, entry.pull), `has ${describeItems(entry.items)}.`);
    case 'follow_up_failed':
      return about(findFollowUp(state, entry.key)?.pull, `gets no push: ${clip(entry.reason, 1000)}`);
    case 'follow_up_finished':
      return about(
        findFollowUp(state, entry.key)?.pull,
        entry.commit ? `now has ${entry.commit.slice(0, 7)}.` : 'gets no commit, since nothing was changed.',
      );
    default:
      return null;
  }
}
