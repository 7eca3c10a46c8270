// Decides whether the result of a set-up depends on the manifests alone. When in doubt, the answer is no.

import { existsSync, readFileSync } from 'node:fs';
import { basename, dirname, join } from 'node:path';
import { foldersIn } from '../text/read-text.ts';
import { isTestFile } from './file-roles.ts';
import { splitCommands } from './scripts/shell.ts';
import { parseManifest } from './toolchains/node.ts';

export const NODE_INSTALL = /^(npm (ci|i|install)|pnpm (i|install)|yarn( install)?|bun install)( +-\S+)*$/;
const PIP_INSTALL = /^(\S*python[\d.]* -m pip|\S*pip3?|uv pip) install /;
const PYTHON_SYNC = /^(uv sync|poetry install)\b(?!.*--no-editable)/;
export const FETCHES =
  /^(cd \S+|true|set -\w+|\S*python[\d.]* -m venv \S+|uv venv.*|go mod download|cargo fetch( -\S+)*|bundle install|corepack enable)$/;
const INSTALLS_HOOKS =
  /^((npx |pnpm exec )?(husky( install.*)?|lefthook install|simple-git-hooks|only-allow \w+|patch-package|is-ci)|pre-commit install.*|true|exit 0)$/;

export const OWN_SCRIPTS = [
  'preinstall',
  'install',
  'postinstall',
  'prepublish',
  'preprepare',
  'prepare',
  'postprepare',
];
const DEPENDENCY_SCRIPTS = ['preinstall', 'install', 'postinstall'];
/** The install scripts of these fetch or build a program in their own folder, or print a notice. */
const SELF_CONTAINED =
  /^(esbuild|@swc\/core|@biomejs\/biome|@parcel\/watcher|@tailwindcss\/oxide|@scarf\/scarf|@nestjs\/core|unrs-resolver|sharp|workerd|core-js(-pure)?|es5-ext|protobufjs|bun|deno)$/;
/** These read no source either, but they write hooks, fill a cache in HOME or go by the environment. */
const REACHES_OUTSIDE = /^(@sentry\/cli|puppeteer|cypress|electron|vue-demi|husky|lefthook|simple-git-hooks)$/;
const BUILDS_ADDON = /node-gyp|node-pre-gyp|prebuild-install/;
/** A package that is compiled or generated as it is installed, even as an editable one. */
const BUILDS_PYTHON =
  /maturin|scikit[-_]build|meson|setuptools[-_]rust|[Cc]ython|ext[-_]modules|Extension\(|cmdclass|build\.hooks\.(?!vcs)|poetry\.build/;
/** These install a copy of a folder or an archive, which is then out of date. */
const COPIES_FOLDER = /"file:|"injected"\s*:\s*true/;

/** Call it once the set-up has run in `top`. `manifests` are the tracked ones, from there. */
export function onlyInstalls(setup: string, top: string, manifests: string[]): boolean {
  const steps = commandsIn(setup);
  const own = manifests.filter((path) => !isTestFile(path, null) && existsSync(join(top, path)));
  const textsOf = (name: RegExp) =>
    own.filter((path) => name.test(basename(path))).map((path) => readFileSync(join(top, path), 'utf8'));

  const isPlainNode = () =>
    textsOf(/^package\.json$/).every((text) => !COPIES_FOLDER.test(text) && buildScriptsIn(text).length === 0) &&
    !own.some((path) => basename(path) === 'package.json' && hasSourceReader(join(top, dirname(path))));
  const isPlainPython = () =>
    !textsOf(/^(pyproject\.toml|setup\.(py|cfg))$/).some((text) => BUILDS_PYTHON.test(text)) &&
    !textsOf(/\.txt$/).some((text) => /^(\.|file:|\S+ @ file:)/m.test(text));

  return steps.every((step) => {
    if (NODE_INSTALL.test(step)) return isPlainNode();
    if (PIP_INSTALL.test(step))
      return !/(?<! (-e|--editable|-r|-c)) (\.|\S*\/)/.test(step.replace(PIP_INSTALL, ' ')) && isPlainPython();
    return PYTHON_SYNC.test(step) ? isPlainPython() : FETCHES.test(step) || INSTALLS_HOOKS.test(step);
  });
}

/** Whether each step installs packages, whatever scripts that may run. */
export function isOnlyInstallSteps(setup: string): boolean {
  const kinds = [NODE_INSTALL, PIP_INSTALL, PYTHON_SYNC, FETCHES, INSTALLS_HOOKS];
  return commandsIn(setup).every((step) => kinds.some((kind) => kind.test(step)));
}

function commandsIn(script: string): string[] {
  return splitCommands(script).map(({ words }) => words.join(' ').replace(/^\(\s*|\s*\)+$/g, ''));
}

/** The scripts of a package.json that an install runs, in order, less those that only install hooks. */
export function buildScriptsIn(manifest: string): string[] {
  const { scripts } = parseManifest(manifest);
  return OWN_SCRIPTS.filter((name) => !commandsIn(scripts[name] ?? '').every((step) => INSTALLS_HOOKS.test(step)));
}

/** `npm run` runs a script's `pre` and `post` with it. */
export function withoutPreAndPost(scripts: string[]): string[] {
  return scripts.filter((name) => !scripts.some((main) => name === `pre${main}` || name === `post${main}`));
}

/** Whether a dependency has an install script that may read the project, as Prisma's does. */
function hasSourceReader(project: string): boolean {
  const stores = ['node_modules/.pnpm', 'node_modules/.bun', '.yarn/unplugged'].flatMap((store) =>
    foldersIn(join(project, store)),
  );
  return scriptedPackages([project, ...stores]).some(({ mayReadSource }) => mayReadSource);
}

export interface ScriptedPackage {
  /** As it is imported, which for an alias is not what it calls itself. */
  name: string;
  isSelfContained: boolean;
  mayReadSource: boolean;
}

/** The packages in the `node_modules` of these folders that run something as they are installed. */
export function scriptedPackages(folders: string[]): ScriptedPackage[] {
  return folders.flatMap(packagesUnder).flatMap((folder) => {
    if (!existsSync(join(folder, 'package.json'))) return [];
    const { name, scripts } = parseManifest(readFileSync(join(folder, 'package.json'), 'utf8'));
    const runs = DEPENDENCY_SCRIPTS.flatMap((script) => scripts[script] || []);
    if (runs.length === 0 && !existsSync(join(folder, 'binding.gyp'))) return [];
    const isSelfContained = SELF_CONTAINED.test(name) || runs.every((run) => BUILDS_ADDON.test(run));
    const mayReadSource = !isSelfContained && !REACHES_OUTSIDE.test(name);
    return { name: folder.replace(/^.*\/node_modules\//s, ''), isSelfContained, mayReadSource };
  });
}

/** Links lead to the project's own packages, or into a store that is read anyway. */
function packagesUnder(folder: string): string[] {
  return foldersIn(join(folder, 'node_modules'))
    .flatMap((entry) => (basename(entry).startsWith('@') ? foldersIn(entry) : entry))
    .filter((found) => !basename(found).startsWith('.'))
    .flatMap((found) => [found, ...packagesUnder(found)]);
}
