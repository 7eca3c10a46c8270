// The projects in a repository, and the gates that their manifests and task runners imply.

import { candidate, failingOnEdits, type GateCandidate, isFixer, withoutWatching } from './candidate.ts';
import { ignoredBy, type ProjectFolder } from './project-folder.ts';
import { KINDS, type Kind, usualNames } from './scripts/names.ts';
import { scriptsOf, workspacePackages } from './scripts/package-scripts.ts';
import { quoteWord } from './scripts/shell.ts';
import { TASK_RUNNERS, tasksOf } from './scripts/task-runners.ts';
import { objectionTo } from './scripts/tools.ts';
import { detectNode, managerOf } from './toolchains/node.ts';
import {
  detectCargo,
  detectCmake,
  detectDeno,
  detectDotnet,
  detectGo,
  detectGradle,
  detectMaven,
} from './toolchains/others.ts';
import { detectPython, isUvWorkspace, PYTHON_MANIFESTS } from './toolchains/python.ts';
import type { Surroundings, Toolchain } from './toolchains/toolchain.ts';

export const DETECTORS = [detectNode, detectPython, detectCargo, detectGo, detectMaven, detectGradle, detectDotnet];

const NO_PROJECT_INSIDE =
  /^([._].*|node_modules|vendor|third[-_]?party|extern(al)?|deps|venv|env|target|build|dist|out|te?mp|docs?|website|examples?|samples?|demos?|templates?|playgrounds?|tests?|testdata|e2e|fixtures?|bench(es|marks?)?|fuzz(ing)?|scripts|tools)$/i;
const DEEPEST_PROJECT = 2;

export interface Subproject {
  folder: ProjectFolder;
  toolchains: Toolchain[];
  candidates: GateCandidate[];
}

export function readProject(folder: ProjectFolder, around: Surroundings): Subproject {
  const found = DETECTORS.flatMap((detect) => detect(folder, around) ?? []);
  const hasTests = found.some(({ gates }) => gates.test);
  // Beside another toolchain, CMake and deno mostly build an extension or publish a copy.
  const others = [detectCmake, detectDeno].flatMap((detect) => detect(folder, around) ?? []);
  const toolchains = [
    ...found,
    ...others.filter(({ name }) => !hasTests || (name === 'cmake' && /\bctest\b/.test(around.ci))),
  ];

  const isOneOfSeveral = toolchains.filter(({ gates }) => Object.keys(gates).length > 0).length > 1;
  const implied = toolchains.flatMap((toolchain) =>
    KINDS.flatMap((kind) => {
      const command = (toolchain.laneGates ?? toolchain.gates)[kind];
      if (command === undefined) return [];
      const name = isOneOfSeveral ? `${toolchain.name}-${kind}` : kind;
      const isRequired = found.includes(toolchain) ? kind !== 'lint' : kind === 'test' && !hasTests;
      const gate = candidate({ name, command, folder, kind, origin: pathTo(folder, toolchain.manifest), isRequired });
      return toolchain.name === 'cmake' ? { ...gate, kind } : gate;
    }),
  );
  // A `lint` that fixes files may have a twin that only checks.
  const candidates = implied.filter((one) => one.isRequired || !isFixer(one));
  for (const kind of KINDS) {
    if (!candidates.some(({ name }) => name.endsWith(kind))) candidates.push(...usualTask(folder, kind));
  }
  return { folder, toolchains, candidates };
}

function pathTo({ path }: ProjectFolder, file: string): string {
  return path === '.' ? file : `${path}/${file}`;
}

/** The script or target that goes by one of the kind's usual names. */
function usualTask(folder: ProjectFolder, kind: Kind): GateCandidate[] {
  const scripts = [...scriptsOf(folder)]
    .filter(([, text]) => text.trim() && !text.includes('no test specified'))
    .map(([name]) => name);
  const runScript = (name: string) =>
    `${managerOf(folder)} ${name === 'test' && managerOf(folder) !== 'bun' ? name : `run ${quoteWord(name)}`}`;
  // A runner's `build` is often a release, and its tests build what they need.
  const runners = kind === 'build' ? [] : TASK_RUNNERS;
  const calls = [
    ...usualNames(kind, scripts).map((name) => ({ command: runScript(name), file: 'package.json' })),
    ...runners.flatMap((runner) => {
      const { file = '', tasks = new Map() } = tasksOf(runner, folder) ?? {};
      const names = [
        ...usualNames(kind, [...tasks.keys()]),
        ...(kind === 'test' && tasks.has('check') ? ['check'] : []),
      ];
      return names.map((name) => ({ command: `${runner.command} ${name}`, file }));
    }),
  ];
  const usable = calls
    .flatMap(
      ({ command, file }) =>
        withoutWatching(
          candidate({ name: kind, command, folder, kind, origin: pathTo(folder, file), isRequired: kind === 'test' }),
        ) ?? [],
    )
    .filter(({ programs }) => kind === 'test' || !programs.some(({ text }) => objectionTo(text)));
  // Only a known formatter's arguments tell a `format` that checks from one that writes.
  const checks = usable.find(
    (one) => kind === 'test' || (!isFixer(one) && (kind !== 'format' || onlyChecksFormat(one))),
  );
  if (checks) return [checks];
  return kind === 'lint' ? usable.slice(0, 1).map(failingOnEdits) : [];
}

function onlyChecksFormat({ command, programs }: GateCandidate): boolean {
  return /check/.test(command) || programs.some(({ text }) => / (--check|--list-different)\b/.test(text));
}

/** The projects below the top that its own gates do not reach. */
export function innerProjects(top: Subproject, around: Surroundings): Subproject[] {
  const { folder } = top;
  const packages = workspacePackages(folder);
  const testsAtTop = (name: string) =>
    top.toolchains.some((one) => one.name === name && (one.laneGates ?? one.gates).test);
  const hasAtTop = (kind: string) =>
    top.candidates.some(({ name, origin }) => name.endsWith(kind) && origin === 'package.json');
  const members = (hasAtTop('test') ? [] : packages).map((member) => ({
    folder: member,
    toolchains: [],
    candidates: readProject(member, around)
      .candidates.filter(({ name }) => !hasAtTop(name))
      .map((one) => ({ ...one, isRequired: one.kind === 'test' })),
  }));

  const isIgnored = ignoredBy(folder);
  const uvLock = isUvWorkspace(folder) ? folder.read('uv.lock') : '';
  function search(parent: ProjectFolder, depth: number): Subproject[] {
    if (depth > DEEPEST_PROJECT) return [];
    return parent.folders
      .filter((name) => !NO_PROJECT_INSIDE.test(name) && !isIgnored(pathTo(parent, name)))
      .map((name) => parent.at(name))
      .filter((inner) => !inner.has('.git') && !packages.some(({ path }) => path === inner.path))
      .flatMap((inner) => {
        if (!inner.names.some(marksAProject)) return search(inner, depth + 1);
        const project = readProject(inner, { ...around, uvLock });
        // Only Node and Go stop at the edge of a project inside their own.
        const isReached = project.toolchains.some(({ name }) => !/^(node|go)$/.test(name) && testsAtTop(name));
        const isPartOfBuild = inner.has('CMakeLists.txt') && folder.has('CMakeLists.txt');
        return isReached || isPartOfBuild || project.candidates.length === 0 ? [] : [project];
      });
  }
  return [...members, ...search(folder, 1)];
}

function marksAProject(name: string): boolean {
  return (
    PYTHON_MANIFESTS.includes(name) ||
    /^(package\.json|deno\.jsonc?|Cargo\.toml|go\.mod|pom\.xml|settings\.gradle(\.kts)?|CMakeLists\.txt|requirements\.txt|.*\.slnx?)$/.test(
      name,
    )
  );
}
