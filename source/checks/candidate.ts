import type { ProjectFolder } from './project-folder.ts';
import { KINDS, type Kind } from './scripts/names.ts';
import { type Program, programsOf } from './scripts/programs.ts';
import { fixesFiles } from './scripts/tools.ts';
import { watches, watchesUnlessInCi } from './scripts/watch-mode.ts';

/** A command that may become a gate. */
export interface GateCandidate {
  name: string;
  /** To be run in `folder`. */
  command: string;
  folder: ProjectFolder;
  programs: Program[];
  /** If the command does several kinds of work, this is the one that comes last in `KINDS`. */
  kind: Kind;
  origin: string;
  isFromCi: boolean;
  /** It holds up features even if it is red before any work. */
  isRequired: boolean;
  /** CI runs it after a build, so it may need one. */
  followsBuild: boolean;
}

/** `kind` counts only if the programs that the command runs say nothing. */
export function candidate(
  given: Pick<GateCandidate, 'name' | 'command' | 'folder' | 'kind' | 'origin'> & Partial<GateCandidate>,
): GateCandidate {
  const programs =
    given.programs ??
    programsOf(given.command, given.folder).map((program) => ({ ...program, kind: program.kind ?? given.kind }));
  // A test script may tidy up or lint afterwards, but a build that runs a type check is still the build.
  const kinds = KINDS.filter((kind) => programs.some((program) => program.kind === kind));
  const kind = given.kind === 'build' && !kinds.includes('test') ? 'build' : (kinds.at(-1) ?? given.kind);
  return { isFromCi: false, isRequired: false, followsBuild: false, ...given, programs, kind };
}

export function isFixer({ programs }: GateCandidate): boolean {
  return programs.some(({ text }) => fixesFiles(text));
}

/** A gate's edits are dropped, so a command that fixes files must be made to fail when it does. */
export function failingOnEdits(fixer: GateCandidate): GateCandidate {
  return { ...fixer, command: `before=$(git diff) && ${fixer.command} && git diff && test "$before" = "$(git diff)"` };
}

/** The same command, made to end by itself. Null if it cannot be. */
export function withoutWatching(given: GateCandidate): GateCandidate | null {
  const { command, programs } = given;
  const watcher = programs.find(({ text }) => watches(text));
  if (!watcher) {
    const needsCi = programs.some(({ text }) => watchesUnlessInCi(text)) && !command.includes('CI=true');
    return needsCi ? { ...given, command: `CI=true ${command}` } : given;
  }
  // A package manager hands its arguments to the script's last command.
  const flag = { jest: '--watch=false --watchAll=false', vitest: '--run' }[watcher.tool];
  if (!flag || programs.length > 1 || !/^(npm|pnpm|yarn|bun) /.test(command)) return null;
  return { ...given, command: `${command}${command.startsWith('npm') ? ' --' : ''} ${flag}` };
}
