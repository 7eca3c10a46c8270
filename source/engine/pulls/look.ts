// One look at one pull request. This is where the forge's text is sorted into what a model may read and what it may not.

import { describeLog } from '../../checks/run-gate.ts';
import type { Config } from '../../config/schema.ts';
import type { Check, ForgeComment, PullRequest } from '../../forge/forge.ts';
import { verdictOf } from '../../forge/forge.ts';
import type { FollowUpItem, PullNews } from '../../model/pull-events.ts';
import { openedOf, type Pull } from '../../model/pulls.ts';
import { isNewItem } from '../../pipeline/pulls/news.ts';
import { joinParts } from '../../text/markdown.ts';
import { clip, oneLine } from '../../text/printable.ts';
import type { Connection } from './connection.ts';

/** More than this waits for the next round. */
const MOST_COMMENTS = 20;
const MOST_CHECKS = 10;
const LONGEST_COMMENT = 8000;
const LONGEST_DIFF = 2000;

const STANDING = { none: 'has no checks yet', pending: 'has checks running', red: 'is red', green: 'is green' };

export interface Sighting extends PullNews {
  /** For the user alone. A line that was shown before is not shown again. */
  remarks: string[];
}

export interface PullWatch extends Connection {
  root: string;
  config: Config;
  signal: AbortSignal;
  /** By pull, the commit that git last found to merge cleanly. */
  mergeable: Map<number, string>;
}

export async function lookAt(watch: PullWatch, pull: Pull): Promise<Sighting> {
  const { forge, config } = watch;
  const { number, branch, url } = openedOf(pull);
  const found = await forge.pullRequest(number);
  const { state, headCommit } = found;
  if (state !== 'open' || pull.followUps.length > 0) return { pull: pull.id, state, items: [], remarks: [] };
  if (found.branch !== branch)
    return { pull: pull.id, state, items: [], remarks: [`is not ${url} on this forge, so it is left alone.`] };

  const checks = await forge.checks(headCommit);
  const comments = (await forge.comments(number)).filter(({ answered }) => !answered);
  const red = await redChecks(watch, pull, found, checks);
  const items = [
    ...(await conflicts(watch, pull, found)),
    ...red.items,
    ...comments
      .filter(({ trusted, id }) => trusted && isNewItem(pull, id, config))
      .slice(0, MOST_COMMENTS)
      .map((comment) => commentItem(comment, config)),
  ];
  const remarks = [
    `${STANDING[verdictOf(checks)]} at ${headCommit.slice(0, 7)}.`,
    ...red.onBase.map(
      ({ name }) => `has the red check ${oneLine(name)}, which is red on ${found.base} too, so it is left alone.`,
    ),
    ...comments.filter(({ trusted }) => !trusted).map(describeStranger),
  ];
  return { pull: pull.id, state, items, remarks };
}

async function redChecks(
  { forge, config, root }: PullWatch,
  pull: Pull,
  { headCommit: commit, base }: PullRequest,
  checks: Check[],
) {
  const idOf = ({ name }: Check) => `check ${commit} ${name}`;
  const isRed = ({ state }: Check) => state === 'failed';
  const red = checks.filter((check) => isRed(check) && isNewItem(pull, idOf(check), config));
  if (red.length === 0) return { items: [], onBase: [] };

  // The base may have been fixed since the branch left it, which Lucy cannot see.
  const theirs = [...(await forge.checks(base)), ...(await forge.checks(pull.baseCommit))].filter(isRed);
  const onBase = red.filter(({ name }) => theirs.some((other) => other.name === name));
  const items: FollowUpItem[] = [];
  for (const check of red.filter((one) => !onBase.includes(one)).slice(0, MOST_CHECKS)) {
    const log = joinParts(clip(check.summary, LONGEST_COMMENT), describeLog((await forge.log(check)) ?? '', root));
    items.push({ kind: 'check', id: idOf(check), name: check.name, commit, log });
  }
  return { items, onBase };
}

/** A forge works this out in the background, so its word only says when git should look again. */
async function conflicts(
  watch: PullWatch,
  pull: Pull,
  { mergeable, headCommit, branch }: PullRequest,
): Promise<FollowUpItem[]> {
  const { remote, config, signal } = watch;
  if (mergeable === true && watch.mergeable.get(pull.id) === headCommit) return [];
  const [theirs, ours] = [await remote.fetchBase(signal), await remote.fetchBranch(branch, signal)];
  if (ours !== null && !(await remote.mergesCleanly(ours, theirs))) {
    const id = `conflict ${ours} ${theirs}`;
    return isNewItem(pull, id, config) ? [{ kind: 'conflict', id }] : [];
  }
  watch.mergeable.set(pull.id, headCommit);
  return [];
}

function commentItem({ id, author, body, commit, place }: ForgeComment, { forge }: Config): FollowUpItem {
  return {
    kind: 'comment',
    id,
    author,
    isBot: forge.bots.some((bot) => bot.toLowerCase() === author.toLowerCase()),
    body: clip(body, LONGEST_COMMENT),
    commit,
    place: place && { ...place, diff: place.diff.slice(-LONGEST_DIFF) },
  };
}

function describeStranger({ author, body, url }: ForgeComment): string {
  return `has a comment that no agent will see, since ${oneLine(author)} has no write access: "${oneLine(clip(body, 300))}" ${url}`;
}
