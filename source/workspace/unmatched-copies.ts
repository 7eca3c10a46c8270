import { mkdtempSync, rmSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join, relative, resolve } from 'node:path';
import { gitIn, NO_HOOKS, withoutRedirects } from './git.ts';
import { pathspecsOf } from './lanes/local-files.ts';
import { locateRepository } from './repository.ts';

/** A warning that names each entry of `copy` that matches no file, committed or not; null if there is none. */
export async function unmatchedCopiesWarning(root: string, copy: string[]): Promise<string | null> {
  if (copy.length === 0) return null;
  const top = (await locateRepository(root))?.top ?? root;
  // Git must do the matching, as it does for lanes. An empty repository lets it do so in a folder that has none of its
  // own.
  const empty = mkdtempSync(join(tmpdir(), 'harness-copy-'));
  try {
    await gitIn(empty, undefined, NO_HOOKS).run(['init', '-q', '--bare', '--template=']);
    const git = gitIn(top, { ...withoutRedirects(process.env), GIT_DIR: empty, GIT_WORK_TREE: top });
    const unmatched: string[] = [];
    for (const entry of copy) {
      const listing = ['ls-files', '--others', '--', ...pathspecsOf([relative(top, resolve(root, entry))])];
      if ((await git.attempt(listing, { limit: 1000 })).stdout === '') unmatched.push(entry);
    }
    if (unmatched.length === 0) return null;
    return `No file matches ${unmatched.join(' or ')} under "copy", so lanes get nothing for it. Create the file, or correct the entry.`;
  } finally {
    rmSync(empty, { recursive: true, force: true });
  }
}
