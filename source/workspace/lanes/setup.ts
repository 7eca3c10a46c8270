import { basename } from 'node:path';
import picomatch from 'picomatch';
import { projectPath } from '../context.ts';
import { pathsNamedIn } from '../weakened-checks.ts';
import { readRecord, updateRecord } from './record.ts';
import type { Worktree } from './worktree.ts';

const isManifestName = picomatch(
  [
    '{package,package-lock,npm-shrinkwrap,composer,packages.lock}.json',
    'pnpm-{lock,workspace}.yaml',
    '*.{lock,lockb,csproj,fsproj,vbproj,gradle,gradle.kts,gemspec,prisma}',
    '{.npmrc,.yarnrc,.yarnrc.yml,.python-version,.gitmodules}',
    '{pyproject.toml,setup.py,setup.cfg,Pipfile,environment.yml,*requirements*.txt,constraints*.txt}',
    '{Cargo.toml,go.mod,go.sum,go.work,pom.xml,libs.versions.toml,Directory.Packages.props,Gemfile,mix.exs}',
  ],
  { dot: true },
);

export function isManifest(path: string): boolean {
  return isManifestName(basename(path)) || /(^|\/)requirements\/[^/]+\.txt$/.test(path);
}

export async function needsSetup({ context, notes }: Worktree, command: string): Promise<boolean> {
  const { setup, commit } = readRecord(notes);
  if (setup?.command === command && commit !== null) {
    const named = pathsNamedIn(command);
    // Git may have pruned the commit that was set up, which belonged to a branch since deleted.
    const changes = await context.history.changes(setup.commit, commit).catch(() => null);
    if (changes?.every(({ path }) => !isManifest(path) && !named.includes(projectPath(context, path)))) {
      updateRecord(notes, { setup: { command, commit } });
      return false;
    }
  }
  // A setup that fails halfway leaves the lane fit for no commit.
  updateRecord(notes, { setup: null });
  return true;
}

export function markSetUp({ notes }: Worktree, command: string): void {
  const { commit } = readRecord(notes);
  if (commit !== null) updateRecord(notes, { setup: { command, commit } });
}
