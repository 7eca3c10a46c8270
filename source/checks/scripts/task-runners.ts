// Each reader gives a folder's tasks by name, as shell text in which a dependency is a call of the runner.

import { parse as parseJsonc } from 'jsonc-parser';
import { z } from 'zod';
import type { ProjectFolder } from '../project-folder.ts';
import { tomlTable } from '../toml.ts';
import { looseTable, looseText, looseTexts, parseYamlLoosely } from '../yaml.ts';
import { ASSIGNMENT, readFlags } from './shell.ts';

type Tasks = Map<string, string>;

export interface TaskRunner {
  /** What comes before a task's name. */
  command: string;
  /** Other spellings of that. */
  aliases?: string[];
  /** Whether the words after a task's name are its arguments, and not more tasks. */
  takesArguments?: boolean;
  files: string[];
  read: (text: string, folder: ProjectFolder) => Tasks;
}

export const TASK_RUNNERS: TaskRunner[] = [
  { command: 'make', aliases: ['gmake'], files: ['GNUmakefile', 'makefile', 'Makefile'], read: readMakefile },
  { command: 'just', takesArguments: true, files: ['justfile', 'Justfile', '.justfile'], read: readJustfile },
  {
    command: 'task',
    files: ['Taskfile', 'taskfile', 'Taskfile.dist'].flatMap((name) => [`${name}.yml`, `${name}.yaml`]),
    read: readTaskfile,
  },
  {
    command: 'mise run',
    aliases: ['mise r'],
    takesArguments: true,
    files: ['mise.toml', '.mise.toml', '.config/mise.toml'],
    read: readMise,
  },
  { command: 'deno task', takesArguments: true, files: ['deno.json', 'deno.jsonc'], read: readDeno },
];

export function tasksOf(runner: TaskRunner, folder: ProjectFolder): { file: string; tasks: Tasks } | null {
  const file = runner.files.find((name) => (name.includes('/') ? folder.exists(name) : folder.has(name)));
  return file === undefined ? null : { file, tasks: folder.parsed(file, runner.read) };
}

/** A script or a target of the project's, as a command calls it. */
export interface Task {
  runner: string;
  name: string;
  folder: ProjectFolder;
  /** Null if it is defined where we do not look, as in an included file. */
  body: string | null;
}

export function runnerTasksCalled(words: string[], from: ProjectFolder): Task[] | null {
  for (const runner of TASK_RUNNERS) {
    const spelling = [runner.command, ...(runner.aliases ?? [])].find((one) =>
      `${words.join(' ')} `.startsWith(`${one} `),
    );
    if (spelling === undefined) continue;
    const { plain, values } = readFlags(
      words.slice(spelling.split(' ').length),
      /^(-[Cdf]|--(dir(ectory)?|cwd|output.*))$/,
    );
    const folder = from.at(values(/^(-C|--dir(ectory)?|--cwd)$/)[0] ?? '.');
    const { tasks } = tasksOf(runner, folder) ?? {};
    if (!tasks) return null;
    const named = plain.filter((word) => !ASSIGNMENT.test(word) && !/^\d+$/.test(word));
    const names = named.filter((name, index) => index === 0 || !runner.takesArguments || tasks.has(name));
    const byDefault = tasks.has('default') ? ['default'] : [...tasks.keys()].slice(0, 1);
    return (names.length > 0 ? names : byDefault).map((name) => ({
      runner: runner.command,
      name,
      folder,
      body: tasks.get(name) ?? null,
    }));
  }
  return null;
}

const script = (runner: string, dependencies: string[], lines: string[]) =>
  [...dependencies.map((name) => `${runner} ${name}`), ...lines].join('\n');
const recipeLines = (recipe: string) => recipe.split('\n').map((line) => line.replace(/^[\s@+-]+/, ''));

function readMakefile(whole: string, folder: ProjectFolder): Tasks {
  const included = [...whole.matchAll(/^-?include +([\w./-]+)$/gm)].map(([, file = '']) => folder.read(file));
  const text = [whole, ...included].join('\n').replace(/\\\n\s*/g, ' ');
  const variables = new Map(
    [...text.matchAll(/^(?:export +)?(\w+)[ \t]*[:?]*=[ \t]*(.*)/gm)].map(([, name, value]) => [name, value]),
  );
  variables.set('MAKE', 'make');
  const fill = (line: string) => line.replace(/\$[({](\w+)[)}]/g, (_, name) => variables.get(name) ?? '');

  const tasks: Tasks = new Map();
  const rules = [
    ...text.matchAll(/^([\w-][^:=#\n]*)::?(?![:=])([^#;\n]*)[#;]?.*((?:\n(?:\t.*|#.*|(?:if|else|endif).*|$))*)/gm),
  ];
  const targets = new Set(rules.flatMap(([, names = '']) => names.trim().split(/\s+/)));
  for (const [, names = '', needs = '', recipe = ''] of rules) {
    const dependencies = fill(needs)
      .split(/\s+/)
      .filter((name) => targets.has(name));
    const body = script('make', dependencies, recipeLines(fill(fill(recipe))));
    for (const name of names.trim().split(/\s+/)) tasks.set(name, `${tasks.get(name) ?? ''}\n${body}`);
  }
  return tasks;
}

function readJustfile(text: string): Tasks {
  const recipes = text.matchAll(
    /^@?([\w-]+)(?: (?:"[^"\n]*"|'[^'\n]*'|[^:"'\n])*)?:(?!=)([^#\n]*).*((?:\n(?:[ \t].*|$))*)/gm,
  );
  return new Map(
    [...recipes].map(([, name = '', needs = '', recipe = '']) => {
      const dependencies = needs.replace(/\(([\w-]+)[^)]*\)/g, '$1').match(/[\w-]+/g) ?? [];
      return [name, script('just', dependencies, recipeLines(recipe.replace(/\{\{.*?\}\}/g, '')))];
    }),
  );
}

const taskCall = z.object({ task: z.string() }).transform(({ task }) => task);
const taskCommand = z.union([
  taskCall.transform((name) => `task ${name}`),
  z.object({ cmd: z.string() }).transform(({ cmd }) => cmd),
  looseText,
]);
const taskfileSchema = z.object({
  tasks: looseTable(
    z.union([
      z
        .object({
          cmd: looseTexts,
          cmds: z.array(taskCommand).catch([]),
          deps: z.array(z.union([taskCall, looseText])).catch([]),
          dir: looseText,
        })
        .transform(({ cmd, cmds, deps, dir }) =>
          script('task', deps, [...(dir ? [`cd ${dir}`] : []), ...cmd, ...cmds]),
        ),
      z.array(taskCommand).transform((lines) => lines.join('\n')),
      looseText,
    ]),
  ),
});

function readTaskfile(text: string): Tasks {
  const { tasks = {} } = taskfileSchema.safeParse(parseYamlLoosely(text)).data ?? {};
  return new Map(Object.entries(tasks).map(([name, body]) => [name, body.replace(/\{\{.*?\}\}/g, '')]));
}

const miseTask = z.union([
  z.object({ run: looseTexts, depends: looseTexts }).transform(({ run, depends }) => script('mise run', depends, run)),
  looseTexts.transform((lines) => lines.join('\n')),
]);

function readMise(text: string, folder: ProjectFolder): Tasks {
  const files = ['mise-tasks', '.mise-tasks', '.mise/tasks'].flatMap((path) =>
    folder.at(path).names.map((name) => [name, folder.read(`${path}/${name}`)] as const),
  );
  return new Map([...files, ...Object.entries(looseTable(miseTask).parse(tomlTable(text, 'tasks')))]);
}

const denoTask = z.union([
  z
    .object({ command: looseTexts, dependencies: looseTexts })
    .transform(({ command, dependencies }) => script('deno task', dependencies, command)),
  looseText,
]);

function readDeno(text: string): Tasks {
  return new Map(
    Object.entries(z.object({ tasks: looseTable(denoTask) }).safeParse(parseJsonc(text)).data?.tasks ?? {}),
  );
}
