import { existsSync, readdirSync, writeFileSync } from 'node:fs';
import { isAbsolute, join } from 'node:path';
import { runGate } from '../../checks/run-gate.ts';
import { ALWAYS, gitIn } from '../git.ts';
import { ABSENT, type Change } from '../history.ts';
import { stageFiles } from '../status.ts';
import type { Commit } from '../workspace.ts';
import { laneEnvironment } from './environment.ts';
import { checkOut, dropForbidden, removeEmptyFolders } from './files.ts';
import { isToolOutput, readRecord, updateRecord } from './record.ts';
import { shareIndex, type Worktree } from './worktree.ts';

const COMMIT_HOOKS = ['pre-commit', 'prepare-commit-msg', 'commit-msg', 'post-commit'];
// Without --cleanup, a user's `commit.cleanup` could strip a title that starts with #.
const COMMIT = `git ${ALWAYS.join(' ')} commit -q --allow-empty --cleanup=whitespace -F "$HARNESS_MESSAGE_FILE"`;

interface Request {
  saved: string;
  base: string;
  message: string;
  signal: AbortSignal;
}

export async function commitWithHooks(worktree: Worktree, request: Request): Promise<Commit> {
  const { history } = worktree.context;
  const { saved, base, message } = request;
  const wanted = await dropForbidden(worktree, base, await history.treeOf(saved));
  if (wanted === (await history.treeOf(base))) return settle(worktree, base, []);

  const gitDirectory = await checkOut(worktree, saved);
  await Promise.all([removeEmptyFolders(worktree), worktree.git.run(['update-ref', '--no-deref', 'HEAD', base])]);
  let result = await runCommit(worktree, request);
  // Formatters fix the files and then fail, expecting a second try. That is not worth a turn of Lucy's.
  if (!result.passed && result.exitCode !== null && (await stageFixes(worktree, request))) {
    shareIndex(worktree, gitDirectory);
    result = await runCommit(worktree, request);
  }
  if (!result.passed) {
    await checkOut(worktree, saved);
    return { kind: 'rejected', output: result.output };
  }

  const [head, warnings] = await Promise.all([worktree.git.run(['rev-parse', 'HEAD']), missingHooks(worktree)]);
  const made = await history.factsOf(head);
  // A hook's `git add -A` takes what `save` left out.
  const record = readRecord(worktree.notes);
  const isSweptIn = ({ path, before }: Change) =>
    Object.hasOwn(record.generated, path) || (before.mode === ABSENT && isToolOutput(record, path));
  const tree = await dropForbidden(worktree, base, await history.without(saved, made.tree, isSweptIn));
  const isSound = tree === made.tree && made.parents.join() === base && tree !== (await history.treeOf(base));
  return settle(worktree, isSound ? made.id : await history.commitOn(base, tree, message, 'final'), warnings);
}

async function settle(worktree: Worktree, commit: string, warnings: string[]): Promise<Commit> {
  await checkOut(worktree, commit);
  return { kind: 'committed', commit, tree: await worktree.context.history.treeOf(commit), warnings };
}

/** Hooks can hang, flood and leave daemons, just as gates can. */
function runCommit(worktree: Worktree, { message, signal }: Request) {
  const { context, top, notes } = worktree;
  const messageFile = join(notes, 'message');
  writeFileSync(messageFile, message.replaceAll('\0', ''));
  const env = { ...laneEnvironment(worktree, context.laneEnv), HARNESS_MESSAGE_FILE: messageFile };
  const options = { cwd: top, env, tree: '', signal, onOutput() {}, supervisor: context.supervisor };
  return runGate({ name: 'commit', run: COMMIT, timeout_seconds: 1800 }, options);
}

async function stageFixes({ context, git, notes }: Worktree, { base, saved }: Request): Promise<boolean> {
  const changed = new Set((await context.history.changes(base, saved)).map(({ path }) => path));
  updateRecord(notes, { tree: null });
  const { entries } = await stageFiles(git, ({ path, file }) => file === 'changed' && changed.has(path));
  return entries.some(({ path, file }) => file === 'changed' && changed.has(path));
}

/** Husky and its kind keep hooks in an ignored folder of the checkout, and git skips missing hooks in silence. */
async function missingHooks({ context, top }: Worktree): Promise<string[]> {
  const { ok, stdout: folder } = await gitIn(top, context.laneEnv).attempt(['config', '--type=path', 'core.hooksPath']);
  if (!ok || isAbsolute(folder) || !existsSync(join(context.top, folder))) return [];
  return readdirSync(join(context.top, folder))
    .filter((hook) => COMMIT_HOOKS.includes(hook) && !existsSync(join(top, folder, hook)))
    .map(
      (hook) =>
        `The ${hook} hook did not run: the lane has no ${join(folder, hook)}. Install it in setup, or list ${folder} under copy.`,
    );
}
