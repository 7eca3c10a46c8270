// Follows a command through scripts, targets and wrappers, down to the programs that it runs.

import { posix } from 'node:path';
import type { ProjectFolder } from '../project-folder.ts';
import { type Kind, kindOfName } from './names.ts';
import { packageScriptsCalled } from './package-scripts.ts';
import { ASSIGNMENT, readFlags, splitCommands } from './shell.ts';
import { runnerTasksCalled, type Task } from './task-runners.ts';
import { INSTALLS, recogniseTool, significantArguments } from './tools.ts';

export interface Program {
  folder: string;
  /** The command line, without wrappers. */
  text: string;
  tool: string;
  /** Only those that decide what it checks. */
  args: string[];
  /** By the tool, or else by the name of the script that runs it. */
  kind: Kind | null;
  /** It must be found on PATH, and lives in the project's Python environment. */
  needsPython: boolean;
  /** It runs the project's usual tests by way of another program. */
  isOtherRunner: boolean;
  isInLoop: boolean;
  /** The call that gives each package its turn even after one has failed, and the package whose turn this is. */
  batch: { call: string; folder: string } | null;
}

/** Each runs the command that follows it. */
const WRAPPER =
  /^(env|time|exec|command|then|do|else|if|!|xvfb-run|cross-env|dotenv|npx|bunx|pnpx|uvx|nyc|c8|xargs|(uv|poetry|pdm|pipenv|pipx|rye|coverage) run|uv tool run|(npm|pnpm|yarn|mise) (exec|dlx|x)|bun x|go tool|python[\d.]*(?= -)|(pnpm|yarn|bun)( run)?(?! (test|constraints|dedupe|audit|publish|npm|install|i|ci|add)\b))(?= )/;
const MANAGES_PYTHON = /^(uvx?|poetry|pdm|pipenv|pipx|rye)\b/;
const WRAPPER_FLAG_WITH_VALUE =
  /^(-[pWXer]|--(python|package|with.*|from|group|only-group|extra|project|directory|source|rcfile|data-file|include|exclude|omit|reporter|lines|branches|functions|statements))$/;
const CHECKS_NOTHING =
  /^(echo|printf|true|false|exit|set|export|unset|source|\.|fi|done|esac|for|while|case|ifn?(eq|def)|endif|else|then|do|[{}()]|rm|rimraf|del(-cli)?|shx|mkdir|cp|mv|touch|cat|tee|ls|pwd|chmod|sleep|which|sed|awk|head|tail|sort|wc|find)$/;
/** These make no gate by themselves, but a gate can fail by them. */
export const SHELL_CHECKS = /^(test|\[\[?|grep)$/;
/** Their tasks are defined in code, so only the names say anything. */
const NAMED_TASK =
  /^(?:(?:tox|nox)\b(?:.* (?:-e|-s|--sessions?)[ =]?(\S+))?|(?:hatch run|poe|mage|invoke|cargo (?:xtask|make|run (?:-p|--package|--bin) \S+ --)) ([\w:.-]+))/;
const INTERPRETER = /^((ba|z)?sh|node|tsx|python[\d.]*|deno run|go run)$/;
const GOES_ON_AFTER_FAILURE = /^npm .*(?<= )(-ws?|--workspaces?)\b|^(pnpm|lerna) .*--no-bail\b/;
const MOST_SCRIPTS = 500;

export function programsOf(command: string, folder: ProjectFolder): Program[] {
  return programsAndShellChecksOf(command, folder).filter(({ tool }) => !SHELL_CHECKS.test(tool));
}

export function programsAndShellChecksOf(command: string, folder: ProjectFolder): Program[] {
  const followed = new Set<string>();

  function ofScript(script: string, start: ProjectFolder, kind: Kind | null, isManaged: boolean): Program[] {
    let here = start;
    let loops = 0;
    return splitCommands(script).flatMap(({ words, separator }) => {
      const [first = '', path = '.'] = words;
      const from = here;
      if (/^\(?cd$/.test(first)) here = here.at(path);
      // Make gives each line a shell of its own, and other scripts seldom rely on a `cd` beyond its line.
      else if (separator === '\n' || words.at(-1)?.endsWith(')')) here = start;
      if (/^\(?(for|while)$/.test(first)) loops++;
      else if (/^done\)?$/.test(first)) loops--;
      const programs = /^\(?cd$/.test(first) ? [] : ofCommand(words, from, kind, isManaged);
      return loops > 0 || first === 'xargs' ? programs.map((program) => ({ ...program, isInLoop: true })) : programs;
    });
  }

  function ofCommand(given: string[], here: ProjectFolder, kind: Kind | null, isManaged: boolean): Program[] {
    const { words, tasks, hasManager } = readCall(given, here);
    if (tasks) {
      const call = words.join(' ');
      return tasks.flatMap((task) => {
        const programs = ofTask(task, kind, isManaged || hasManager);
        const batch = { call, folder: task.folder.path };
        return GOES_ON_AFTER_FAILURE.test(call) ? programs.map((program) => ({ ...program, batch })) : programs;
      });
    }
    const [first] = words;
    if (first === undefined || CHECKS_NOTHING.test(first) || INSTALLS.test(words.join(' '))) return [];
    if (first === 'concurrently') {
      const scripts = words.slice(1).filter((word) => /^\w.*[ :]/.test(word));
      return ofScript(scripts.join('\n').replace(/^(npm|pnpm|yarn):/gm, 'npm run '), here, kind, isManaged);
    }
    const call = recogniseTool(words);
    // A build script that runs the compiler is a build, and not only a type check.
    const kindOfTool = kind === 'build' && call?.kind === 'typecheck' ? kind : call?.kind;
    return [
      {
        folder: here.path,
        text: words.join(' '),
        tool: call?.tool ?? first,
        args: significantArguments(call?.args ?? words.slice(1)),
        kind: kindOfTool ?? kind,
        needsPython: !isManaged && !hasManager && (call?.isPython ?? first.startsWith('python')),
        isOtherRunner: call?.isOtherRunner ?? false,
        isInLoop: false,
        batch: null,
      },
    ];
  }

  function ofTask({ runner, name, folder: here, body }: Task, outer: Kind | null, isManaged: boolean): Program[] {
    const key = [runner, here.path, name].join(' ');
    if (followed.has(key) || followed.size > MOST_SCRIPTS) return [];
    followed.add(key);
    const isHook = runner === 'npm' && /^(pre|post)(test|build|lint)/.test(name);
    // By the GNU convention, `make check` runs the tests.
    const kind = isHook ? 'build' : (kindOfName(name) ?? outer ?? (key === `make ${here.path} check` ? 'test' : null));
    if (body !== null) return ofScript(body, here, kind, isManaged);
    const isPython = /^(tox|nox|hatch|poe|invoke|python)/.test(runner);
    const isOtherRunner = /^(tox|nox|hatch)$/.test(runner) && kind === 'test';
    return [
      {
        folder: here.path,
        text: `${runner} ${name}`,
        tool: runner,
        args: [name],
        kind,
        needsPython: isPython && !isManaged,
        isOtherRunner,
        isInLoop: false,
        batch: null,
      },
    ];
  }

  return ofScript(command, folder, null, false);
}

interface Call {
  /** Without variables, wrappers and redirections. */
  words: string[];
  /** The project's own scripts or targets that it calls, if it does. */
  tasks: Task[] | null;
  /** It goes through uv, Poetry or the like. */
  hasManager: boolean;
}

export function readCall(given: string[], folder: ProjectFolder): Call {
  const redirection = given.findIndex((word) => /^\d?[<>]/.test(word));
  let words = given
    .slice(0, redirection === -1 ? undefined : redirection)
    .map((word) => word.replace(/^\(|(?<!\(.*)\)$/g, ''));
  let hasManager = false;
  for (;;) {
    while (ASSIGNMENT.test(words[0] ?? '') || words[0] === '') words = words.slice(1);
    const plain = words
      .map((word, index) => (index === 0 ? programName(word) : word))
      .filter((word, index) => index !== 1 || !word.startsWith('+'));
    const tasks =
      packageScriptsCalled(plain, folder) ??
      runnerTasksCalled(plain, folder) ??
      namedTasks(plain, folder) ??
      scriptFile(words, folder);
    const wrapper = tasks ? undefined : WRAPPER.exec(plain.join(' '))?.[0];
    if (wrapper === undefined)
      return {
        words: /^python[\d.]* (\.\/)?manage\.py/.test(plain.join(' ')) ? ['manage.py', ...plain.slice(2)] : plain,
        tasks,
        hasManager,
      };
    hasManager ||= MANAGES_PYTHON.test(wrapper);
    words = words.slice(wrapper.split(' ').length);
    while (words[0]?.startsWith('-')) words = words.slice(WRAPPER_FLAG_WITH_VALUE.test(words[0]) ? 2 : 1);
    // As in `yarn --top-level run turbo`.
    if (words[0] === 'run') words = words.slice(1);
  }
}

/** `./node_modules/.bin/eslint`, `${PREFIX}ruff` and `prettier@3` are known by their plain names. */
function programName(word: string): string {
  return posix
    .basename(word.replace(/^\$\{\w+\}/, ''))
    .replace(/(?<=.)(@|==).*/, '')
    .replace(/^py\.test$/, 'pytest');
}

function namedTasks(words: string[], folder: ProjectFolder): Task[] | null {
  const match = NAMED_TASK.exec(words.join(' '));
  if (!match) return null;
  const names = (match[1] ?? match[2] ?? 'py').split(',');
  // An environment that is named after a version of Python runs the tests.
  return names.map((name) => ({
    runner: words[0] ?? '',
    name: /^(py|\d)(py)?[\d.]*(-|$)/.test(name) ? 'test' : name,
    folder,
    body: null,
  }));
}

function scriptFile([first = '', ...rest]: string[], folder: ProjectFolder): Task[] | null {
  const interpreter = [first, `${first} ${rest[0]}`].find((one) => INTERPRETER.test(one));
  if (rest.some((word) => /^(-m|-c|--test)$/.test(word)) && interpreter) return null;
  const file = interpreter
    ? readFlags(rest, /^(-r|--import|--require|-o)$/).plain[interpreter.split(' ').length - 1]
    : first;
  if (!file || (!interpreter && !file.includes('/'))) return null;
  if (/^(\/|\.\.)|node_modules|venv\/|(gradlew|mvnw|manage\.py)$/.test(file) || !folder.exists(file)) return null;
  const text = folder.read(file);
  const isShell = /\.(ba)?sh$/.test(file) || /^#!.*\b(ba|z)?sh\b/.test(text);
  const name = file.replace(/^\.\//, '').replace(/\.\w+$/, '');
  return [{ runner: interpreter ?? 'sh', name, folder, body: isShell ? text : null }];
}
