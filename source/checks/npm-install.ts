// Splits an npm install in two: unpacking the lock file, which reads no source, and the scripts that may.

import { hash } from 'node:crypto';
import { lstatSync, readFileSync } from 'node:fs';
import { basename, join, resolve } from 'node:path';
import { parse } from 'jsonc-parser';
import { z } from 'zod';
import { isInside } from '../text/names.ts';
import { isFile } from '../text/read-text.ts';
import { isManifest } from './file-roles.ts';
import { FETCHES, OWN_SCRIPTS, scriptedPackages, withoutPreAndPost } from './installs.ts';
import { quoteWord } from './scripts/shell.ts';
import type { SetupStep } from './setup-steps.ts';
import { parseManifest } from './toolchains/node.ts';

const INSTALL = /^((?:\w+=[\w.-]* +)*)npm +(ci|clean-install|i|install)((?: +-\S+)*)$/;
/** These mean the same to `npm rebuild` and `npm run`, or nothing. */
const PLAIN_FLAG =
  /^(-[sqf]|--(no-)?(audit|fund|save|progress|color|offline|prefer-(offline|online)|silent|quiet|verbose|force|production|(legacy|strict)-peer-deps|(ignore|foreground)-scripts|update-notifier)(=(true|false))?|--(omit|include|loglevel|registry|cache)=[\w:/.-]+)$/;
const WRITES_FILES = /^(cp( -[nf]+)?|mkdir( -p)?|touch|echo)( +(>>? *)?("[^"$`]*"|'[^']*'|[\w./~][\w./=-]*))*$/;
/** These variables may stand in a step, because none of them expands to the name of a manifest. */
const PLAIN_VARIABLE = /\$(HOME|PWD|HARNESS_[A-Z]+)\b/g;
const LOCK_FILES = ['npm-shrinkwrap.json', 'package-lock.json'];
/** npm builds a package from git as it unpacks it, which some versions leave out when scripts are off. */
const FROM_GIT = /"(resolved|version)": *"(git(\+\w+)?|github|gitlab|bitbucket):/;
const FROM_DISK = /"(?:resolved|version)": *"file:([^"]+)"/g;

const lockSchema = z.object({
  packages: z
    .record(
      z.string(),
      z.object({
        resolved: z.string().optional(),
        link: z.boolean().optional(),
        optional: z.boolean().optional(),
        dependencies: z.record(z.string(), z.unknown()).default({}),
      }),
    )
    .default({}),
});

export interface NpmInstall {
  step: SetupStep;
  lockFile: string;
  /** It removes what is installed already, as `npm ci` does. */
  startsClean: boolean;
  /** The folders that get a `node_modules`, from the step's: its own, and those of its workspaces. */
  folders: string[];
  /** The names of the project's own packages that are linked into `node_modules`. */
  linked: string[];
  /** The packages that an install goes on without if their scripts fail, with their folders. */
  dispensable: { name: string; path: string }[];
  /** Changes with any file that unpacking reads. */
  inputs: string;
  /** An npm command with the step's variables and flags. */
  npm(...words: string[]): string;
}

/**
 * The installs that can be unpacked before the set-up runs. `files` are the paths of the committed and copied files
 * under `top`. An install that follows a step which we do not know is left alone, since that may change its settings.
 */
export function npmInstallsIn(steps: SetupStep[], top: string, files: string[]): NpmInstall[] {
  const unknown = steps.findIndex(({ command }) => !isKnown(command));
  const known = unknown < 0 ? steps : steps.slice(0, unknown);
  const installs = known.filter(({ command }) => INSTALL.test(command));
  return installs
    .filter((step) => !installs.some((other) => other !== step && other.folder === step.folder))
    .flatMap((step) => readInstall(step, top, files) ?? []);
}

export function mayInstallWithNpm(steps: SetupStep[]): boolean {
  return steps.some(({ command }) => INSTALL.test(command));
}

function isKnown(command: string): boolean {
  if (WRITES_FILES.test(command.replace(PLAIN_VARIABLE, 'x')))
    return !command.includes('node_modules') && !command.split(/[\s>'"]+/).some(isManifest);
  if (command.startsWith('cd ')) return /^cd [\w./][\w./-]*$/.test(command);
  return /^(#.*)?$/.test(command) || INSTALL.test(command) || FETCHES.test(command);
}

function readInstall(step: SetupStep, top: string, files: string[]): NpmInstall | null {
  const { command, folder } = step;
  const [, variables = '', verb = '', flagText = ''] = INSTALL.exec(command) ?? [];
  const flags = flagText.split(' ').filter(Boolean);
  const lockFile = LOCK_FILES.find((name) => isFile(join(folder, name)));
  // With a binding.gyp, an install compiles the project itself, which no `npm run` does.
  if (!lockFile || !flags.every((flag) => PLAIN_FLAG.test(flag)) || isFile(join(folder, 'binding.gyp'))) return null;

  // The lock file is written to later, outside the sandbox.
  if (lstatSync(join(folder, lockFile)).isSymbolicLink()) return null;

  const lock = readFileSync(join(folder, lockFile), 'utf8');
  const packages = Object.entries(lockSchema.safeParse(parse(lock)).data?.packages ?? {});
  const folders = [...new Set(['', ...packages.map(([path]) => path).filter((path) => nameIn(path) === path)])];
  // Version 2 repeats itself in the form of version 1, where a link looks like a copy of a folder.
  const sources = packages.length > 0 ? JSON.stringify(packages) : lock;
  const archives = [...sources.matchAll(FROM_DISK)].map(([, path = '']) => resolve(folder, path));
  const inLane = files.map((path) => join(top, path));
  const isOwn = (modules: string) => isInside(modules, top) && !inLane.some((file) => isInside(file, modules));
  if (FROM_GIT.test(sources) || !archives.every(isFile)) return null;
  if (!folders.every((path) => isOwn(join(folder, path, 'node_modules')))) return null;

  // A package that the lock does not know yet may be a new workspace.
  const members = inLane.filter((file) => basename(file) === 'package.json' && isInside(file, folder));
  const manifests = [...new Set([...folders.map((path) => join(folder, path, 'package.json')), ...members])];
  const read = [...manifests, join(folder, '.npmrc'), ...archives].filter(isFile).map((file) => {
    const isRoot = file === join(folder, 'package.json');
    return [file.replace(top, ''), hash('sha256', isRoot ? withoutScripts(file) : readFileSync(file))];
  });
  const required = new Set(packages.flatMap(([, { dependencies }]) => Object.keys(dependencies)));
  return {
    step,
    lockFile: join(folder, lockFile),
    startsClean: verb.startsWith('c'),
    folders,
    linked: packages.flatMap(([path, { link }]) => (link ? nameIn(path) : [])),
    dispensable: packages.flatMap(([path, { optional }]) =>
      optional && !required.has(nameIn(path)) ? { name: nameIn(path), path } : [],
    ),
    inputs: hash('sha256', JSON.stringify([command, lock, read])),
    npm: (...words) => `${variables}npm ${[...words.map(quoteWord), ...flags].join(' ')}`,
  };
}

function nameIn(path: string): string {
  return path.replace(/^(.*\/)?node_modules\//s, '');
}

/** A manifest that is not JSON counts as it is, since npm must get to refuse it. */
function withoutScripts(manifest: string): string {
  const text = readFileSync(manifest, 'utf8');
  try {
    return JSON.stringify({ ...JSON.parse(text), scripts: null });
  } catch {
    return text;
  }
}

/**
 * Call this after unpacking. It gives the commands whose result lanes can share, and the packages whose scripts each
 * lane must run.
 */
export function dependencyScripts(install: NpmInstall): { shared: string[]; inEachLane: string[] } {
  const scripted = scriptedPackages(install.folders.map((path) => join(install.step.folder, path)));
  const inEachLane = new Set(scripted.flatMap(({ name, isSelfContained }) => (isSelfContained ? [] : name)));
  const once = new Set(scripted.flatMap(({ name }) => (inEachLane.has(name) ? [] : name)));
  return { shared: rebuilds(install, [...once]), inEachLane: [...inEachLane] };
}

/** What an install runs after it has unpacked, in npm's order. */
export function scriptsAfterUnpacking(install: NpmInstall, packages: string[], runsScripts: boolean): string[] {
  const { step, linked, npm } = install;
  // Even with scripts off, a rebuild links the programs of the project's own packages.
  const rebuilt = rebuilds(install, [...packages, ...linked]);
  const { scripts } = parseManifest(readFileSync(join(step.folder, 'package.json'), 'utf8'));
  const own = runsScripts ? withoutPreAndPost(OWN_SCRIPTS.filter((name) => scripts[name])) : [];
  return [...rebuilt, ...own.map((name) => npm('run', name))];
}

/** `npm rebuild` fails with an optional package, where an install removes it. */
function rebuilds({ npm, dispensable }: NpmInstall, names: string[]): string[] {
  const pathsOf = (name: string) => dispensable.flatMap((one) => (one.name === name ? quoteWord(one.path) : []));
  const needed = names.filter((name) => pathsOf(name).length === 0);
  return [
    ...names
      .filter((name) => !needed.includes(name))
      .map((name) => `{ ${npm('rebuild', name)} || command -p rm -rf ${pathsOf(name).join(' ')}; }`),
    ...(needed.length > 0 ? [npm('rebuild', ...needed)] : []),
  ];
}
