import { randomUUID } from 'node:crypto';
import { rmSync } from 'node:fs';
import { join } from 'node:path';
import { HarnessError } from '../errors.ts';
import { CUT_OFF } from '../text/diff.ts';
import { type Git, nulTerminated, settings } from './git.ts';

export const LINK = '120000';
export const SUBMODULE = '160000';
export const ABSENT = '000000';
const DIFF_LIMIT = 2_000_000;
const MEMORY_LIMIT = 200;
const MOST_PATCHES = 8;
const BARE_PATCH = ['-r', '-U0', '--full-index', '--no-renames', '--no-color', '--no-ext-diff', '--no-textconv'];
const WHOLE_INDEX = settings('index.sparse=false');

interface Side {
  mode: string;
  id: string;
}

export interface FileChange {
  /** From the top of the repository. */
  path: string;
  before: Side;
  after: Side;
  added: number;
  removed: number;
}

interface CommitInfo {
  id: string;
  tree: string;
  parents: string[];
}

interface Memory {
  commits: Map<string, CommitInfo>;
  changes: Map<string, FileChange[]>;
  messages: Map<string, string>;
  patches: Map<string, string>;
}

const memories = new WeakMap<Git, Memory>();

export type GitHistory = ReturnType<typeof openHistory>;

/** Reads and writes commits without touching any working folder. Objects never change, so each is asked about once. */
export function openHistory(git: Git, { home, signs }: { home: string; signs: boolean }) {
  const known: Memory = memories.get(git) ?? {
    commits: new Map(),
    changes: new Map(),
    messages: new Map(),
    patches: new Map(),
  };
  memories.set(git, known);

  async function readCommit(commit: string): Promise<CommitInfo> {
    const found = known.commits.get(commit);
    if (found) return found;
    const text = await git.run(['rev-list', '-1', '--format=%T %P', '--end-of-options', commit, '--']);
    const [, id = '', tree = '', ...parents] = text.trim().split(/\s+/);
    // Given a tree, git prints nothing and succeeds.
    if (tree === '') throw new HarnessError(`${commit} is not a commit.`);
    return remember(known.commits, id, { id, tree, parents });
  }

  const treeOf = async (commit: string) => (await readCommit(commit)).tree;

  async function treeChanges(from: string, to: string): Promise<FileChange[]> {
    if (from === to) return [];
    const found = known.changes.get(from + to);
    if (found) return found;
    const flags = ['-r', '-z', '--raw', '--numstat', '--no-renames', '--no-abbrev', '--ignore-submodules=none'];
    return remember(known.changes, from + to, parseChanges(await git.list(['diff-tree', ...flags, from, to])));
  }

  async function commitTree(tree: string, parents: string[], message: string, flags: string[] = []): Promise<string> {
    const args = ['commit-tree', ...flags, ...parents.flatMap((parent) => ['-p', parent]), tree];
    const input = `${message.replaceAll('\0', '').trim()}\n`;
    const id = await git.run(args, { input });
    remember(known.messages, id, input);
    return remember(known.commits, id, { id, tree, parents }).id;
  }

  return {
    readCommit,
    treeOf,
    treeChanges,
    commitTree,
    changes: async (from: string, to: string) => treeChanges(await treeOf(from), await treeOf(to)),
    textOf: async ({ mode, id }: Side) =>
      mode === ABSENT || mode === SUBMODULE ? '' : git.run(['cat-file', 'blob', id], { limit: DIFF_LIMIT }),
    /** With no context and no renames. The policy looks through it several times. */
    async barePatch(base: string, commit: string): Promise<string> {
      const trees = await Promise.all([base, commit].map(treeOf));
      const patch = known.patches.get(trees.join()) ?? (await git.run(['diff-tree', ...BARE_PATCH, ...trees]));
      return remember(known.patches, trees.join(), patch, MOST_PATCHES);
    },
    messageOf: async (commit: string) =>
      known.messages.get(commit) ?? git.run(['show', '-s', '--no-show-signature', '--format=%B', commit, '--']),
    contains: async (tip: string, commit: string) =>
      tip === commit || (await git.attempt(['merge-base', '--is-ancestor', commit, tip])).ok,

    /** `tree` as one commit on `base`, or `base` itself if they are alike. A commit that may land is `final`. */
    async commitOn(base: string, tree: string, message: string, use: 'draft' | 'final'): Promise<string> {
      const parent = await readCommit(base);
      if (parent.tree === tree) return parent.id;
      return commitTree(tree, [parent.id], message, signs && use === 'final' ? ['-S'] : []);
    },

    commitMerge: async (resolved: string, parents: string[], message: string) =>
      commitTree(await treeOf(resolved), parents, message, signs ? ['-S'] : []),

    /** `tree`, with the changes from `base` that are unwanted taken back. */
    async without(base: string, tree: string, isUnwanted: (change: FileChange) => boolean): Promise<string> {
      const unwanted = (await treeChanges(await treeOf(base), tree)).filter(isUnwanted);
      if (unwanted.length === 0) return tree;
      const env = { GIT_INDEX_FILE: join(home, `index-${randomUUID()}`) };
      const input = nulTerminated(unwanted.map(({ path, before }) => `${before.mode} ${before.id}\t${path}`));
      try {
        await git.run([...WHOLE_INDEX, 'read-tree', '--no-sparse-checkout', tree], { env });
        await git.run([...WHOLE_INDEX, 'update-index', '-z', '--replace', '--index-info'], { env, input });
        // In a partial clone, a sparse index or a check of the objects would fetch every file.
        return await git.run([...WHOLE_INDEX, 'write-tree', '--missing-ok'], { env });
      } finally {
        rmSync(env.GIT_INDEX_FILE, { force: true });
      }
    },
  };
}

export async function patchOf(git: Git, from: string, to: string, flags: string[] = []): Promise<string> {
  const plain = ['-p', '-M', '--no-color', '--no-ext-diff', '--no-textconv', '--ignore-submodules=none'];
  const patch = await git.run(['diff-tree', ...plain, ...flags, '--end-of-options', from, to, '--'], {
    limit: DIFF_LIMIT,
  });
  return patch.length < DIFF_LIMIT - 1 ? patch : `${patch}\n${CUT_OFF}`;
}

function remember<Value>(memory: Map<string, Value>, key: string, value: Value, limit = MEMORY_LIMIT): Value {
  if (memory.size >= limit && !memory.has(key)) memory.clear();
  memory.set(key, value);
  return value;
}

/** Two raw fields for each file come first, then one field of counts for each. */
function parseChanges(fields: string[]): FileChange[] {
  const count = fields.length / 3;
  return Array.from({ length: count }, (_, index) => {
    const [oldMode = '', mode = '', oldId = '', id = ''] = fields[2 * index]?.slice(1).split(' ') ?? [];
    const [added, removed] = fields[2 * count + index]?.split('\t') ?? [];
    return {
      path: fields[2 * index + 1] ?? '',
      before: { mode: oldMode, id: oldId },
      after: { mode, id },
      added: Number(added) || 0,
      removed: Number(removed) || 0,
    };
  });
}
