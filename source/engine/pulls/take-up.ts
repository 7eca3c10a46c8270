// Our open pull requests that another clone opened. The forge says who opened each, and its commits say what it holds.

import { relative } from 'node:path';
import type { PullRequest } from '../../forge/forge.ts';
import type { Identity } from '../../model/board.ts';
import { entriesFor, identityOf, withLastingKeys } from '../../model/identity.ts';
import type { FoundPull } from '../../model/pull-events.ts';
import { ISSUES_SPRINT, type Pull, sprintOf } from '../../model/pulls.ts';
import type { History } from '../../model/state.ts';
import { SIGNATURE } from '../../reports/pull-request-text.ts';
import type { Project } from '../../storage/project.ts';
import { findBoard } from '../../tasks/find-board.ts';
import { issueNumberOf } from '../../tasks/issues.ts';
import { clip, oneLine } from '../../text/printable.ts';
import { viewCheckout } from '../../workspace/checkout-view.ts';
import { boardAt, boardIfSound } from '../branch-board.ts';
import { issuesFile } from './checkout-board.ts';
import type { Connection } from './connection.ts';

const OUR_BRANCH = /^harness[/-]/;
const TRAILER = /^Feature: (.+)$/gm;
const FOLLOW_UP = /^pr-(\d+)-(\d{1,4})$/;
/** A long title is cut short in a pull request's own. */
const LETTERS_COMPARED = 100;

/** A feature as a commit names it. */
interface Trailer {
  id: string;
  message: string;
}

interface Search {
  project: Project;
  history: History;
  /** The board of the run, if it has named one. */
  board: string | null;
  signal?: AbortSignal | undefined;
}

/** Our open pull requests that the journal does not know, oldest first. */
export async function findOurPulls(connection: Connection, search: Search): Promise<FoundPull[]> {
  const { remote, forge } = connection;
  const { history, board, signal } = search;
  const live = history.state.pulls.filter(({ isSettled }) => !isSettled);
  const found = [];
  for (const pull of await forge.ownPullRequests()) {
    const known = live.find(({ opened }) => opened?.number === pull.number);
    // A person may have rewritten the body, or named the branch, so either sign will do.
    if (!OUR_BRANCH.test(pull.branch) && !pull.body.includes(SIGNATURE)) continue;
    if (known && (board === null || !isOnNoBoard(known))) continue;
    const commit = await remote.fetchBranch(pull.branch, signal);
    if (commit === null || (await wasProposedHere(connection, live, commit))) continue;
    const one = await readPull(connection, search, pull, commit);
    if (one && !(known && one.features.every(({ sprint }) => sprint === sprintOf(known)))) found.push(one);
  }
  return found;
}

/** Whether the pull request was taken up while no board at hand listed its features. */
function isOnNoBoard(pull: Pull): boolean {
  return pull.features.every(({ sprint }) => sprint === sprintOf(pull));
}

/** A process that was killed may have opened it, and not yet told the journal. */
async function wasProposedHere({ remote }: Connection, pulls: Pull[], tip: string): Promise<boolean> {
  for (const { opened, commit } of pulls) if (!opened && (await remote.contains(tip, commit))) return true;
  return false;
}

/** Null if no commit of it is a feature's. */
async function readPull({ remote }: Connection, search: Search, pull: PullRequest, commit: string) {
  const { number, url, branch, base, draft } = pull;
  const baseTip = await remote.fetchBase(search.signal, base);
  await remote.deepenToFork(commit, baseTip, search.signal);
  const trailers = (await remote.logAhead(commit, baseTip))
    .toReversed()
    .flatMap(({ message }) => [...message.matchAll(TRAILER)].map(([, id = '']) => ({ id: id.trim(), message })));
  const built = trailers.filter(({ id }) => !FOLLOW_UP.test(id));
  if (built.length === 0) return null;
  const rounds = trailers
    .map(({ id }) => FOLLOW_UP.exec(id))
    .map((id) => (id?.[1] === `${number}` ? Number(id[2]) : 0));
  return {
    ...{ number, url, branch, base, draft, commit },
    ...placeFeatures(search, pull, commit, built),
    baseCommit: await remote.forkPoint(commit, baseTip),
    rounds: Math.max(...rounds),
  };
}

/** Finds the board that lists the features. Those that none lists are known by their commits alone. */
function placeFeatures({ project, history, board }: Search, pull: PullRequest, tip: string, trailers: Trailer[]) {
  const { root } = project;
  const view = viewCheckout(root);
  const standIn = (trailer: Trailer) => identityFrom(trailer, pull);
  const files = new Set([board ?? [], findBoard(root) ?? []].flat());
  files.delete(issuesFile(project));
  for (const file of files) {
    // The branch may list features that its run added, or have them under older numbers.
    const [local, proposed] = [boardIfSound(file, root), view && boardAt(view, tip, file, root)];
    const entries = [local, proposed].flatMap((one) =>
      one ? withLastingKeys(one, history.state, history.receipts.list()).features : [],
    );
    const placed = trailers.map((trailer) => entries.find((entry) => isNamedBy(entry, trailer, pull)));
    const listed = placed.flatMap((entry) => entry ?? []);
    if (listed.length === 0) continue;
    return {
      board: relative(root, file),
      features: distinct(trailers.map((trailer, position) => identityOf(placed[position] ?? standIn(trailer)))),
      hasTicks: proposed !== null && entriesFor(listed, proposed).some(({ status }) => status === 'completed'),
    };
  }
  return { board: relative(root, issuesFile(project)), features: distinct(trailers.map(standIn)), hasTicks: false };
}

/** Ids repeat from one spec, tag or small change to the next, so the title has to be there too. */
function isNamedBy({ id, title }: Identity, trailer: Trailer, pull: PullRequest): boolean {
  const lettersOf = (text: string) => text.toLowerCase().replace(/[^\p{L}\p{N}]/gu, '');
  const letters = lettersOf(title).slice(0, LETTERS_COMPARED);
  return (
    id === trailer.id && [trailer.message, pull.title, pull.body].some((text) => lettersOf(text).includes(letters))
  );
}

function identityFrom({ id: given, message }: Trailer, { number }: PullRequest): Identity {
  const id = oneLine(given);
  const sprint = issueNumberOf({ sprint: ISSUES_SPRINT, id }) === null ? `pr-${number}` : ISSUES_SPRINT;
  const key = `${sprint}/${id}`;
  return { key, id, sprint, title: oneLine(clip(message.split('\n')[0] ?? id, 200)), fingerprint: key };
}

const distinct = (features: Identity[]) => [...new Map(features.map((one) => [one.key, one])).values()];
