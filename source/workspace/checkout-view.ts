// What the user is doing in their checkout, for callers that cannot wait. Git is asked only when a file has changed.

import { existsSync } from 'node:fs';
import { join, relative, resolve } from 'node:path';
import { runBlocking } from '../processes/start.ts';
import { stampOf } from '../storage/follow-file.ts';
import { literal, withoutRedirects } from './git.ts';

const OPERATIONS = {
  MERGE_HEAD: 'merge',
  'rebase-merge': 'rebase',
  'rebase-apply': 'rebase',
  CHERRY_PICK_HEAD: 'cherry-pick',
  REVERT_HEAD: 'revert',
  BISECT_START: 'bisect',
};
const PLAIN_LINES = ['-I', '-z', '--no-line-number', '--no-column', '--no-color', '--no-full-name'];
const LONGEST_FILE = 64 * 1024 * 1024;

/** Git marks these operations with a ref, so a reftable repository has no file for them. */
const REF_SIGNS = ['CHERRY_PICK_HEAD', 'REVERT_HEAD'];
const knownSigns = new Map<string, { stamp: string; signs: string[] }>();

export function operationUnderWay(gitDirectory: string): string | undefined {
  const inTables = signsInTables(gitDirectory);
  const isThere = (sign: string) => inTables.includes(sign) || existsSync(join(gitDirectory, sign));
  return Object.entries(OPERATIONS).find(([sign]) => isThere(sign))?.[1];
}

function signsInTables(gitDirectory: string): string[] {
  const tables = join(gitDirectory, 'reftable/tables.list');
  if (!existsSync(tables)) return [];
  const stamp = stampOf([tables]);
  const known = knownSigns.get(gitDirectory);
  if (known?.stamp === stamp) return known.signs;
  const env = { ...withoutRedirects(process.env), GIT_DIR: gitDirectory };
  const signs = REF_SIGNS.filter((sign) => !runBlocking('git', ['show-ref', '--exists', sign], { env }).failed);
  knownSigns.set(gitDirectory, { stamp, signs });
  return signs;
}

export interface CheckoutView {
  /** Such as `rebase`, while the user is in the middle of one. */
  operation(): string | undefined;
  /** Null while HEAD is detached. */
  currentBranch(): string | null;
  /** Changes whenever the branch may have moved. */
  stampOfBranch(branch: string): string;
  /** Null if that commit or branch lacks the file. */
  textAt(revision: string, file: string): string | null;
  /** The file as git would check it out from HEAD, with this checkout's line ends. Null if HEAD has no such file. */
  checkedOutText(file: string): string | null;
  /** The Markdown files of a folder in that commit or branch, by name. */
  textsAt(revision: string, folder: string): Map<string, string>;
  /** The commit at which HEAD and the branch parted. */
  forkPoint(branch: string): string | null;
  /** Whether git tracks the file, and it differs from HEAD on disk or in the index. */
  hasUncommittedEdits(file: string): boolean;
}

/** Null outside a repository. */
export function viewCheckout(root: string): CheckoutView | null {
  const env = { ...withoutRedirects(process.env), GIT_OPTIONAL_LOCKS: '0' };
  const ask = (...args: string[]) => {
    const options = { cwd: root, env, stripFinalNewline: false, maxBuffer: LONGEST_FILE };
    const { failed, stdout } = runBlocking('git', args, options);
    return failed ? null : stdout;
  };
  const [gitDirectory, common] = ask('rev-parse', '--absolute-git-dir', '--git-common-dir')?.split('\n') ?? [];
  if (!gitDirectory || !common) return null;
  let head = { stamp: '', branch: null as string | null };

  return {
    operation: () => operationUnderWay(gitDirectory),
    currentBranch() {
      const stamp = stampOf(['HEAD', 'reftable/tables.list'].map((name) => join(gitDirectory, name)));
      if (stamp !== head.stamp)
        head = { stamp, branch: ask('symbolic-ref', '-q', 'HEAD')?.replace(/^refs\/heads\/|\n$/g, '') ?? null };
      return head.branch;
    },
    stampOfBranch: (branch) =>
      stampOf(
        [`refs/heads/${branch}`, 'packed-refs', 'reftable/tables.list'].map((name) => resolve(root, common, name)),
      ),
    textAt: (revision, file) => ask('cat-file', 'blob', `${revision}:./${relative(root, file)}`),
    checkedOutText: (file) => ask('cat-file', '--filters', `HEAD:./${relative(root, file)}`),
    textsAt(revision, folder) {
      // One call for a folder of any size: every line of every file, each after its file's name.
      const lines =
        ask('grep', ...PLAIN_LINES, '-e', '', revision, '--', ...literal([folder]))?.matchAll(
          /([^\0]*)\0([^\n]*\n)/g,
        ) ?? [];
      const texts = new Map<string, string>();
      for (const [, path = '', line] of lines) {
        const name = path.slice(`${revision}:${relative(root, folder)}/`.length);
        if (/^[^./][^/]*\.md$/.test(name)) texts.set(name, (texts.get(name) ?? '') + line);
      }
      return texts;
    },
    forkPoint: (branch) => ask('merge-base', 'HEAD', `refs/heads/${branch}`)?.trim() ?? null,
    hasUncommittedEdits: (file) =>
      Boolean(ask('status', '--porcelain', '--untracked-files=no', '--', ...literal([file]))),
  };
}
