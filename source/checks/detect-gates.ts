import type { Gate } from '../model/gates.ts';
import { candidate, type GateCandidate } from './candidate.ts';
import { chooseGates, type DetectedGate, GATE_SECONDS, joinCommands } from './choose-gates.ts';
import { readGitHubJobs } from './ci/github.ts';
import { readGitLabJobs } from './ci/gitlab.ts';
import { takeSteps, type UntakenStep } from './ci/take-steps.ts';
import { openProject, type ProjectFolder } from './project-folder.ts';
import { DETECTORS, innerProjects, readProject, type Subproject } from './projects.ts';
import { workspacePackages } from './scripts/package-scripts.ts';
import { inFolder } from './scripts/shell.ts';
import { detectMake } from './toolchains/others.ts';
import type { Surroundings } from './toolchains/toolchain.ts';

const PRE_COMMIT = '.pre-commit-config.yaml';

export interface Detection {
  setup: string | null;
  gates: DetectedGate[];
  untaken: UntakenStep[];
}

/** The last result is kept, because a runner asks for it on every pass of its loop. */
let latest: { root: string; detection: Detection; isUnchanged(): boolean } | undefined;

/** The set-up and gates that the project's CI, manifests and task runners imply. It depends on those files alone. */
export function detect(root: string): Detection {
  if (latest?.root !== root || !latest.isUnchanged()) {
    const { folder, isUnchanged } = openProject(root);
    latest = { root, detection: detectIn(folder), isUnchanged };
  }
  return structuredClone(latest.detection);
}

export function detectChecks(root: string): { setup: string | null; gates: Gate[] } {
  const { setup, gates } = detect(root);
  return { setup, gates: gates.map(({ gate }) => gate) };
}

/** Only the plain gates of the top folder's manifests, for commands that run them in the user's checkout. */
export function detectCheckoutGates(root: string): Gate[] {
  const { folder } = openProject(root);
  const found = DETECTORS.flatMap((detector) => detector(folder, { ci: '', testsOfCi: [], uvLock: '' }) ?? []);
  const gated = found.filter(({ gates }) => Object.keys(gates).length > 0);
  return (gated.length > 0 ? gated : [detectMake(folder)]).flatMap((toolchain) =>
    Object.entries(toolchain.gates).map(([name, run]) => ({
      name: gated.length > 1 ? `${toolchain.name}-${name}` : name,
      run,
      timeout_seconds: GATE_SECONDS,
      when: 'round' as const,
    })),
  );
}

function detectIn(folder: ProjectFolder): Detection {
  const everyJob = [...readGitHubJobs(folder), ...readGitLabJobs(folder)];
  // Most of a matrix runs the same commands.
  const jobs = [...new Map(everyJob.map((job) => [JSON.stringify(job), job])).values()];
  const steps = jobs.map((job) => ({ job, ...takeSteps(job, folder) }));
  const fromCi = steps.flatMap(({ candidates }) => candidates);
  const scripts = jobs.filter(({ objection }) => !objection).flatMap((job) => job.steps.map(({ script }) => script));
  const testsOfCi = fromCi.filter(isTest).flatMap(({ programs }) => programs);
  const around = { ci: scripts.join('\n').replace(/\\\n/g, ' '), testsOfCi, uvLock: '' };

  const top = readProject(folder, around);
  const hasOwnTests = top.candidates.some(isTest);
  const inner = (hasOwnTests && testsOfCi.length > 0 ? [] : innerProjects(top, around)).map((project) => {
    // Where other tests are sure to run, those of an inner project need not hold up every feature.
    const isMain =
      !hasOwnTests && (testsOfCi.length === 0 || testsOfCi.some((one) => one.folder === project.folder.path));
    return {
      ...project,
      candidates: project.candidates.map((one) => ({ ...one, isRequired: one.isRequired && isMain })),
    };
  });
  const projects = [top, ...inner, ...projectsOnlyInCi(fromCi, [top, ...inner], around)];

  // An inner project that has no tests, and that CI does not check, would otherwise have no gate at all.
  const unchecked = inner.filter(
    ({ folder: { path }, candidates }) =>
      !candidates.some(isTest) && !fromCi.some(({ programs }) => programs.some((one) => one.folder === path)),
  );
  const implied = projects.flatMap((project) =>
    project.candidates.filter((one) => unchecked.includes(project) || isWanted(one, fromCi)),
  );
  const candidates = [...fromCi, ...preCommit(folder), ...implied].map((one) => inEnvironment(one, projects));
  const gates = chooseGates(candidates);
  const untaken = new Map(
    steps.flatMap(({ job, untaken }) => untaken.map((step) => [job.isUnreadable ? job.origin : step.run, step])),
  );
  for (const { gate } of gates) untaken.delete(gate.run);
  return { setup: setupOf(projects, candidates), gates, untaken: [...untaken.values()] };
}

function isTest({ kind }: GateCandidate): boolean {
  return kind === 'test';
}

/** A check that CI leaves out is no gate, but for the `lint` script, which CI may call in a way that cannot be read. */
function isWanted(implied: GateCandidate, fromCi: GateCandidate[]): boolean {
  if (fromCi.length === 0 || implied.isRequired || isTest(implied)) return true;
  const { programs, kind, origin } = implied;
  const ofCi = fromCi.flatMap((one) => one.programs);
  if (
    programs.length > 0 &&
    programs.every(({ text, folder }) => ofCi.some((other) => other.text === text && other.folder === folder))
  )
    return true;
  return (
    kind === 'lint' &&
    origin === 'package.json' &&
    !programs.some(({ tool }) => ofCi.some((other) => other.tool === tool))
  );
}

/** Finds the projects in which only CI's steps run. They add no gates, but those steps need them set up. */
function projectsOnlyInCi(
  fromCi: GateCandidate[],
  [top, ...inner]: [Subproject, ...Subproject[]],
  around: Surroundings,
): Subproject[] {
  const known = [top.folder, ...inner.map(({ folder }) => folder), ...workspacePackages(top.folder)];
  const paths = new Set(fromCi.flatMap(({ programs }) => programs.map(({ folder }) => folder)));
  const uvLock = top.folder.read('uv.lock');
  return [...paths]
    .filter((path) => !path.startsWith('..') && !known.some((folder) => folder.path === path))
    .map((path) => top.folder.at(path))
    .filter((folder) => folder.has('package.json', 'pyproject.toml', 'setup.py', 'requirements.txt'))
    .map((folder) => ({ ...readProject(folder, { ...around, uvLock }), candidates: [] }));
}

function preCommit(folder: ProjectFolder): GateCandidate[] {
  if (!folder.has(PRE_COMMIT)) return [];
  return [
    candidate({ name: 'pre-commit', command: 'pre-commit run --all-files', folder, kind: 'lint', origin: PRE_COMMIT }),
  ];
}

/** CI installs Python's tools for its whole machine, and here they are in the project's environment. */
function inEnvironment(given: GateCandidate, projects: Subproject[]): GateCandidate {
  if (!given.programs.some(({ needsPython }) => needsPython) || /\.venv\/|^python3 -m unittest/.test(given.command))
    return given;
  const home = projects.find(({ folder }) => folder.path === given.folder.path);
  const prefix = home?.toolchains.find(({ name }) => name === 'python')?.prefix ?? '';
  return {
    ...given,
    command: given.command.replace(/^(before=.*? && )?(\w+=('[^']*'|\S*) )*/, (start) => start + prefix),
  };
}

/** A project whose gates may all be left out must not stop the run by failing to install. */
function setupOf(projects: Subproject[], candidates: GateCandidate[]): string | null {
  const commands = projects.flatMap(({ folder, toolchains, candidates: own }) => {
    const isUsed = ({ name, gates }: (typeof toolchains)[number]) =>
      Object.keys(gates).length > 0 ||
      candidates.some(({ command, programs }) =>
        name === 'node'
          ? /\b(np[mx]|pnpm|yarn|bunx?)\b/.test(command)
          : programs.some(({ needsPython }) => needsPython),
      );
    const hasGates = toolchains.some(({ gates }) => Object.keys(gates).length > 0);
    return toolchains.flatMap((toolchain) => {
      if (toolchain.setup === null || (hasGates && !isUsed(toolchain))) return [];
      const isNeeded =
        folder.path === '.'
          ? !hasGates || Object.keys(toolchain.gates).length > 0
          : own.some(({ isRequired }) => isRequired);
      const command = inFolder(folder.path, toolchain.setup);
      return isNeeded ? command : `(${command} || true)`;
    });
  });
  return joinCommands(commands) || null;
}
