// Gives a lane the packages that its set-up would unpack, from the store. The first lane to want them unpacks them.

import { hash } from 'node:crypto';
import { existsSync, readFileSync, rmSync, writeFileSync } from 'node:fs';
import { basename, dirname, join, relative } from 'node:path';
import {
  dependencyScripts,
  mayInstallWithNpm,
  type NpmInstall,
  npmInstallsIn,
  scriptsAfterUnpacking,
} from '../../checks/npm-install.ts';
import { inFolder } from '../../checks/scripts/shell.ts';
import { replaceSteps, type SetupStep, stepsOf } from '../../checks/setup-steps.ts';
import { findProgram } from '../../config/find-program.ts';
import { messageOf } from '../../errors.ts';
import { removeTree } from '../../storage/remove-tree.ts';
import { isInside, shortHash } from '../../text/names.ts';
import { TOOL_CACHE } from '../generated-files.ts';
import { pathsInFolders, stampTrees } from '../installs/copy.ts';
import {
  findInstall,
  handBack,
  type Install,
  readCopy,
  saveInstall,
  takeCopy,
  writeRecord,
} from '../installs/store.ts';
import type { SetupSite } from '../workspace.ts';
import { execInLane, placeOf } from './exec.ts';
import type { LaneFolder } from './folder.ts';
import { staysInside } from './local-files.ts';
import { NUMBERED_LANE } from './location.ts';
import { readState, updateState } from './state.ts';

const SETTINGS_MS = 60_000;

/** By their place in a store, the installs that a lane is unpacking. */
const underWay = new Map<string, Promise<unknown>>();

/** One of a set-up's installs, as it is in one lane. Its `folders` are from the lane's top. */
interface Wanted {
  install: NpmInstall;
  key: string;
  folders: string[];
  runsScripts: boolean;
}

export async function runSetup(lane: LaneFolder, setup: string, site: SetupSite): Promise<void> {
  const steps = stepsOf(setup, placeOf(lane).directory);
  const wanted = await findWanted(lane, steps, site.signal);
  if (wanted.length === 0) return void (await site.run(setup));

  const left = new Map<SetupStep, string[]>();
  for (const one of wanted) {
    const scripted = await obtain(lane, one, site);
    if (scripted === null) break;
    left.set(one.install.step, scriptsAfterUnpacking(one.install, scripted, one.runsScripts));
  }
  const rest = replaceSteps(steps, (step) => left.get(step));
  if (left.size === wanted.length && (rest === null || (await site.run(rest)))) return;
  // The next try would take these packages for installed, and never run their scripts.
  for (const one of wanted) if (!one.install.startsClean) await clear(lane, one);
}

/**
 * Copies the stored packages ahead of time. The lane hands them back at its next check-out, so its set-up finds a spare
 * copy ready.
 */
export async function copyPackages(lane: LaneFolder, setup: string, signal: AbortSignal): Promise<void> {
  for (const wanted of await findWanted(lane, stepsOf(setup, placeOf(lane).directory), signal)) {
    const stored = findInstall(lane.checkout.installs, wanted.key);
    if (stored) await copy(lane, wanted, stored, signal);
  }
}

async function findWanted(lane: LaneFolder, steps: SetupStep[], signal: AbortSignal): Promise<Wanted[]> {
  if (!mayInstallWithNpm(steps)) return [];
  const { top, git, notes, checkout } = lane;
  const files = [...(await git.list(['ls-files', '-z'])), ...Object.keys(readState(notes).placed)];
  const wanted: Wanted[] = [];
  for (const install of npmInstallsIn(steps, top, files)) {
    const folders = install.folders.map((path) => relative(top, join(install.step.folder, path, 'node_modules')));
    const settings = areInLane(lane, folders.map(dirname)) ? await npmSettings(lane, install, signal) : null;
    if (settings === null) continue;
    const key = hash('sha256', install.inputs + settings).slice(0, 24);
    if (checkout.installs.isWritable || findInstall(checkout.installs, key))
      wanted.push({ install, key, folders, runsScripts: !/^ignore-scripts = true/m.test(settings) });
  }
  return wanted;
}

/** Resolves with the packages whose scripts are still to run, or with null if a command failed. */
async function obtain(lane: LaneFolder, wanted: Wanted, site: SetupSite): Promise<string[] | null> {
  const place = join(lane.checkout.installs.folder, wanted.key);
  while (underWay.has(place)) await settled(underWay.get(place), site.signal);
  const stored = findInstall(lane.checkout.installs, wanted.key);
  const failed = goOnWithout('The stored packages could not be used', site);
  if (stored && (await copy(lane, wanted, stored, site.signal).catch(failed))) {
    site.say(`The packages of ${relative(lane.top, wanted.install.lockFile)} came from an earlier install.`);
    return stored.scripted;
  }
  if (underWay.has(place)) return obtain(lane, wanted, site);
  const unpacking = unpack(lane, wanted, site).finally(() => underWay.delete(place));
  underWay.set(place, unpacking);
  return unpacking;
}

async function copy(lane: LaneFolder, wanted: Wanted, stored: Install, signal: AbortSignal): Promise<true> {
  const { top, checkout } = lane;
  const { install, key, folders } = wanted;
  await clear(lane, wanted);
  const stamps = await takeCopy(checkout.installs, top, stored, { env: checkout.laneEnv, signal });
  writeRecord(recordOf(lane, folders), { key, folders, stamps });
  if (stored.lock !== null) writeFileSync(install.lockFile, stored.lock);
  return true;
}

async function unpack(lane: LaneFolder, wanted: Wanted, site: SetupSite): Promise<string[] | null> {
  const { top, checkout } = lane;
  const { install, key, folders, runsScripts } = wanted;
  const run = (command: string) => site.run(inStepFolder(lane, install, command));
  const before = readFileSync(install.lockFile, 'utf8');
  // `npm ci` first checks the lock file, and if Lucy has spoilt that, her hooks still have the old packages.
  // It does not empty the folders of linked packages, though, and what she wrote there must not be stored.
  if (install.startsClean) for (const folder of folders.slice(1)) await removeTree(join(top, folder));
  else await clear(lane, wanted);
  if (!(await run(runsScripts ? `${install.step.command} --ignore-scripts` : install.step.command))) return null;
  const { shared, inEachLane } = runsScripts ? dependencyScripts(install) : { shared: [], inEachLane: [] };
  if (shared.length > 0 && !(await run(shared.join(' && ')))) return null;

  const after = readFileSync(install.lockFile, 'utf8');
  const unpacked = { key, folders, scripted: inEachLane, lock: after === before ? null : after };
  const copying = { env: checkout.laneEnv, signal: site.signal };
  await saveInstall(checkout.installs, top, unpacked, copying).catch(goOnWithout('The packages were not kept', site));
  writeRecord(recordOf(lane, folders), { key, folders, stamps: stampTrees(top, pathsInFolders(top, folders)).stamps });
  return inEachLane;
}

async function clear(lane: LaneFolder, { folders }: Wanted): Promise<void> {
  await handBackInstalls(lane, [recordOf(lane, folders)]);
  for (const folder of folders) if (areInLane(lane, [dirname(folder)])) await removeTree(join(lane.top, folder));
}

function goOnWithout(what: string, { signal, say }: SetupSite): (error: unknown) => undefined {
  return (error) => {
    signal.throwIfAborted();
    say(`${what}. ${messageOf(error)}`);
  };
}

/** Waits for another lane's work, however that ends. */
async function settled(work: Promise<unknown> | undefined, signal: AbortSignal): Promise<void> {
  signal.throwIfAborted();
  const { promise: aborted, resolve } = Promise.withResolvers<unknown>();
  signal.addEventListener('abort', resolve);
  await Promise.race([work?.catch(() => {}), aborted]);
  signal.removeEventListener('abort', resolve);
  signal.throwIfAborted();
}

function inStepFolder(lane: LaneFolder, { step }: NpmInstall, command: string): string {
  return inFolder(relative(placeOf(lane).directory, step.folder) || '.', command);
}

/** All that npm goes by besides the project's files, with its version and Node's. Null if it does not say. */
function npmSettings(lane: LaneFolder, install: NpmInstall, signal: AbortSignal): Promise<string | null> {
  // The flag comes last, since the step's own `--silent` would hide the list.
  const command = inStepFolder(lane, install, `${install.npm('config', 'list')} --loglevel=notice`);
  return execInLane(lane, { kind: 'setup' }, async ({ start, env }) => {
    // A program in the lane may be an agent's, and could unpack anything.
    if (['npm', 'node'].some((name) => isInside(findProgram(name, env) ?? '', lane.top))) return null;
    const options = { env, stdin: 'ignore', cancelSignal: signal, timeout: SETTINGS_MS } as const;
    const { failed, stdout } = await start('/bin/sh', ['-c', command], options);
    signal.throwIfAborted();
    // Inside a workspace, npm installs for the folder above.
    if (failed || !stdout.includes(`; npm local prefix = ${install.step.folder}\n`)) return null;
    return [stdout.replaceAll(lane.top, ''), env.NODE_ENV, process.platform, process.arch].join('\n');
  });
}

/** Lucy may have put a link where a folder was, and what that leads to is not the lane's. */
function areInLane({ top }: LaneFolder, folders: string[]): boolean {
  return existsSync(top) && folders.every((folder) => staysInside(top, join(top, folder)));
}

/** The file that says which copy these folders hold. */
function recordOf({ notes }: LaneFolder, [first = '']: string[]): string {
  return join(notes, 'installs', shortHash(first));
}

function recordsOf({ notes }: LaneFolder): string[] {
  return pathsInFolders(notes, ['installs']).map((path) => join(notes, path));
}

/** Call it before the lane's packages would be deleted. A person may still be at work in a lane that has no number. */
export async function handBackInstalls(lane: LaneFolder, records = recordsOf(lane)): Promise<void> {
  for (const record of records) {
    const held = readCopy(record);
    updateState(lane.notes, { setup: null });
    rmSync(record, { force: true });
    // A spare only saves time, so nothing is lost with one that cannot be moved.
    if (held && NUMBERED_LANE.test(basename(lane.top)) && areInLane(lane, held.folders))
      await handBack(lane.checkout.installs, lane.top, held).catch(() => {});
  }
}

/** Changes with any write to the packages that the lane was given, other than to a tool's cache. */
export function stampInstalls(lane: LaneFolder): string {
  const folders = recordsOf(lane).flatMap((record) => readCopy(record)?.folders ?? []);
  const paths = pathsInFolders(lane.top, folders).filter((path) => !TOOL_CACHE.test(basename(path)));
  return paths.length === 0 ? '' : hash('sha1', JSON.stringify(stampTrees(lane.top, paths).stamps));
}
