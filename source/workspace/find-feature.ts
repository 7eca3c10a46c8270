// Finds a landed feature on a branch whose history the user may have rebased, amended, squashed or reverted.

import { randomUUID } from 'node:crypto';
import { rmSync } from 'node:fs';
import { join, posix } from 'node:path';
import type { Checkout } from './checkout.ts';
import { literal, MOST_PATHSPECS } from './git.ts';
import type { LandedFeature, Placement } from './workspace.ts';

interface Logged {
  id: string;
  parent: string;
  message: string;
}

async function log({ git }: Checkout, args: string[]): Promise<Logged[]> {
  const entries = await git.list(['log', '-z', '--no-show-signature', '--format=%H %P%n%B', ...args]);
  return entries.map((entry) => {
    const [id = '', parent = ''] = entry.slice(0, entry.indexOf('\n')).split(' ');
    return { id, parent, message: entry.slice(entry.indexOf('\n') + 1) };
  });
}

const hasLine = ({ message }: Logged, line: string) => message.split('\n').some((other) => other.trim() === line);

/** The commit that holds the feature's change now, or null if the branch lacks its code. */
export async function findFeature(checkout: Checkout, tip: string, feature: LandedFeature): Promise<Placement | null> {
  const paths = feature.paths.slice(0, MOST_PATHSPECS).map((path) => posix.join(checkout.prefix, path));
  const pathspecs = ['--', ...literal(paths)];
  const found = await findCommit(checkout, tip, feature, pathspecs);
  if (!found) return (await holdsChange(checkout, tip, feature, pathspecs)) ? feature : null;

  const later = await log(checkout, [`${found.commit}..${tip}`, ...pathspecs]);
  if (later.length === 0) return found;
  // Reverting a revert brings the code back, and so does picking the commit again.
  const reverts = [feature.commit, found.commit].map((commit) => `This reverts commit ${commit}.`);
  const revert = later.find((commit) => reverts.some((line) => hasLine(commit, line)));
  if (revert) {
    const isRestored = later.some((commit) => hasLine(commit, `This reverts commit ${revert.id}.`));
    return isRestored || (await holdsChange(checkout, tip, found, pathspecs)) ? found : null;
  }
  // With no word of a revert, only the files can tell. A later feature may have removed them on purpose.
  const isSuperseded = later.some(({ message }) => /^Feature: /m.test(message));
  const isAsBefore = (await checkout.git.attempt(['diff-tree', '--quiet', '-r', found.base, tip, ...pathspecs])).ok;
  return isAsBefore && !isSuperseded ? null : found;
}

/** The same commit, or else the newest one since then that has the feature's trailer and changes its files. */
async function findCommit(checkout: Checkout, tip: string, feature: LandedFeature, pathspecs: string[]) {
  const { commit, base, id, since } = feature;
  if (await checkout.history.contains(tip, commit)) return { commit, base };
  const trailer = `Feature: ${id}`;
  const search = [`--max-age=${Math.floor(since / 1000)}`, '--fixed-strings', `--grep=${trailer}`, tip];
  const match = (await log(checkout, [...search, ...pathspecs])).find((other) => hasLine(other, trailer));
  return match ? { commit: match.id, base: match.parent } : null;
}

/** Whether the change could be taken out of the tip again, as after a squash that kept no trailer. */
async function holdsChange({ git, home }: Checkout, tip: string, { base, commit }: Placement, pathspecs: string[]) {
  const patch = await git.attempt(['diff-tree', '-p', '--binary', '--no-renames', base, commit, ...pathspecs], {
    isExact: true,
  });
  if (!patch.ok) return false;
  const env = { GIT_INDEX_FILE: join(home, `index-${randomUUID()}`) };
  try {
    await git.run(['read-tree', '--no-sparse-checkout', tip], { env });
    const reverse = ['apply', '--cached', '--reverse', '--check', '-C1', '--whitespace=nowarn'];
    return (await git.attempt(reverse, { env, input: patch.stdout })).ok;
  } finally {
    rmSync(env.GIT_INDEX_FILE, { force: true });
  }
}
