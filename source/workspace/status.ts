import { type Git, gitIn, nulTerminated } from './git.ts';

export interface FileStatus {
  path: string;
  /** How the file differs from the index. `same` means that only the index differs from HEAD. */
  file: 'same' | 'changed' | 'deleted' | 'untracked';
  isStaged: boolean;
  /** The blob in the index; empty where there is no single one. */
  blob: string;
  /** For a submodule, how its files differ from its own commit. */
  inside?: 'changed' | 'untracked' | undefined;
}

export interface Status {
  entries: FileStatus[];
  ignored: string[];
}

const STATUS = 'status --porcelain=v2 -z --no-renames --untracked-files=all'.split(' ');
const PLACEHOLDER = '.harness-placeholder';

/** For the checkout, whose index a mere look must not lock. */
export function readOnly({ cwd, env }: Git): Git {
  return gitIn(cwd, { ...env, GIT_OPTIONAL_LOCKS: '0' });
}

/** Paths are relative to the top of the repository. A repository inside it comes as one path that ends in a slash. */
export async function readStatus(git: Git, more: string[] = []): Promise<Status> {
  const lines = await git.list([...STATUS, ...more]);
  return {
    entries: lines.filter((line) => /^[1u?]/.test(line)).map(parseEntry),
    ignored: lines.filter((line) => line.startsWith('! ')).map((line) => line.slice(2)),
  };
}

function parseEntry(line: string): FileStatus {
  if (line.startsWith('?')) return { path: line.slice(2), file: 'untracked', isStaged: false, blob: '' };
  const fields = line.split(' ');
  const [kind, [staged, unstaged] = '', submodule = ''] = fields;
  const insides: Record<string, FileStatus['inside']> = { 'M.': 'changed', MU: 'changed', '.U': 'untracked' };
  const states: Record<string, FileStatus['file']> = { '.': 'same', D: 'deleted' };
  return {
    path: fields.slice(kind === 'u' ? 10 : 8).join(' '),
    file: states[unstaged ?? ''] ?? 'changed',
    isStaged: staged !== '.',
    blob: kind === 'u' ? '' : (fields[7] ?? ''),
    inside: insides[submodule.slice(2)],
  };
}

/** Brings an index of ours up to date with the files that are wanted, and returns the status from before. */
export async function stageFiles(
  git: Git,
  isWanted: (entry: FileStatus) => boolean,
  flags: string[] = [],
): Promise<Status> {
  const status = await readStatus(git, flags);
  const wanted = status.entries.filter((entry) => entry.file !== 'same' && isWanted(entry));
  const nested = wanted.filter(({ path }) => path.endsWith('/'));
  if (nested.length > 0) {
    // Git would record a bare pointer for a repository inside ours. Once the index has a file there, it looks inside.
    const blob = await git.run(['hash-object', '-w', '--stdin'], { input: '' });
    const placeholders = nested.map(({ path }) => `100644 ${blob}\t${path}${PLACEHOLDER}`);
    await git.run(['update-index', '-z', '--replace', '--index-info'], { input: nulTerminated(placeholders) });
    return stageFiles(git, (entry) => entry.path.endsWith(PLACEHOLDER) || isWanted(entry), flags);
  }
  const update = async (how: string[], entries: FileStatus[]) => {
    const input = nulTerminated(entries.map(({ path }) => path));
    if (input !== '') await git.run(['update-index', ...how, '-z', '--stdin'], { input });
  };
  await update(
    ['--force-remove'],
    wanted.filter(({ file }) => file === 'deleted'),
  );
  await update(
    ['--add', '--remove', '--replace'],
    wanted.filter(({ file }) => file !== 'deleted'),
  );
  return status;
}
