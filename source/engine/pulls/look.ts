// One look at one pull request. This is where the forge's text is sorted into what a model may read and what it may not.

import type { Config } from '../../config/schema.ts';
import type { Check, ForgeComment, PullRequest } from '../../forge/forge.ts';
import { verdictOnChecks } from '../../forge/forge.ts';
import { tallyIn } from '../../forge/tally.ts';
import type { FollowUpItem, PullNews } from '../../model/pull-events.ts';
import { counting, describeItems, openedOf, type Pull } from '../../model/pulls.ts';
import { isNewItem } from '../../pipeline/pulls/news.ts';
import { joinParts } from '../../text/markdown.ts';
import { clip, oneLine } from '../../text/printable.ts';
import type { Connection } from './connection.ts';
import { describeJobLog } from './job-log.ts';

/** More than this waits for the next round. */
const MOST_COMMENTS = 20;
const MOST_CHECKS = 10;
const LONGEST_COMMENT = 8000;
const LONGEST_DIFF = 2000;
const MOST_OF_THREAD = 10;

const STANDING: Record<ReturnType<typeof verdictOnChecks>, string> = {
  none: 'has no checks yet',
  pending: 'has checks running',
  incomplete: 'has not had all of its checks',
  red: 'is red',
  green: 'is green',
};
const NEEDLESS: Record<NonNullable<ForgeComment['needless']>, string> = {
  dismissed: 'its review was dismissed',
  resolved: 'its thread is resolved',
  praise: 'it asks for nothing',
};

export interface Sighting extends PullNews {
  /** For the user alone. A line that was shown before is not shown again. */
  remarks: string[];
}

export interface PullWatch extends Connection {
  root: string;
  config: Config;
  signal: AbortSignal;
  /** By pull, the commit and the base that git last found to merge cleanly. */
  mergeable: Map<number, string>;
}

export async function lookAt(watch: PullWatch, known: Pull): Promise<Sighting> {
  const { forge, config } = watch;
  const { number, branch, url } = openedOf(known);
  const found = await forge.pullRequest(number);
  const tally = tallyIn(found);
  const pull = counting(known, tally);
  const { state, headCommit, base } = found;
  const seen = (items: FollowUpItem[], remarks: string[]) => ({ pull: pull.id, state, base, items, tally, remarks });
  if (state !== 'open' || pull.followUps.length > 0) return seen([], []);
  if (found.branch !== branch) return seen([], [`is not ${url} on this forge, so it is left alone.`]);

  const checks = await forge.checks(headCommit);
  const missing = await forge.missingChecks(base, checks);
  const unanswered = (await forge.comments(number)).filter(({ answered }) => !answered);
  const comments = unanswered.filter(({ trusted, id }) => trusted && isNewItem(pull, id, config));
  const red = await redChecks(watch, pull, found, checks);
  const items = [
    ...(await conflicts(watch, pull, found)),
    ...red.items,
    ...comments
      .filter(({ needless }) => needless === null)
      .slice(0, MOST_COMMENTS)
      .map(commentItem),
  ];
  const verdict = verdictOnChecks(checks, missing);
  const remarks = [
    `${STANDING[verdict]} at ${headCommit.slice(0, 7)}.`,
    // A check that waits for others to finish is not listed until it starts.
    ...(verdict === 'pending' ? [] : missing).map((name) => `needs the check ${oneLine(name)}, which has not started.`),
    ...checks
      .filter(({ state }) => state === 'cancelled')
      .map(({ name }) => `has the cancelled check ${oneLine(name)}, which is left for you to run again.`),
    ...red.onBase.map(
      ({ name }) => `has the red check ${oneLine(name)}, which is red on ${base} too, so it is left alone.`,
    ),
    ...red.triedElsewhere.map(
      ({ name }) => `has the red check ${oneLine(name)}, which an earlier round did not mend, so it is left for you.`,
    ),
    ...comments.flatMap(({ author, needless, url }) =>
      needless ? `has a comment by ${oneLine(author)} that is left alone, since ${NEEDLESS[needless]}: ${url}` : [],
    ),
    ...unanswered.filter(({ trusted }) => !trusted).map(describeStranger),
  ];
  if (items.length > 0 && (await forge.isQueued(number)))
    return seen(
      [],
      [...remarks, `is in the merge queue, where it takes no push, so ${describeItems(items)} must wait.`],
    );
  return seen(items, remarks);
}

async function redChecks(
  { forge, config, root }: PullWatch,
  pull: Pull,
  { headCommit: commit, base }: PullRequest,
  checks: Check[],
) {
  const idOf = ({ job }: Check) => `check ${commit} ${job}`;
  const isRed = ({ state }: Check) => state === 'failed';
  // A job that ran for the push and for the pull request is one failure.
  const byId = new Map(checks.filter(isRed).map((check) => [idOf(check), check]));
  const red = [...byId.values()].filter((check) => isNewItem(pull, idOf(check), config));
  const isLeftHere = (check: Check) => pull.leftOver?.items.some(({ id }) => id === idOf(check));
  // The forge may still show the commit before our latest.
  const triedElsewhere = [...byId.values()].filter(
    (check) => pull.isTakenUp && commit === pull.commit && !red.includes(check) && !isLeftHere(check),
  );
  if (red.length === 0) return { items: [], onBase: [], triedElsewhere };

  // The base may have been fixed since the branch left it, which Lucy cannot see.
  const theirs = [...(await forge.checks(base)), ...(await forge.checks(pull.baseCommit))].filter(isRed);
  const onBase = red.filter(({ job }) => theirs.some((other) => other.job === job));
  const items: FollowUpItem[] = [];
  for (const check of red.filter((one) => !onBase.includes(one)).slice(0, MOST_CHECKS)) {
    const log = joinParts(clip(check.summary, LONGEST_COMMENT), describeJobLog((await forge.log(check)) ?? '', root));
    items.push({ kind: 'check', id: idOf(check), name: check.name, commit, log });
  }
  return { items, onBase, triedElsewhere };
}

/**
 * A forge finds conflicts in the background and may be behind, so git decides. The forge only says when to look again.
 */
async function conflicts(
  watch: PullWatch,
  pull: Pull,
  { mergeable, headCommit, branch, base }: PullRequest,
): Promise<FollowUpItem[]> {
  const { remote, config, signal } = watch;
  const pair = `${headCommit} ${base}`;
  if (mergeable === true && watch.mergeable.get(pull.id) === pair) return [];
  const [theirs, ours] = [await remote.fetchBase(signal, base), await remote.fetchBranch(branch, signal)];
  if (ours !== null && !(await remote.mergesCleanly(ours, theirs))) {
    const id = `conflict ${ours} ${theirs}`;
    return isNewItem(pull, id, config) ? [{ kind: 'conflict', id }] : [];
  }
  watch.mergeable.set(pull.id, pair);
  return [];
}

function commentItem({ id, author, isBot, body, commit, place, thread }: ForgeComment): FollowUpItem {
  return {
    kind: 'comment',
    id,
    author,
    isBot,
    body: clip(body, LONGEST_COMMENT),
    commit,
    place: place && { ...place, diff: place.diff.slice(-LONGEST_DIFF) },
    // The first comment says what the thread is about.
    thread: thread
      .filter((_, index) => index === 0 || index > thread.length - MOST_OF_THREAD)
      .map(({ author, body }) => ({ author, body: body && clip(body, LONGEST_COMMENT / 2) })),
  };
}

function describeStranger({ author, body, url }: ForgeComment): string {
  return `has a comment that no agent will see, since ${oneLine(author)} has no write access: "${oneLine(clip(body, 300))}" ${url}`;
}
