import { HarnessError } from '../errors.ts';
import { readOutput } from '../processes/read-output.ts';
import type { Environment } from '../processes/supervisor.ts';

/** Set inside hooks and aliases, these would aim git at another repository or change how it reads paths. */
const REDIRECTS =
  /^GIT_(DIR|WORK_TREE|IMPLICIT_WORK_TREE|INDEX_FILE|COMMON_DIR|OBJECT_DIRECTORY|ALTERNATE_OBJECT_DIRECTORIES|PREFIX|NAMESPACE|GRAFT_FILE|SHALLOW_FILE|QUARANTINE_PATH|CONFIG|EXTERNAL_DIFF|DIFF_OPTS|\w+_PATHSPECS)$/;

const NO_HOOKS_FOLDER = 'core.hooksPath=/dev/null';
/** The events that our commands can cause. A hook that the config defines runs whatever the hooks' folder is. */
const HOOK_EVENTS = [
  ...['pre-commit', 'pre-merge-commit', 'prepare-commit-msg', 'commit-msg', 'post-commit', 'post-rewrite'],
  ...['post-checkout', 'post-merge', 'post-index-change', 'reference-transaction'],
];
export const NO_HOOKS = settings(NO_HOOKS_FOLDER, ...HOOK_EVENTS.map((event) => `hook.${event}.enabled=false`));
const LONGEST_OUTPUT = 2 ** 28;
/** So many paths fit on any command line. */
export const MOST_PATHSPECS = 200;
export const ALWAYS = settings(
  'gc.auto=0',
  'maintenance.auto=false',
  'submodule.recurse=false',
  'core.quotePath=false',
);

interface GitOptions {
  input?: string | Uint8Array;
  env?: Environment;
  /** Output past this many characters is cut off. */
  limit?: number;
  /** Keeps the last newline of the output. */
  isExact?: boolean;
  /** For output that is not text. */
  encoding?: 'utf8' | 'base64';
}

interface GitOutcome {
  ok: boolean;
  stdout: string;
  stderr: string;
}

export interface Git {
  cwd: string;
  env: Environment;
  /** Its output, less the last newline. Throws if git fails. */
  run(args: string[], options?: GitOptions): Promise<string>;
  attempt(args: string[], options?: GitOptions): Promise<GitOutcome>;
  /** The fields of a command that was given `-z`. */
  list(args: string[], options?: GitOptions): Promise<string[]>;
}

export function settings(...pairs: string[]): string[] {
  return pairs.flatMap((pair) => ['-c', pair]);
}

/** Marks each path on its own: GIT_LITERAL_PATHSPECS would reach the user's hooks and break their globs. */
export function literal(paths: string[]): string[] {
  return paths.map((path) => `:(literal)${path}`);
}

export function nulTerminated(fields: string[]): string {
  return fields.map((field) => `${field}\0`).join('');
}

export function withoutRedirects(env: NodeJS.ProcessEnv): Environment {
  const kept: Environment = {};
  for (const [name, value] of Object.entries(env)) if (value !== undefined && !REDIRECTS.test(name)) kept[name] = value;
  return kept;
}

/** The version is kept for each PATH, since it is needed before most commands. */
const versions = new Map<string | undefined, string>();

/** As `git --version` gives it; null if there is no git. */
export async function gitVersion(cwd: string, env?: Environment): Promise<string | null> {
  const git = gitIn(cwd, env);
  const version = versions.get(git.env.PATH) ?? (await git.attempt(['--version'])).stdout;
  if (version !== '') versions.set(git.env.PATH, version);
  return version || null;
}

/** The keys that turn off, when false, each hook that the config defines. */
export async function hookSwitches({ cwd, env }: Pick<Git, 'cwd' | 'env'>): Promise<string[]> {
  const { stdout } = await gitIn(cwd, env).attempt([
    'config',
    '-z',
    '--name-only',
    '--get-regexp',
    '^hook\\..+\\.event$',
  ]);
  return [...new Set(stdout.split('\0').slice(0, -1))].map((key) => key.replace(/event$/, 'enabled'));
}

/** Completes `NO_HOOKS` for git 2.54, which has hooks in the config and can turn them off only by name. */
export async function withNamedHooksOff(git: Pick<Git, 'cwd' | 'env'>, args: string[]): Promise<string[]> {
  if (!args.includes(NO_HOOKS_FOLDER) || !(await gitVersion(git.cwd, git.env))?.includes(' 2.54.')) return args;
  return [...settings(...(await hookSwitches(git)).map((key) => `${key}=false`)), ...args];
}

function stripFinalNewline(text: string): string {
  return text.endsWith('\n') ? text.slice(0, text.endsWith('\r\n') ? -2 : -1) : text;
}

export function gitIn(cwd: string, env = withoutRedirects(process.env), flags: string[] = []): Git {
  async function attempt(
    args: string[],
    { input, env: more, limit, isExact = false, encoding = 'utf8' }: GitOptions = {},
  ): Promise<GitOutcome> {
    const ours = await withNamedHooksOff({ cwd, env }, flags);
    const { stdout, stderr, isCut, failure } = await readOutput('git', [...ALWAYS, ...ours, ...args], {
      cwd,
      env: { ...env, LANGUAGE: 'en', GIT_TERMINAL_PROMPT: '0', ...more },
      input,
      encoding,
      limit: limit ?? LONGEST_OUTPUT,
    });
    return {
      ok: isCut ? limit !== undefined : failure === null,
      stdout: isExact ? stdout : stripFinalNewline(stdout),
      stderr: stripFinalNewline(stderr) || (failure ?? ''),
    };
  }

  async function run(args: string[], options?: GitOptions): Promise<string> {
    const { ok, stdout, stderr } = await attempt(args, options);
    if (ok) return stdout;
    throw new HarnessError(`git ${args.find((arg) => /^[a-z-]{3,}$/.test(arg))} failed in ${cwd}: ${stderr}`);
  }

  const list = async (args: string[], options?: GitOptions) => (await run(args, options)).split('\0').slice(0, -1);
  return { cwd, env, run, attempt, list };
}
