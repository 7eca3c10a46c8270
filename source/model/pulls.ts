// Our pull requests, as the journal knows them. `forge/` has them as the forge does.

import type { Identity } from './board.ts';
import { deliveryOf } from './delivery.ts';
import type { RunOptions } from './options.ts';
import type { CommentItem, FollowUpItem, Tally } from './pull-events.ts';
import type { Receipts } from './receipt.ts';
import type { State } from './state.ts';

/** The one sprint of the board that is made from a forge's issues. */
export const ISSUES_SPRINT = 'issues';

/** What a receipt keeps of its feature's pull request. */
export interface PullLink {
  number: number;
  url: string;
  state: 'open' | 'merged' | 'closed';
  /** With `--pr-each` the commit has no tick, so only the merge completes the feature. */
  hasTicks: boolean;
}

/** One round of work on an open pull request. It is on no board, and has its own row of stages. */
export interface FollowUp {
  key: string;
  id: string;
  items: FollowUpItem[];
  /** The tip of the remote branch that the work is built on, once it has started. */
  head: string | null;
  /** The base's commit that it merges in, to resolve a conflict. */
  merging: string | null;
  /** Null until there is nothing left to do but reply. */
  outcome: 'pushed' | 'unchanged' | 'failed' | 'over_limit' | null;
}

export interface Pull {
  /** The number of the event that proposed it, or found it. */
  id: number;
  /** Another clone opened it, so its features have no receipts here. */
  isTakenUp: boolean;
  features: Identity[];
  /** The board that lists them, from the project's folder. */
  board: string;
  hasTicks: boolean;
  /** The branch in the user's repository, and our latest commit on it. */
  branch: string;
  commit: string;
  /** The latest commit of the base that the branch holds. */
  baseCommit: string;
  /** Null until the forge has it. Its `branch` differs from ours if the remote had one of that name. */
  opened: (Omit<PullLink, 'hasTicks'> & { branch: string; base: string; draft: boolean }) | null;
  /**
   * The pull request was merged or closed, and the board has been told. It is kept only to be shown, until the next
   * run.
   */
  isSettled: boolean;
  /** Its follow-ups so far, and those of them that cost no turn. */
  rounds: number;
  freeRounds: number;
  /** The ids of the items that have had their follow-up. */
  handled: string[];
  /** Only the first is worked on. */
  followUps: FollowUp[];
  /** The latest follow-up that did not put things right. */
  leftOver: { items: FollowUpItem[]; reason: string } | null;
}

export function newPull(
  id: number,
  proposal: Pick<Pull, 'features' | 'board' | 'hasTicks' | 'branch' | 'commit' | 'baseCommit'>,
): Pull {
  const progress = { opened: null, isTakenUp: false, isSettled: false, rounds: 0, freeRounds: 0, leftOver: null };
  return { id, ...proposal, ...progress, handled: [], followUps: [] };
}

/**
 * The tally counts up to the follow-up that is at work. It lists no comments, since their replies show on the forge.
 */
export function tallyOf({ rounds, freeRounds, handled, followUps }: Pull): Tally {
  const later = followUps.slice(1);
  const isDone = (id: string) => !later.some(({ items }) => items.some((item) => item.id === id));
  return {
    rounds: rounds - later.length,
    paid: rounds - freeRounds - later.filter(({ outcome }) => outcome !== 'over_limit').length,
    handled: handled.filter((id) => /^(check|conflict) /.test(id) && isDone(id)),
  };
}

/** The pull request, with the rounds that other clones have done on it. A tally never takes one away. */
export function counting(pull: Pull, tally: Tally | null | undefined): Pull {
  if (!tally) return pull;
  const paid = Math.max(tally.paid, pull.rounds - pull.freeRounds);
  const rounds = Math.max(tally.rounds, pull.rounds, paid);
  return { ...pull, rounds, freeRounds: rounds - paid, handled: [...new Set([...pull.handled, ...tally.handled])] };
}

/** What a new run takes over. A branch that was never pushed is proposed afresh, with whatever a later run adds to it. */
export function carriedInto(options: RunOptions, { pulls, unproposed }: State): Pick<State, 'pulls' | 'unproposed'> {
  const own = deliveryOf(options).proposesBranch ? options.branch : null;
  return {
    pulls: pulls.filter(({ isSettled, opened, hasTicks }) => !isSettled && (opened || !hasTicks)),
    unproposed: own === null ? unproposed : [...unproposed.filter((branch) => branch !== own), own],
  };
}

export function pullById({ pulls }: State, id: number): Pull {
  const pull = pulls.find((candidate) => candidate.id === id);
  if (!pull) throw new Error(`Expected pull request ${id} in the journal, and it is not there`);
  return pull;
}

export function openedOf({ id, opened }: Pull): NonNullable<Pull['opened']> {
  if (!opened) throw new Error(`Expected pull request ${id} to have been opened, and it has not`);
  return opened;
}

/** The sprint in which its follow-ups are listed. */
export const sprintOf = (pull: Pull): string => `pr-${openedOf(pull).number}`;

/** The keys of its features, and of the follow-ups that have been pushed to it. */
export function keysIn(pull: Pull, receipts: Receipts): string[] {
  const followUps = pull.opened ? receipts.list().filter(({ sprint }) => sprint === sprintOf(pull)) : [];
  return [...pull.features, ...followUps].map(({ key }) => key);
}

export function hasJustEnded({ opened, isSettled }: Pull): boolean {
  return opened !== null && opened.state !== 'open' && !isSettled;
}

export function openPulls({ pulls }: State): Pull[] {
  return pulls.filter(({ opened }) => opened?.state === 'open');
}

/** The pull request that holds this feature and has not ended, opened or not. */
export function pendingPullOf({ pulls }: Pick<State, 'pulls'>, { key, title, sprint }: Identity): Pull | undefined {
  // An id that comes back under another title is another feature, but a renamed issue is the same issue.
  const isSame = (held: Identity) => held.key === key && (held.title === title || sprint === ISSUES_SPRINT);
  return pulls.find(({ isSettled, features }) => !isSettled && features.some(isSame));
}

/** The open pull request, of another clone's, that holds all that this one would propose. */
export function rivalOf(state: State, { features }: Pull): Pull | undefined {
  return openPulls(state).find(
    (other) => other.isTakenUp && features.every((feature) => pendingPullOf({ pulls: [other] }, feature)),
  );
}

export function findFollowUp({ pulls }: Pick<State, 'pulls'>, key: string | null) {
  return pulls
    .flatMap((pull) => pull.followUps.map((followUp) => ({ pull, followUp })))
    .find((found) => found.followUp.key === key);
}

export function pullLinkJson({ number, url, state }: Omit<PullLink, 'hasTicks'>) {
  return { number, url, state };
}

export function commentsIn({ items }: Pick<FollowUp, 'items'>): CommentItem[] {
  return items.filter((item) => item.kind === 'comment');
}

export function describeItems(items: FollowUpItem[]): string {
  const names = items.map((item) => {
    if (item.kind === 'conflict') return 'a conflict with the base';
    return item.kind === 'check' ? `the red check ${item.name}` : `a comment by ${item.author}`;
  });
  return [...new Set(names)].join(', ');
}
