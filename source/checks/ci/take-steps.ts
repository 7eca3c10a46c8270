// Which of a job's commands become gates, and why the others do not.

import { candidate, failingOnEdits, type GateCandidate, isFixer, withoutWatching } from '../candidate.ts';
import type { ProjectFolder } from '../project-folder.ts';
import { kindOfName, namesAChore, namesARelease } from '../scripts/names.ts';
import { programsOf, readCall } from '../scripts/programs.ts';
import { inFolder, splitCommands } from '../scripts/shell.ts';
import { INSTALLS, objectionTo, PUBLISHES, recogniseTool } from '../scripts/tools.ts';
import { type CiJob, type CiStep, PUBLISHES_OR_DEPLOYS } from './job.ts';
import { type CiCommand, commandsOfStep, localCommand, variablesOf } from './lines.ts';

/** What is left of a step of CI. It runs only if the user makes it a gate. */
export interface UntakenStep {
  run: string;
  origin: string;
  reason: string;
}

/** These only report, or ready CI's machine. */
const NOT_WORTH_LISTING =
  /^(echo|printf)\b([^>|]*$|.*\$\{?GITHUB_)|^(set|export|source|\.|exit|ls|pwd|env|mkdir|which|corepack|rustup|git (config|fetch|submodule|status))( |$)|^\S+( \S+)? (--version|--help|version|env)$|^\S+ -[vV]$/;
const SHOWS_EDITS = /\bgit (--no-pager )?(diff\b.*--(exit-code|quiet)|diff-index|status (--porcelain|-s))/;
/** These print what is badly formatted and pass, so every project wraps them in shell of its own. */
const GO_FORMATTER = /\b(gofmt|gofumpt|goimports)((?: -[a-z])*) -[ld]\b((?: -[a-z])*)/;
const STARTS_SERVICES =
  /\bdocker(-| )compose\b.* up\b|\bdocker run\b.* (-d|--detach)\b|\b(systemctl|service)\b.* start\b| &$/;
const GENERATES = /\b(gen|generate|codegen|render)\b/;

export function takeSteps(job: CiJob, project: ProjectFolder): { candidates: GateCandidate[]; untaken: UntakenStep[] } {
  const lines = job.steps.flatMap(commandsOfStep).flatMap((line) => withToxChecks(line, project));
  const objection = job.objection ?? (lines.some((line) => publishes(line, project)) ? PUBLISHES_OR_DEPLOYS : null);
  const hasServices = job.hasServices || lines.some(({ text }) => STARTS_SERVICES.test(text));
  const usesCmake = lines.some(({ text }) => /^cmake (?!-E)/.test(text));

  const candidates: GateCandidate[] = [];
  const untaken = new Map<CiStep, UntakenStep>();
  for (const [index, line] of lines.entries()) {
    const { text, step } = line;
    if ((NOT_WORTH_LISTING.test(text) || INSTALLS.test(text)) && !GO_FORMATTER.test(text)) continue;
    if (SHOWS_EDITS.test(text) && candidates.length > 0) continue;
    // CI's own calls are full of its compilers and paths. The project's CMake gate does the same work.
    if (usesCmake && !objection && /^(cmake|ctest|ninja|make)\b/.test(text)) continue;

    const areEditsShown = lines.slice(index + 1).some((later) => SHOWS_EDITS.test(later.text));
    let taken = objection ?? judge(line, project, job.origin, areEditsShown);
    if (hasServices && typeof taken !== 'string' && (taken.kind === 'test' || GENERATES.test(taken.name)))
      taken = 'its job starts services';
    if (typeof taken !== 'string') {
      candidates.push({ ...taken, followsBuild: candidates.some(({ kind }) => kind === 'build') });
      continue;
    }
    const earlier = untaken.get(step);
    const run = earlier ? `${earlier.run} && ${text}` : inFolder(line.folder, text);
    untaken.set(step, { origin: job.origin, reason: taken, ...earlier, run });
  }
  return { candidates, untaken: [...untaken.values()] };
}

/** A bare `tox` also runs the environments of its list that lint or check types, and each of those is a gate of its own. */
function withToxChecks(line: CiCommand, project: ProjectFolder): CiCommand[] {
  if (!/(^| )tox( run| -[pv]\w*)*$/.test(line.text) || INSTALLS.test(line.text)) return [line];
  const list = /^env_?list *=(.*(?:\n[ \t].*)*)/m.exec(project.at(line.folder).read('tox.ini'))?.[1] ?? '';
  const checks = list
    .split(/[\s,]+/)
    .filter((name) => /^[\w-]+$/.test(name) && /format|lint|type/.test(kindOfName(name) ?? ''));
  return [...checks.map((name) => ({ ...line, text: `${line.text} -e ${name}` })), line];
}

function publishes({ text, folder }: CiCommand, project: ProjectFolder): boolean {
  return splitCommands(text).some(({ words }) => {
    const here = project.at(folder);
    const isNamedSo = readCall(words, here).tasks?.some(({ name }) => namesARelease(name) && !/cov/.test(name));
    return (
      !/dry-?run/.test(text) && (isNamedSo || programsOf(words.join(' '), here).some((one) => PUBLISHES.test(one.text)))
    );
  });
}

/** The gate that a line gives, or why it gives none. */
function judge(
  line: CiCommand,
  project: ProjectFolder,
  origin: string,
  areEditsShown: boolean,
): GateCandidate | string {
  if (line.step.mayFail) return 'CI lets it fail';
  const folder = project.at(line.folder);
  if (line.folder.startsWith('/') || folder.path.startsWith('..') || folder.names.length === 0)
    return 'its folder is not in the project';
  const goFormatter = GO_FORMATTER.exec(line.text);
  if (goFormatter) return goFormatGate(goFormatter, folder, origin);

  const text = localCommand(line);
  const programs = programsOf(text, folder);
  const objection = programs.map((program) => objectionTo(program.text)).find(Boolean);
  if (objection) return objection;
  const unquoted = text.replace(/'[^']*'|"[^"$`]*"/g, '');
  if (/[$`]/.test(unquoted) || text.includes('${{')) return 'it needs values that only CI has';
  const [command, ...others] = splitCommands(text);
  if (!command || others.length > 0 || /[<>&()]/.test(unquoted)) return 'it is more than one plain command';

  const { words, tasks } = readCall(command.words, folder);
  const name = tasks?.at(-1)?.name ?? recogniseTool(words)?.tool;
  if (name === undefined) return 'it is no script of the project, and no known tool';
  const onlyReports = programs.length > 0 && programs.every(({ tool }) => tool === 'coverage');
  const isChore = tasks?.some((task) => namesAChore(task.name)) && !command.words.includes('--check');
  if (onlyReports || isChore) return 'it does not look like a check';

  const usesCargo = programs.some(({ tool }) => tool.startsWith('cargo'));
  const kind = (tasks ? kindOfName(name) : programs[0]?.kind) ?? (/^make( all)?$/.test(text) ? 'build' : 'lint');
  const found = withoutWatching(
    candidate({ name, command: variablesOf(line, usesCargo) + text, folder, kind, origin, isFromCi: true }),
  );
  if (!found) return 'it does not end by itself';
  if (areEditsShown && (isFixer(found) || GENERATES.test(name))) return failingOnEdits(found);
  if (!isFixer(found) || found.kind === 'test' || found.kind === 'build') return found;
  return found.kind === 'lint' && !/fix/.test(name) ? failingOnEdits(found) : 'it fixes files in place of failing';
}

function goFormatGate([, tool = '', ...flags]: string[], folder: ProjectFolder, origin: string): GateCandidate {
  const list = `${tool}${flags.join('').includes('-s') ? ' -s' : ''} -l .`;
  const command = `files=$(${list}) && echo "$files" && test -z "$files"`;
  return candidate({
    name: tool,
    command,
    folder,
    kind: 'format',
    origin,
    isFromCi: true,
    programs: programsOf(list, folder),
  });
}
