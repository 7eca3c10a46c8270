// For looking at a feature's work from outside the runner, with no lock and no lane.

import { copyFileSync, mkdirSync, mkdtempSync, rmSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { dirname, join, posix } from 'node:path';
import type { Project } from '../storage/project.ts';
import { safeName } from '../text/names.ts';
import { gitIn, literal, NO_HOOKS } from './git.ts';
import { patchOf } from './history.ts';
import { staysInside } from './lanes/local-files.ts';
import { locateRepository } from './repository.ts';
import { privateGitDirectory } from './snapshot.ts';

export interface ScratchCopy {
  /** The project's folder within it. */
  folder: string;
  /** Resolves with false, and keeps it, if somebody has changed or committed a file there. */
  remove(): Promise<boolean>;
}

export async function openWork(project: Project, isSnapshot: boolean) {
  const location = isSnapshot ? null : await locateRepository(project.root);
  const { top = project.root, prefix = '', commonDirectory = privateGitDirectory(project) } = location ?? {};
  const git = gitIn(project.root, undefined, location ? [] : ['--git-dir', commonDirectory]);

  return {
    diff: (from: string, to: string) => patchOf(git, from, to),
    projectPath: (path: string) => posix.relative(`/${prefix}`, `/${path}`),

    async fileAt(commit: string, path: string): Promise<string | null> {
      const { ok, stdout } = await git.attempt(['cat-file', 'blob', `${commit}:${posix.join(prefix, path)}`]);
      return ok ? stdout : null;
    },

    /** A repository of its own that holds the commit, and the ignored files that `copy` gives to lanes. */
    async scratchCopy(commit: string, name: string, copy: string[]): Promise<ScratchCopy> {
      const root = mkdtempSync(join(tmpdir(), `harness-${safeName(name)}-`));
      const scratch = gitIn(root, undefined, NO_HOOKS);
      await scratch.run(['clone', '-q', '--shared', '--no-checkout', '--origin=origin', '--', commonDirectory, '.']);
      await scratch.run(['remote', 'remove', 'origin']);
      await scratch.run(['checkout', '-q', '--detach', commit]);

      const wanted = [...literal(copy), ...copy.map((pattern) => `:(glob)${pattern}`)];
      const listing = ['ls-files', '-z', '--others', '--full-name', '--', ...wanted];
      for (const path of location && copy.length > 0 ? await git.list(listing) : []) {
        if (!staysInside(root, dirname(join(root, path)))) continue;
        mkdirSync(dirname(join(root, path)), { recursive: true });
        rmSync(join(root, path), { force: true });
        copyFileSync(join(top, path), join(root, path));
      }

      const look = () => scratch.run(['status', '--porcelain=v2', '--branch', '--show-stash', '--untracked-files=no']);
      const asMade = await look();
      return {
        folder: join(root, prefix),
        async remove() {
          const isUntouched = (await look()) === asMade;
          if (isUntouched) rmSync(root, { recursive: true, force: true });
          return isUntouched;
        },
      };
    },
  };
}
