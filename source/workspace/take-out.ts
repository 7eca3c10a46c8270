// Takes landed features out of a branch by their recorded changes. The commit that holds one now may hold much else.

import { type Checkout, projectPath } from './checkout.ts';
import { ABSENT, type LoggedCommit } from './history.ts';
import { type RecordedChange, recordedChange, treesAround } from './recorded-change.ts';
import type { LandedFeature, Lane, Removal } from './workspace.ts';

/** One commit on `head` that reverts all the features, which come newest first. */
export async function takeOut(
  checkout: Checkout,
  lane: Lane,
  { features, head, message }: { features: LandedFeature[]; head: string; message: string },
): Promise<Removal> {
  const { history } = checkout;
  let tip = head;
  for (const { id, landed, since } of features) {
    const record = await recordedChange(checkout, landed);
    if (!record) return { kind: 'unrecorded', id };
    const log = await history.logSince(head, landed.base, since);
    const { changes, lost } = await followFiles(checkout, tip, record, log);
    const trees = lost.length === 0 && (await treesAround(checkout, { ...record, changes }, tip));
    const paths = (lost.length > 0 ? lost : changes).map(({ path }) => projectPath(checkout, path));
    if (!trees) return { kind: 'lost', id, paths };

    const parent = await history.commitTree(trees.before, [], id);
    const { tree, conflicts } = await lane.revert(await history.commitTree(trees.after, [parent], id), tip);
    if (conflicts.length > 0) return { kind: 'conflict', paths: conflicts };
    // A revert that changes nothing has not found the code, which may live on somewhere else.
    if (tree === (await history.treeOf(tip))) return { kind: 'lost', id, paths };
    tip = await history.commitTree(tree, [head], message);
  }
  return { kind: 'reverted', commit: await history.commitOn(head, await history.treeOf(tip), message, 'final') };
}

/** The changes under the names that their files have now. A file is `lost` if no commit says where it went. */
async function followFiles({ history }: Checkout, tip: string, { changes }: RecordedChange, log: LoggedCommit[]) {
  const events = log.flatMap(({ files }) => files.filter(({ status }) => status === 'R' || status === 'D'));
  const namesOf = (path: string) => {
    const names = [path];
    for (const event of events) if (event.status === 'R' && event.from === names.at(-1)) names.push(event.path);
    return names;
  };
  const wanted = changes.flatMap(({ path }) => namesOf(path).map((name) => ({ path: name })));
  const present = await history.filesAt(tip, wanted);
  const followed = changes.map((change) => {
    const names = change.after.mode === ABSENT ? [change.path] : namesOf(change.path);
    return { ...change, path: names.find((name) => present.has(name)) ?? names.at(-1) ?? change.path };
  });
  const isDeleted = (path: string) => events.some((event) => event.status === 'D' && event.path === path);
  const lost = followed.filter(({ path, after }) => after.mode !== ABSENT && !present.has(path) && !isDeleted(path));
  return { changes: followed, lost };
}
