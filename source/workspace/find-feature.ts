// Gathers what git shows of a landed feature, on a branch whose history the user may have rewritten.
// `model/gone.ts` says what that comes to.

import { posix } from 'node:path';
import type { Traces } from '../model/gone.ts';
import { type Checkout, projectPath } from './checkout.ts';
import { literal, MOST_PATHSPECS } from './git.ts';
import { ABSENT, type LoggedCommit } from './history.ts';
import { type RecordedChange, recordedChange, treesAround } from './recorded-change.ts';
import { readOnly, readStatus } from './status.ts';
import type { FoundFeature, LandedFeature, Revert } from './workspace.ts';

const TRAILER = /^\s*Feature: (.+?)\s*$/gm;
const REVERT = /^\s*This reverts commit ([0-9a-f]{7,})/gm;

/** The feature's files, and their contents as it left them. */
type Own = Record<'paths' | 'blobs', Set<string>>;

const addsContent = ({ files }: LoggedCommit, { blobs }: Own) =>
  files.some(({ status, blob }) => status === 'A' && blobs.has(blob));
const touches = ({ files }: LoggedCommit, { paths }: Own) => files.some(({ from }) => paths.has(from));
const isFeature = (commit: LoggedCommit) => named(commit, TRAILER).length > 0;
const renames = ({ files }: LoggedCommit, { paths }: Own) =>
  files.some(({ from, path }) => paths.has(from) && !paths.has(path));
const named = ({ message }: { message: string }, line: RegExp) =>
  [...message.matchAll(line)].map(([, name = '']) => name);

export async function findFeature(checkout: Checkout, tip: string, feature: LandedFeature): Promise<FoundFeature> {
  const { history, prefix } = checkout;
  const { landed, latest, since } = feature;
  const [record, log, isOnBranch] = await Promise.all([
    recordedChange(checkout, landed),
    history.logSince(tip, landed.base, since),
    history.contains(tip, latest.commit),
  ]);
  const own = {
    paths: new Set(record?.changes.map(({ path }) => path) ?? feature.paths.map((path) => posix.join(prefix, path))),
    blobs: new Set(record?.changes.map(({ after }) => after.id)),
  };
  const { copy, isNamedByRevert } = followCommit(log, feature, copiesIn(log, feature, record, own));
  const place = isOnBranch ? latest : copy && { commit: copy.id, base: copy.parent };
  const hasCommit = place !== null;
  const found = record ? await findCode(checkout, tip, record, !hasCommit || isNamedByRevert) : 'changed';
  const code = found === 'absent' ? explainAbsence(checkout, log, own, hasCommit) : found;
  const isReverted = isNamedByRevert || (found === 'absent' && endsInRevert(log, own));
  const isUncommitted = !hasCommit && code !== 'there' && (await hasEdits(checkout, [...own.paths]));
  return { place, hasCommit, isReverted, code, carriedTick: record?.carriedTick ?? false, isUncommitted };
}

export async function findReverts(checkout: Checkout, tip: string, since: number): Promise<Revert[]> {
  return (await checkout.history.revertsSince(tip, since)).map((revert) => ({
    commits: named(revert, REVERT),
    paths: new Set(revert.files.flatMap(({ from, path }) => [from, path]).map((path) => projectPath(checkout, path))),
    // Git gives whole seconds.
    before: 1000 * (revert.seconds + 1),
  }));
}

/**
 * A trailer is not enough. Ids are used again in other sprints and lists, and a rebase gives old commits a new time.
 * So a copy must also have the feature's subject, or one of its files as the feature left it.
 */
function copiesIn(log: LoggedCommit[], { id, since }: LandedFeature, record: RecordedChange | null, own: Own) {
  const trailer = (record && named(record, TRAILER).at(-1)) ?? id;
  // With no record the subject is unknown, and any will do.
  const subject = record?.message.split('\n')[0] ?? '';
  const hasSubject = ({ message }: LoggedCommit) => message.split('\n').some((line) => line.endsWith(subject));
  const hasFile = ({ files }: LoggedCommit) =>
    files.some(({ from, blob }) => own.paths.has(from) && own.blobs.has(blob));
  return new Set(
    log
      .filter((commit) => commit.seconds >= Math.floor(since / 1000) && named(commit, TRAILER).includes(trailer))
      .filter((commit) => addsContent(commit, own) || hasFile(commit) || (hasSubject(commit) && touches(commit, own))),
  );
}

/** Follows the feature's commit through its copies, its reverts and the reverts of those. */
function followCommit(log: LoggedCommit[], { landed, latest }: LandedFeature, copies: Set<LoggedCommit>) {
  const bringers = [landed.commit, latest.commit];
  const takers: string[] = [];
  let copy: LoggedCommit | null = null;
  let isReverted = false;
  for (const commit of log) {
    const reverts = (ids: string[]) => named(commit, REVERT).some((start) => ids.some((one) => one.startsWith(start)));
    if (reverts(bringers)) {
      takers.push(commit.id);
      isReverted = true;
    } else if (copies.has(commit) || reverts(takers)) {
      bringers.push(commit.id);
      isReverted = false;
      if (copies.has(commit)) copy = commit;
    }
  }
  return { copy, isNamedByRevert: isReverted };
}

/** A revert may name a squash, or an earlier landing of the same code, and still be what took this one out. */
function endsInRevert(log: LoggedCommit[], own: Own): boolean {
  const last = log.findLast((commit) => touches(commit, own));
  return last !== undefined && named(last, REVERT).length > 0 && !isFeature(last) && !renames(last, own);
}

/** Whole files are compared first. The patch is tried only if `isInDoubt`, since that takes many git calls. */
async function findCode(checkout: Checkout, tip: string, record: RecordedChange, isInDoubt: boolean) {
  const { git, history } = checkout;
  const { changes } = record;
  const files = await history.filesAt(tip, changes);
  const isAs = (when: 'before' | 'after') =>
    changes.every(({ path, [when]: { mode, id } }) => files.get(path) === (mode === ABSENT ? undefined : id));
  if (isAs('after')) return 'there';
  if (isAs('before')) return 'absent';
  const trees = isInDoubt && (await treesAround(checkout, record, tip));
  if (!trees) return 'changed';

  const diff = ['diff-tree', '-p', '--binary', '--no-renames', trees.before, trees.after];
  const input = await git.run(diff, { isExact: true });
  return history.inIndex(tip, async (env) => {
    const check = ['apply', '--cached', '--check', '-C1', '--whitespace=nowarn'];
    if ((await git.attempt([...check, '--reverse'], { env, input })).ok) return 'there';
    return (await git.attempt(check, { env, input })).ok ? 'absent' : 'changed';
  });
}

/** Code is also missing from its files once they are renamed, and once a later feature has replaced it. */
function explainAbsence({ isShared }: Checkout, log: LoggedCommit[], own: Own, hasCommit: boolean): Traces['code'] {
  const { paths } = own;
  // After an amend or a squash, a renamed file shows as a new one.
  if (log.some((commit) => renames(commit, own) || (!isFeature(commit) && addsContent(commit, own)))) return 'changed';
  const remover = hasCommit && log.findLast((commit) => touches(commit, own));
  if (!remover) return 'absent';
  if (isFeature(remover)) return 'changed';
  return remover.files.every(({ path }) => paths.has(path) || isShared(path)) ? 'backed_out' : 'absent';
}

async function hasEdits({ git }: Checkout, paths: string[]): Promise<boolean> {
  const pathspecs = literal(paths.slice(0, MOST_PATHSPECS));
  return paths.length > 0 && (await readStatus(readOnly(git), ['--', ...pathspecs])).entries.length > 0;
}
