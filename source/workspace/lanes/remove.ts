import { type Dirent, existsSync, mkdirSync, readdirSync, rmSync } from 'node:fs';
import { basename, dirname, join } from 'node:path';
import { runGate } from '../../checks/run-gate.ts';
import { execIn } from '../../sandbox/exec.ts';
import { hasSandbox } from '../../sandbox/machine.ts';
import { releasePorts } from '../../sandbox/ports.ts';
import { removeTree } from '../../storage/remove-tree.ts';
import { type Checkout, conditionsOf } from '../checkout.ts';
import { placeOf } from './exec.ts';
import { findLane, folderName, type LaneFolder, notesOf } from './folder.ts';
import { handBackInstalls } from './installs.ts';
import { NUMBERED_LANE } from './location.ts';
import { readState, updateState } from './state.ts';

const TEARDOWN_SECONDS = 300;

/** Gives up a lane that lies outside `lanes_dir`, with all that it holds. Moving it would break what setup installed. */
export async function relocateLane(lane: LaneFolder): Promise<LaneFolder> {
  if (dirname(lane.top) === lane.checkout.lanesFolder) return lane;
  await removeLane(lane);
  return findLane(lane.checkout, basename(lane.top));
}

export async function removeLanes(checkout: Checkout, name?: string): Promise<void> {
  const all = [notesOf(checkout), checkout.lanesFolder].filter(existsSync).flatMap((folder) => readdirSync(folder));
  const folders = name === undefined ? all.filter((folder) => NUMBERED_LANE.test(folder)) : [folderName(name)];
  for (const folder of folders) await removeLane(findLane(checkout, folder));
}

/** `salvage` may move files out of the lane, once its teardown no longer needs them. */
export async function removeLane(lane: LaneFolder, salvage?: () => Promise<unknown>): Promise<void> {
  const { top, notes } = lane;
  await tearDown(lane);
  await handBackInstalls(lane);
  await salvage?.();
  const { port } = readState(notes);
  if (port !== null) releasePorts(notes, port);
  // `.git` goes first, or what a crash leaves of the lane would pass for an agent's deletions.
  for (const folder of [join(top, '.git'), top, notes]) await removeTree(folder);
  const parent = dirname(top);
  if (!existsSync(parent)) return;
  const isOurs = (entry: Dirent) => entry.name === '.gitignore' || entry.isSymbolicLink();
  if (readdirSync(parent, { withFileTypes: true }).every(isOurs)) rmSync(parent, { recursive: true });
}

/** A teardown that fails does not keep the lane, but the user is told what may be left. */
async function tearDown(lane: LaneFolder): Promise<void> {
  const { checkout, notes } = lane;
  const { teardown } = readState(notes);
  if (teardown === null) return;
  const place = placeOf(lane);
  // A stack or a database outlives a lane that was deleted by hand.
  mkdirSync(place.directory, { recursive: true });
  const gate = { name: 'teardown', run: teardown.command, timeout_seconds: TEARDOWN_SECONDS };
  // With no sandbox here, whatever the lane started ran without one too.
  const isExempt = !(await hasSandbox());
  const role = { kind: 'setup', about: { lane: teardown.lane }, isExempt } as const;
  const { passed, output } = await execIn(place, conditionsOf(checkout), role, (launcher) =>
    runGate(gate, { launcher }),
  );
  updateState(notes, { teardown: null });
  if (passed) return;
  const why = output.trim().split('\n').at(-1) || 'It printed nothing.';
  checkout.warn(`teardown failed in ${basename(lane.top)}, so what that lane started may still be there: ${why}`);
}
