import type { SetupNeeds } from '../setup/initialise.ts';
import { ask, confirm, hasTerminal, tell } from './terminal.ts';

export async function askAboutSetup({
  git,
  localFiles,
}: SetupNeeds): Promise<{ createGit: boolean; copy: string[] | null }> {
  return { createGit: git && (await agreesToGit()), copy: await filesToCopy(localFiles) };
}

async function agreesToGit(): Promise<boolean> {
  return !hasTerminal() || !/^n/i.test(await ask('Start a git history here, with a first commit? [Y/n]'));
}

/** Unasked, nothing is copied: these files hold secrets. */
async function filesToCopy(files: string[]): Promise<string[] | null> {
  if (files.length === 0) return null;
  const fact = `Git ignores ${files.join(', ')}, so lanes have no copy.`;
  if (hasTerminal()) return (await confirm(`${fact} Give them one, which agents can read?`, false)) ? files : [];
  tell(`${fact} If the gates need one, set "copy" in harness.yaml.`);
  return null;
}
