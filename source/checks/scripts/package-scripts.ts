// The scripts of package.json, as package managers and monorepo tools call them.

import picomatch from 'picomatch';
import { z } from 'zod';
import type { ProjectFolder } from '../project-folder.ts';
import { parseManifest } from '../toolchains/node.ts';
import { looseTexts, parseYamlLoosely } from '../yaml.ts';
import { quoteWord, readFlags } from './shell.ts';
import type { Task } from './task-runners.ts';

const packageList = z.union([z.object({ packages: looseTexts }).transform(({ packages }) => packages), looseTexts]);
const FOLDER_FLAG = /^(--prefix|--cwd|--dir|-C)$/;
const FILTER_FLAG = /^(--filter|-F|--workspace|-w|--scope)$/;
const EVERY_PACKAGE_FLAG = /^(-r|--recursive|--workspaces|-ws)$/;
const OWN_COMMANDS = /^(i|install|ci|add|remove|audit|publish|pack|version|config|link|exec|dlx|x|dedupe)$/;

export function scriptsOf(folder: ProjectFolder): Map<string, string> {
  return new Map(Object.entries(folder.parsed('package.json', parseManifest).scripts));
}

/** The packages of the workspace whose top is this folder, each after those that it depends on. */
export function workspacePackages(top: ProjectFolder): ProjectFolder[] {
  const patterns = [
    top.parsed('package.json', parseManifest).workspaces,
    top.parsed('pnpm-workspace.yaml', parseYamlLoosely),
  ]
    .flatMap((list) => packageList.parse(list))
    .map((pattern) => pattern.replace(/^(!?)\.\//, '$1').replace(/\/$/, ''));
  const isLeftOut = picomatch(patterns.filter((one) => /^!./.test(one)).map((one) => one.slice(1)));
  const found = patterns
    .filter((pattern) => pattern && !pattern.startsWith('!'))
    .flatMap((pattern) => foldersMatching(top, pattern.split('/')))
    .filter((folder) => folder.has('package.json') && folder.path !== top.path && !isLeftOut(folder.path))
    .map((folder) => ({ folder, ...folder.parsed('package.json', parseManifest) }));

  const ordered: ProjectFolder[] = [];
  const visited = new Set<string>();
  function visit({ folder, dependencies, devDependencies }: (typeof found)[number]): void {
    if (visited.has(folder.path)) return;
    visited.add(folder.path);
    found.filter(({ name }) => name in dependencies || name in devDependencies).forEach(visit);
    ordered.push(folder);
  }
  found.forEach(visit);
  return ordered;
}

function foldersMatching(folder: ProjectFolder, [segment, ...rest]: string[]): ProjectFolder[] {
  if (segment === undefined) return [folder];
  // Packages lie near the top, and a walk to any depth would read the whole project.
  if (segment === '**') return [['*'], ['*', '*']].flatMap((levels) => foldersMatching(folder, [...levels, ...rest]));
  return folder.folders
    .filter((name) => name !== 'node_modules' && segment !== '' && picomatch.isMatch(name, segment))
    .flatMap((name) => foldersMatching(folder.at(name), rest));
}

export function packageScriptsCalled([program = '', ...args]: string[], from: ProjectFolder): Task[] | null {
  // pnpm's -w takes no value.
  const words = program === 'pnpm' ? args.filter((word) => word !== '-w') : args;
  const { plain, values } = readFlags(words, new RegExp(`${FOLDER_FLAG.source}|${FILTER_FLAG.source}|^-t$`));
  const folder = from.at(values(FOLDER_FLAG)[0] ?? '.');
  const filters = values(FILTER_FLAG);
  const afterRun = plain.slice(plain.findIndex((word) => /^run(-script)?$/.test(word)) + 1);

  if (/^(run-[sp]|npm-run-all2?)$/.test(program))
    return scriptsMatching(
      folder,
      plain.map((call) => call.split(' ')[0] ?? ''),
    );
  if (program === 'node' && args[0] === '--run') return scriptsMatching(folder, plain.slice(0, 1));
  if (program === 'turbo' || (program === 'lerna' && plain[0] === 'run')) return inPackages(folder, filters, afterRun);
  if (program === 'nx')
    return inPackages(
      folder,
      [],
      values(/^(-t|--targets?)$/).flatMap((list) => list.split(',')),
    );
  if (!/^(npm|pnpm|yarn|bun)$/.test(program)) return null;

  if (plain[0] === 'workspaces') return inPackages(folder, [], plain.slice(-1));
  if (plain[0] === 'workspace')
    return inPackages(
      folder,
      plain.slice(1, 2),
      plain
        .slice(2)
        .filter((word) => word !== 'run')
        .slice(0, 1),
    );
  const hasRun = /^run(-script)?$/.test(plain[0] ?? '');
  const name = (hasRun ? plain[1] : plain[0]?.replace(/^t$/, 'test')) ?? '';
  if (!hasRun && (OWN_COMMANDS.test(name) || (program === 'bun' && /^(test|build)$/.test(name)))) return null;
  if (filters.length + values(EVERY_PACKAGE_FLAG).length > 0) return inPackages(folder, filters, [name]);
  return scriptsMatching(
    folder,
    [name],
    words.slice(words.indexOf(name) + 1).filter((word) => word !== '--' && word !== '--if-present'),
  );
}

function inPackages(top: ProjectFolder, filters: string[], names: string[]): Task[] | null {
  const patterns = filters.map((filter) => filter.replace(/^\.\/|\^?\.\.\./g, '')).filter(Boolean);
  const isChosen = (folder: ProjectFolder) =>
    patterns.length === 0 ||
    patterns.includes('*') ||
    [folder.path, folder.parsed('package.json', parseManifest).name].some((one) => picomatch.isMatch(one, patterns));
  const tasks = workspacePackages(top)
    .filter(isChosen)
    .flatMap((folder) => scriptsMatching(folder, names) ?? []);
  if (tasks.length > 0) return tasks;
  // Inside a package, a monorepo tool runs that package's script.
  const own = top.path !== '.' && filters.length === 0 ? scriptsMatching(top, names) : null;
  if (own) return own;
  return names.length > 0 ? names.map((name) => ({ runner: 'npm', name, folder: top, body: null })) : null;
}

/** A pattern is a name, a glob as npm-run-all takes it, or pnpm's `/^prefix/`. */
function scriptsMatching(folder: ProjectFolder, patterns: string[], args: string[] = []): Task[] | null {
  const scripts = scriptsOf(folder);
  const matches = (name: string, pattern: string) => {
    const prefix = /^\/\^([\w:-]+)|^([\w:-]+)\*+$/.exec(pattern)?.slice(1).join('');
    return prefix ? name.startsWith(prefix) : name === pattern;
  };
  const tasks = patterns
    .flatMap((pattern) => [...scripts].filter(([name]) => matches(name, pattern)))
    .map(([name, text]) => {
      const hook = (when: string) => (scripts.has(when + name) ? `npm run ${quoteWord(when + name)}` : '');
      const body = [hook('pre'), [text, ...args.map(quoteWord)].join(' '), hook('post')].join('\n');
      return { runner: 'npm', name, folder, body };
    });
  return tasks.length > 0 ? tasks : null;
}
