import { randomUUID } from 'node:crypto';
import { rmSync } from 'node:fs';
import { join } from 'node:path';
import { HarnessError } from '../errors.ts';
import type { Environment } from '../processes/supervisor.ts';
import { CUT_OFF } from '../text/diff.ts';
import { type Git, literal, MOST_PATHSPECS, nulTerminated, settings } from './git.ts';

export const LINK = '120000';
export const SUBMODULE = '160000';
export const ABSENT = '000000';
const DIFF_LIMIT = 2_000_000;
const MEMORY_LIMIT = 200;
const MOST_PATCHES = 8;
const BARE_PATCH = ['-r', '-U0', '--full-index', '--no-renames', '--no-color', '--no-ext-diff', '--no-textconv'];
const LOG_LIMIT = 2000;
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

export interface LoggedCommit {
  id: string;
  parent: string;
  seconds: number;
  message: string;
  /** `status` is git's letter. `from` differs from `path` for a file that the commit renamed. */
  files: { status: string; from: string; path: string; blob: string }[];
}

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

  /** Oldest first. */
  async function log(tip: string, limits: string[]): Promise<LoggedCommit[]> {
    const form = ['-z', '--no-show-signature', '--format=%H %ct %P%n%B', '--raw', '--root', '-M', '--no-abbrev'];
    const order = ['--topo-order', '--reverse', `--max-count=${LOG_LIMIT}`];
    return parseLog(await git.list(['log', ...form, ...order, ...limits, tip, '--']));
  }

  /** Lends an index of its own that holds the tree. */
  async function inIndex<T>(tree: string, work: (env: Environment) => Promise<T>): Promise<T> {
    const env = { GIT_INDEX_FILE: join(home, `index-${randomUUID()}`) };
    try {
      await git.run([...WHOLE_INDEX, 'read-tree', '--no-sparse-checkout', tree], { env });
      return await work(env);
    } finally {
      rmSync(env.GIT_INDEX_FILE, { force: true });
    }
  }

  /** `tree`, with these files as they were before the changes, or after them. */
  function withSides(tree: string, changes: Pick<FileChange, 'path' | 'before' | 'after'>[], when: 'before' | 'after') {
    const input = nulTerminated(changes.map(({ path, [when]: { mode, id } }) => `${mode} ${id}\t${path}`));
    return inIndex(tree, async (env) => {
      await git.run([...WHOLE_INDEX, 'update-index', '-z', '--replace', '--index-info'], { env, input });
      // In a partial clone, a sparse index or a check of the objects would fetch every file.
      return git.run([...WHOLE_INDEX, 'write-tree', '--missing-ok'], { env });
    });
  }

  return {
    inIndex,
    withSides,
    readCommit,
    treeOf,
    treeChanges,
    commitTree,
    changes: async (from: string, to: string) => treeChanges(await treeOf(from), await treeOf(to)),
    textOf: async ({ mode, id }: Side) =>
      mode === ABSENT || mode === SUBMODULE ? '' : git.run(['cat-file', 'blob', id], { limit: DIFF_LIMIT }),
    /** Gives a patch with no context and no renames. It is kept, because the policy looks through it several times. */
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
      return unwanted.length === 0 ? tree : withSides(tree, unwanted, 'before');
    },

    /** The object at each of these paths that the commit has. */
    async filesAt(commit: string, wanted: { path: string }[]): Promise<Map<string, string>> {
      const pathspecs = wanted.length > MOST_PATHSPECS ? [] : literal(wanted.map(({ path }) => path));
      const lines = await git.list(['ls-tree', '-r', '-z', commit, '--', ...pathspecs]);
      return new Map(lines.map((line) => [line.slice(line.indexOf('\t') + 1), line.split(/[ \t]/)[2] ?? '']));
    },

    /** The commits that `tip` has and `base` lacks. If git has pruned `base`, those made since a time. */
    logSince: (tip: string, base: string, since: number) =>
      log(tip, [`^${base}`]).catch(() => log(tip, [notBefore(since)])),

    revertsSince: (tip: string, since: number) => log(tip, [notBefore(since), '--grep=This reverts commit']),
  };
}

export async function patchOf(git: Git, from: string, to: string, flags: string[] = []): Promise<string> {
  const plain = ['-p', '-M', '--no-color', '--no-ext-diff', '--no-textconv', '--ignore-submodules=none'];
  const patch = await git.run(['diff-tree', ...plain, ...flags, '--end-of-options', from, to, '--'], {
    limit: DIFF_LIMIT,
  });
  return patch.length < DIFF_LIMIT - 1 ? patch : `${patch}\n${CUT_OFF}`;
}

const notBefore = (time: number) => `--max-age=${Math.floor(time / 1000)}`;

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

/** Each commit is one field. Each of its files is a raw line and a path, or two paths for a rename. */
function parseLog(fields: string[]): LoggedCommit[] {
  const commits: LoggedCommit[] = [];
  const rest = fields.values();
  for (const field of rest) {
    const [, blob = '', status] = /^\n?:\S+ \S+ \S+ (\S+) ([A-Z])/.exec(field) ?? [];
    if (status === undefined) {
      const [id = '', seconds, parent = ''] = field.slice(0, field.indexOf('\n')).split(' ');
      commits.push({ id, parent, seconds: Number(seconds), message: field.slice(field.indexOf('\n') + 1), files: [] });
    } else {
      const from = rest.next().value ?? '';
      commits.at(-1)?.files.push({ status, blob, from, path: status === 'R' ? (rest.next().value ?? '') : from });
    }
  }
  return commits;
}
