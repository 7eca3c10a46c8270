import { cpSync, existsSync, mkdtempSync, readdirSync, readFileSync, rmSync, writeFileSync } from 'node:fs';
import { isAbsolute, join } from 'node:path';
import { findObstacle } from '../../checks/obstacles.ts';
import { runGate } from '../../checks/run-gate.ts';
import type { GateResult } from '../../model/gates.ts';
import type { FoundWarning } from '../../model/warnings.ts';
import type { Checkout } from '../checkout.ts';
import { ALWAYS } from '../git.ts';
import { ABSENT, type FileChange } from '../history.ts';
import { type Status, stageFiles } from '../status.ts';
import type { Commit, HookRefusal } from '../workspace.ts';
import { type Form, formsFor } from './commit-forms.ts';
import { execInLane } from './exec.ts';
import { dropForbidden, resetFiles } from './files.ts';
import type { LaneFolder } from './folder.ts';
import { type GitSetting, isSettingOn, lfsFolderOf, readUserConfig, settingOf } from './git-config.ts';
import { resetRepository, shareIndex } from './git-directory.ts';
import { hooksFolderOf, sharedHooksFolder } from './hooks.ts';
import { isToolOutput, readState, updateState } from './state.ts';

const COMMIT_HOOKS = ['pre-commit', 'prepare-commit-msg', 'commit-msg', 'post-commit'];
// The hooks are confined and cannot reach a key, so the commit is signed afterwards.
// Without --cleanup, a user's `commit.cleanup` could strip a title that starts with #.
const COMMIT = `git ${ALWAYS.join(' ')} commit -q --no-gpg-sign --allow-empty --cleanup=whitespace -F "$HARNESS_MESSAGE_FILE"`;

interface CommitRequest {
  saved: string;
  base: string;
  message: string;
  signal: AbortSignal;
  /** The lane's status, if it is known. */
  known: Status | null;
  onUnchanged?(): void;
}

type CommitOutcome = GateResult & { message: string; isAboutMessage: boolean };

/** The form that the hooks last took, since each try runs them all again. */
const lastForms = new WeakMap<Checkout, Form>();

export async function commitWithHooks(lane: LaneFolder, request: CommitRequest): Promise<Commit> {
  const { history } = lane.checkout;
  const { saved, base, known } = request;
  updateState(lane.notes, { stashFor: null });
  const config = await resetRepository(lane, saved);
  const wanted = await dropForbidden(lane, base, await history.treeOf(saved));
  if (wanted === (await history.treeOf(base))) return settle(lane, base, []);

  const warnings = missingHooks(lane, config);
  if (!(await hasHooks(lane, config))) {
    const [message = request.message] = wordingsOf(lane, request).keys();
    const isInPlace = readState(lane.notes).tree === wanted && known?.entries.length === 0;
    const made = await settle(lane, await history.commitOn(base, wanted, message, 'final'), warnings, known);
    if (isInPlace) request.onUnchanged?.();
    return made;
  }

  await resetFiles(lane, saved, { known });
  writeFileSync(join(lane.top, '.git/HEAD'), `${(await history.readCommit(base)).id}\n`);
  let result = await commitInAnyForm(lane, request);
  // Formatters fix the files and then fail, expecting a second try. That is not worth a turn of Lucy's.
  if (!result.passed && result.exitCode !== null && (await stageFixes(lane, request))) {
    shareIndex(lane);
    result = await commitInAnyForm(lane, request);
  }
  if (!result.passed) {
    await resetFiles(lane, saved);
    return refusalOf(result);
  }

  const made = await history.readCommit(await bringBack(lane, request, config));
  // A hook's `git add -A` takes what `save` left out.
  const state = readState(lane.notes);
  const isSweptIn = ({ path, before }: FileChange) =>
    Object.hasOwn(state.generated, path) || (before.mode === ABSENT && isToolOutput(state, path));
  const tree = await dropForbidden(lane, base, await history.without(saved, made.tree, isSweptIn));
  const isSound = tree === made.tree && made.parents.join() === base && tree !== (await history.treeOf(base));
  if (isSound && !lane.checkout.signs) return settle(lane, made.id, warnings);
  // A hook may have added to the message.
  const message = isSound ? await history.messageOf(made.id) : result.message;
  return settle(lane, await history.commitOn(base, tree, message, 'final'), warnings);
}

export async function checksCommits(lane: LaneFolder, head: string): Promise<boolean> {
  return (await hasHooks(lane, await resetRepository(lane, head))) || lane.checkout.signs;
}

export async function tryCommit(lane: LaneFolder, request: CommitRequest): Promise<HookRefusal | null> {
  const config = await resetRepository(lane, request.base);
  await resetFiles(lane, request.base);
  const result = await commitInAnyForm(lane, request);
  await resetFiles(lane, request.base);
  if (!result.passed) return refusalOf(result);
  return lane.checkout.signs ? trySigning(lane.checkout, request, isSettingOn(config, 'merge.verifysignatures')) : null;
}

async function trySigning(
  { git, history }: Checkout,
  { base, message }: CommitRequest,
  mustVerify: boolean,
): Promise<HookRefusal | null> {
  const signed = await git.attempt(['commit-tree', '-S', '-p', base, await history.treeOf(base)], { input: message });
  if (!signed.ok) return { kind: 'rejected', output: `${signed.stderr}\nfailed to write commit object` };
  const signature = mustVerify ? await git.attempt(['show', '-s', '--format=%G?', signed.stdout]) : null;
  if (!signature || signature.stdout.endsWith('G')) return null;
  return { kind: 'rejected', output: `merge.verifySignatures would refuse this signature.\n${signature.stderr}` };
}

function refusalOf({ output, isAboutMessage, denial }: CommitOutcome): HookRefusal {
  return { kind: 'rejected', output, ...(denial && { denial }), ...(isAboutMessage && { isAboutMessage }) };
}

/** Each distinct wording of the message, with the form that gives it. */
function wordingsOf({ checkout }: LaneFolder, { message }: CommitRequest): Map<string, Form> {
  const last = lastForms.get(checkout);
  const wordings = new Map<string, Form>();
  for (const form of [...(last ? [last] : []), ...formsFor(checkout.top)])
    if (!wordings.has(form(message))) wordings.set(form(message), form);
  return wordings;
}

/** Rewords the message for as long as a hook refuses it. If it takes none, the result is the first refusal. */
async function commitInAnyForm(lane: LaneFolder, request: CommitRequest): Promise<CommitOutcome> {
  // Git writes this once the pre-commit hook has passed.
  const draft = join(lane.top, '.git/COMMIT_EDITMSG');
  const refusals: CommitOutcome[] = [];
  for (const [message, form] of wordingsOf(lane, request)) {
    rmSync(draft, { force: true });
    const result = await runCommit(lane, { ...request, message });
    if (result.passed) lastForms.set(lane.checkout, form);
    const isAboutMessage =
      Boolean(result.exitCode) && existsSync(draft) && !findObstacle({ ...result, builtIn: 'commit' });
    if (!isAboutMessage) return { ...result, message, isAboutMessage };
    refusals.push({ ...result, message, isAboutMessage });
  }
  const [first] = refusals;
  if (!first) throw new Error('Expected a wording of the message, and there is none');
  return first;
}

async function settle(
  lane: LaneFolder,
  commit: string,
  warnings: FoundWarning[],
  known: Status | null = null,
): Promise<Commit> {
  await resetFiles(lane, commit, { known });
  return { kind: 'committed', commit, tree: await lane.checkout.history.treeOf(commit), warnings };
}

/** With no hook, `git commit` would only scan the files again. */
async function hasHooks(lane: LaneFolder, config: GitSetting[]): Promise<boolean> {
  if (config.some(([key]) => key.startsWith('hook.'))) return true;
  const folder = await hooksFolderOf(lane);
  return COMMIT_HOOKS.some((hook) => existsSync(join(folder, hook)));
}

/** Copies the lane's HEAD, and whatever hooks added to it, into the user's repository. */
async function bringBack(
  { checkout, top, git, agentGit }: LaneFolder,
  { saved, base }: CommitRequest,
  config: GitSetting[],
): Promise<string> {
  const head = await agentGit.run(['rev-parse', 'HEAD']);
  const folder = mkdtempSync(join(top, '.git/outgoing-'));
  try {
    const input = `${head}\n^${saved}\n^${base}\n`;
    const pack = await agentGit.run(['pack-objects', '-q', '--revs', join(folder, 'pack')], { input });
    for (const name of pack.split('\n'))
      await git.run(['unpack-objects', '-q'], { input: readFileSync(join(folder, `pack-${name}.pack`)) });
  } finally {
    rmSync(folder, { recursive: true, force: true });
  }
  const large = join(top, '.git/lfs/objects');
  if (existsSync(large))
    cpSync(large, join(lfsFolderOf(checkout, config), 'objects'), { recursive: true, force: false });
  return head;
}

/** Hooks can hang, flood and leave daemons, just as gates can. */
async function runCommit(lane: LaneFolder, { message, signal }: CommitRequest) {
  const { checkout, notes } = lane;
  const messageFile = join(notes, 'message');
  writeFileSync(messageFile, message.replaceAll('\0', ''));
  // A folder of hooks that runs where it is may be one of the checkout's ignored ones.
  const { global, local } = await readUserConfig(checkout);
  const access = { read: [messageFile, (await sharedHooksFolder(checkout, [...global, ...local])) ?? []].flat() };
  return execInLane(lane, { kind: 'check', access }, (launcher) => {
    const env = { ...launcher.env, HARNESS_MESSAGE_FILE: messageFile };
    return runGate({ name: 'commit', run: COMMIT, timeout_seconds: 1800 }, { launcher: { ...launcher, env }, signal });
  });
}

async function stageFixes({ checkout, git, notes }: LaneFolder, { base, saved }: CommitRequest): Promise<boolean> {
  const changed = new Set((await checkout.history.changes(base, saved)).map(({ path }) => path));
  updateState(notes, { tree: null });
  const { entries } = await stageFiles(git, ({ path, file }) => file === 'changed' && changed.has(path));
  return entries.some(({ path, file }) => file === 'changed' && changed.has(path));
}

/** Husky and its kind keep hooks in an ignored folder of the checkout, and git skips missing hooks in silence. */
function missingHooks({ checkout, top }: LaneFolder, config: GitSetting[]): FoundWarning[] {
  const folder = settingOf(config, 'core.hookspath');
  if (!folder || isAbsolute(folder) || !existsSync(join(checkout.top, folder))) return [];
  return readdirSync(join(checkout.top, folder))
    .filter((hook) => COMMIT_HOOKS.includes(hook) && !existsSync(join(top, folder, hook)))
    .map((hook) => ({ kind: 'missing_hook', hook, folder, path: join(folder, hook) }));
}
