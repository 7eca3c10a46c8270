// The only git commands that reach another machine. They run in the user's checkout with the user's own set-up:
// credentials, URL rewrites and the pre-push hook.

import { randomUUID } from 'node:crypto';
import { HarnessError, UsageError } from '../errors.ts';
import { startProcess } from '../processes/start.ts';
import { safeName } from '../text/names.ts';
import { clip } from '../text/printable.ts';
import { ALWAYS, gitIn, gitVersion, NO_HOOKS, withoutRedirects } from './git.ts';

/** The branch that pull requests go to, as it was last fetched. */
export const BASE_REF = 'refs/harness/base';

/** A connection that a sleeping laptop lost never ends by itself. A pre-push hook may run the tests. */
const TIMEOUT_MILLISECONDS = 30 * 60_000;

/** In an older git, every fetch overwrites FETCH_HEAD, which a `git pull` of the user's may be about to merge. */
const OLDEST_GIT = '2.29';

const QUIET_FETCH = ['-q', '--no-tags', '--no-write-fetch-head', '--no-recurse-submodules'];

const LACKS_WORKFLOW_RIGHT = /refusing to allow .* to create or update workflow/;
export const GRANT_WORKFLOW_RIGHT =
  'Give the token that git pushes with the workflow scope or permission, as `gh auth refresh --scopes workflow` does, or push over SSH.';

export class RemoteError extends HarnessError {}

export interface CommitAhead {
  commit: string;
  /** The author's time, in milliseconds. */
  writtenAt: number;
  message: string;
}

export type Remote = Awaited<ReturnType<typeof openRemote>>;

/** As the config has it, before any `insteadOf`, and so as the forge would spell it. It may hold a password. */
export async function remoteUrl(root: string, name: string): Promise<string> {
  const { ok, stdout } = await gitIn(root).attempt(['config', '--get', `remote.${name}.url`]);
  if (ok) return stdout;
  throw new UsageError(`Git has no remote "${name}" here. Add it, or name another in forge.remote.`);
}

/** Where the base is: on our own remote, or at the URL of what that is a fork of. */
interface BaseSource {
  source: string;
  branch: string;
  defaultBranch: string;
}

/** We push to the remote `name`. */
export async function openRemote(root: string, name: string, base: BaseSource) {
  const version = /\d+\.\d+/.exec((await gitVersion(root)) ?? '')?.[0] ?? OLDEST_GIT;
  if (version.localeCompare(OLDEST_GIT, 'en', { numeric: true }) < 0)
    throw new UsageError(`Pull requests need git ${OLDEST_GIT} or later, and this is git ${version}. Upgrade it.`);
  const git = gitIn(root, undefined, NO_HOOKS);
  const pushUrl = await git.run(['remote', 'get-url', '--push', '--', name]);

  async function reach(args: string[], signal?: AbortSignal): Promise<string> {
    const result = await startProcess('git', [...ALWAYS, ...args], {
      cwd: root,
      env: { ...withoutRedirects(process.env), GIT_TERMINAL_PROMPT: '0' },
      stdin: 'ignore',
      timeout: TIMEOUT_MILLISECONDS,
      ...(signal && { cancelSignal: signal }),
    });
    signal?.throwIfAborted();
    if (!result.failed) return result.stdout;
    const failure = `git ${args[0]} failed: ${clip(result.stderr || (result.shortMessage ?? ''), 2000)}`;
    throw new RemoteError(LACKS_WORKFLOW_RIGHT.test(failure) ? `${failure}\n${GRANT_WORKFLOW_RIGHT}` : failure);
  }

  async function tipOn(source: string, branch: string, signal?: AbortSignal): Promise<string | null> {
    const ref = `refs/heads/${branch}`;
    const lines = (await reach(['ls-remote', '--', source, ref], signal)).split('\n');
    return lines.find((line) => line.endsWith(`\t${ref}`))?.split('\t')[0] ?? null;
  }

  async function fetchInto(ref: string, source: string, branch: string, signal?: AbortSignal): Promise<string> {
    await reach(['fetch', ...QUIET_FETCH, '--', source, `+refs/heads/${branch}:${ref}`], signal);
    return git.run(['rev-parse', '--verify', ref]);
  }

  const localTip = async (branch: string) =>
    (await git.attempt(['show-ref', '--verify', '--hash', `refs/heads/${branch}`])).stdout || null;
  const copyOf = (branch: string) => `refs/harness/pulls/${safeName(branch)}`;

  return {
    /** Where a push goes, for showing. */
    address: pushUrl.replace(/(?<=\/\/)[^/]*@/, ''),
    hasBase: async () => (await tipOn(base.source, base.branch)) !== null,
    /** Another `branch` is for a pull request that goes elsewhere, and leaves `BASE_REF` alone. */
    fetchBase: (signal?: AbortSignal, branch = base.branch) =>
      fetchInto(
        branch === base.branch ? BASE_REF : `refs/harness/bases/${safeName(branch)}`,
        base.source,
        branch,
        signal,
      ),

    /** The tip of our branch on the remote; null if it has none of that name. */
    async fetchBranch(branch: string, signal?: AbortSignal): Promise<string | null> {
      return (await tipOn(name, branch, signal)) && fetchInto(copyOf(branch), name, branch, signal);
    },

    async forgetBranch(branch: string): Promise<void> {
      await git.attempt(['update-ref', '-d', copyOf(branch)]);
    },

    /** Fails if git has no credentials for a push. It sends nothing. */
    async tryPush(): Promise<void> {
      await reach([
        'push',
        '-q',
        '--dry-run',
        '--no-verify',
        '--',
        name,
        `${BASE_REF}:refs/heads/harness-${randomUUID()}`,
      ]);
    },

    /** Never forced, so git refuses it if the branch holds a commit that `commit` lacks. */
    async push(commit: string, branch: string, signal?: AbortSignal): Promise<void> {
      if ([base.branch, base.defaultBranch].includes(branch))
        throw new HarnessError(`harness never pushes to ${branch}.`);
      const flags = ['-q', '--no-follow-tags', '--recurse-submodules=no'];
      await reach(['push', ...flags, '--', name, `${commit}:refs/heads/${branch}`], signal);
    },

    /** Git leaves the branch alone if it is checked out, or has commits of the user's. */
    async fastForward(branch: string, commit: string): Promise<void> {
      await git.attempt(['fetch', '-q', '--no-write-fetch-head', '.', `${commit}:refs/heads/${branch}`]);
    },

    /** A local branch at the base, under the first name like this that has no work on it and is not `taken`. */
    async startBranch(stem: string, taken: string[]): Promise<string> {
      const tip = await git.run(['rev-parse', '--verify', BASE_REF]);
      for (let attempt = 1; ; attempt++) {
        const branch = attempt === 1 ? stem : `${stem}-${attempt}`;
        const known = await localTip(branch);
        if (taken.includes(branch) || (known !== null && known !== tip)) continue;
        if (known === null) await git.run(['branch', '--no-track', '--', branch, tip]);
        return branch;
      }
    },

    localTip,
    contains: async (tip: string, commit: string) =>
      (await git.attempt(['merge-base', '--is-ancestor', commit, tip])).ok,
    /** False also where git is too old to tell. */
    mergesCleanly: async (one: string, other: string) =>
      (await git.attempt(['merge-tree', '--write-tree', '--name-only', one, other])).ok,
    forkPoint: (commit: string, from = BASE_REF) => git.run(['merge-base', from, commit]),
    /** A shallow clone, as CI makes, may end before the two parted. It would then take old commits for the branch's. */
    async deepenToFork(commit: string, baseTip: string, signal?: AbortSignal): Promise<void> {
      if ((await git.attempt(['merge-base', baseTip, commit])).ok) return;
      await reach(['fetch', ...QUIET_FETCH, '--unshallow', '--', base.source, `refs/heads/${base.branch}`], signal);
    },
    /** The commits that the base lacks. */
    commitsAhead: async (tip: string) =>
      (await git.attempt(['rev-list', `${BASE_REF}..${tip}`, '--'])).stdout.split('\n').filter(Boolean),

    /** The same commits with their messages, newest first. */
    async logAhead(tip: string, from = BASE_REF): Promise<CommitAhead[]> {
      const log = await git.run(['log', '-z', '--no-show-signature', '--format=%H %at %B', `${from}..${tip}`, '--']);
      return [...log.matchAll(/(\w+) (\d+) ([^\0]*)/g)].map(([, commit = '', seconds, message = '']) => ({
        commit,
        writtenAt: Number(seconds) * 1000,
        message,
      }));
    },

    /** The text of the base's first file in these folders whose name matches. */
    async findOnBase(folders: string[], pattern: RegExp): Promise<string | null> {
      for (const folder of folders) {
        const { stdout } = await git.attempt(['ls-tree', '--full-tree', '-z', `${BASE_REF}:${folder}`]);
        const entries = stdout.split('\0').map((entry) => /^100\d+ blob (\w+)\t(.*)$/s.exec(entry));
        const blob = entries.find((entry) => pattern.test(entry?.[2] ?? ''))?.[1];
        if (blob) return git.run(['cat-file', 'blob', blob], { limit: 1_000_000 });
      }
      return null;
    },
  };
}
