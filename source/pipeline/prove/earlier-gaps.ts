// Chooses the landed features whose gaps a later feature's tests may close.

import { posix } from 'node:path';
import { mayHoldTests, roleOfFile } from '../../checks/file-roles.ts';
import { type Attempt, workOf } from '../../model/attempt.ts';
import { gapsOf, isUnmeasurable } from '../../model/gaps.ts';
import type { Proof } from '../../model/proof.ts';
import { landedCommit, type Receipt } from '../../model/receipt.ts';
import { linesAdded, readPatch } from '../../text/diff.ts';
import type { Needs } from '../job-context.ts';

const LOOKED_AT = 50;
/** Each feature that is measured again takes as long as a whole proof. */
const MEASURED_AGAIN = 3;

/** The newest come first. `known` is the work's own proof, if it took no run of the tests. */
export async function featuresToMeasureAgain(
  { journal: { receipts }, openWorkspace }: Needs<'journal' | 'openWorkspace'>,
  attempt: Attempt,
  known: Proof | null,
): Promise<Receipt[]> {
  const tests = attempt.files.map(({ path }) => path).filter(mayHoldTests);
  if (tests.length === 0 || (known && known.grade !== 'exempt')) return [];
  const wanting = receipts
    .list()
    .slice(-LOOKED_AT)
    .flatMap(({ key }) => receipts.get(key) ?? [])
    .filter((receipt) => landedCommit(receipt) !== null && wantsTests(receipt.proof))
    .reverse();
  const workspace = await openWorkspace();
  if (wanting.length === 0 || workspace.vcs === 'off') return [];

  const { base, commit } = workOf(attempt);
  const added = readPatch(await workspace.diff(base, commit))
    .filter(({ path }) => tests.some((test) => path.endsWith(test)))
    .flatMap(linesAdded);
  const words = [...tests, ...added.map(({ text }) => text)].join('\n');
  const isNamed = ({ files }: Receipt) => files.some(({ path }) => words.includes(posix.parse(path).name));
  // Work that is nothing but tests can only be about earlier work, even if it reaches that by another name.
  const isOnlyTests = attempt.files.every(({ path }) => roleOfFile(path, null, { text: '', paths: [] }) !== 'source');
  return [...wanting.filter(isNamed), ...wanting.filter((one) => isOnlyTests && !isNamed(one))].slice(
    0,
    MEASURED_AGAIN,
  );
}

function wantsTests(proof: Proof | null): boolean {
  if (!proof || isUnmeasurable(proof)) return false;
  return proof.grade === 'unproven' || gapsOf(proof).some(({ kind }) => kind !== 'not_measured');
}
