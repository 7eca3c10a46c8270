// For looking at a feature's work from outside the runner, with no lock and no lane.

import { posix } from 'node:path';
import type { Project } from '../storage/project.ts';
import { privateRepository, projectPath, type Repository } from './checkout.ts';
import { gitIn } from './git.ts';
import { patchOf } from './history.ts';
import { locateRepository } from './repository.ts';

export async function openWork(project: Project, isSnapshot: boolean) {
  const location = isSnapshot ? null : await locateRepository(project.root);
  const repository: Repository = location ? { ...location, vcs: 'git' } : privateRepository(project);
  const { prefix, commonDirectory } = repository;
  const git = gitIn(project.root, undefined, location ? [] : ['--git-dir', commonDirectory]);

  return {
    repository,
    diff: (from: string, to: string) => patchOf(git, from, to),
    projectPath: (path: string) => projectPath(repository, path),

    /** The first of these names that stands for a commit. */
    async findCommit(...names: string[]): Promise<string | null> {
      for (const name of names) {
        const { ok, stdout } = await git.attempt(['rev-parse', '--verify', '--end-of-options', `${name}^{commit}`]);
        if (ok) return stdout;
      }
      return null;
    },

    async fileAt(commit: string, path: string): Promise<string | null> {
      const { ok, stdout } = await git.attempt(['cat-file', 'blob', `${commit}:${posix.join(prefix, path)}`]);
      return ok ? stdout : null;
    },
  };
}
