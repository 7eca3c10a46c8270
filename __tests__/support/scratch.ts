import { execFileSync } from 'node:child_process';
import { mkdirSync, mkdtempSync, readFileSync, realpathSync, rmSync, symlinkSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { dirname, join, resolve } from 'node:path';
import { execa } from 'execa';
import { onTestFinished } from 'vitest';
import which from 'which';

export const CLI = resolve(import.meta.dirname, '../..', process.env.HARNESS_DIST ?? 'dist', 'cli.js');

const IS_MACOS = process.platform === 'darwin';
/** Where the CLI keeps these, as seen from a scratch project. */
export const USER_CONFIG = `../home/${IS_MACOS ? 'Library/Preferences' : '.config'}/harness/config.yaml`;
export const USER_STATE = `../home/${IS_MACOS ? 'Library/Application Support' : '.local/state'}/harness`;

// Node 22 and later then compile npm and the sandbox's launcher once, and not at each of their thousands of starts.
const NODE_COMPILE_CACHE = resolve(import.meta.dirname, '../../node_modules/.cache/compiled');

// The only programs on a scratch PATH, so that no agent of the machine's can be found.
const TOOLS = 'git npm sh bash env cat sleep grep ps kill rm mkdir dirname basename sed tr xargs touch ls uname'.split(
  ' ',
);

export function locate(program) {
  return which.sync(program, { nothrow: true }) ?? '';
}

const TOOL_PATHS = TOOLS.map((tool) => [tool, locate(tool)]).filter(([, path]) => path);

/** A project folder with its own HOME and PATH, removed when the test ends. */
export function scratch(files = {}, { folder = 'project', parent = tmpdir() } = {}) {
  const base = realpathSync(mkdtempSync(join(parent, 'harness-test-')));
  onTestFinished(() => rmSync(base, { recursive: true, force: true, maxRetries: 10 }));
  const [root, home, bin] = [join(base, folder), join(base, 'home'), join(base, 'bin')];
  for (const directory of [root, home, bin]) mkdirSync(directory, { recursive: true });
  for (const [tool, path] of [['node', process.execPath], ...TOOL_PATHS]) symlinkSync(path, join(bin, tool));
  writeFileSync(
    join(home, '.gitconfig'),
    '[user]\nname = Test\nemail = test@example.com\n[init]\ndefaultBranch = main\n',
  );
  const env = {
    HOME: home,
    PATH: bin,
    LANG: 'C.UTF-8',
    GIT_CONFIG_NOSYSTEM: '1',
    npm_config_update_notifier: 'false',
    NODE_COMPILE_CACHE,
  };

  const place = {
    base,
    root,
    home,
    bin,
    env,
    path: (file) => resolve(root, file),
    read: (file) => readFileSync(resolve(root, file), 'utf8'),
    write(more) {
      for (const [file, content] of Object.entries(more)) {
        const isData = typeof content !== 'string' && !(content instanceof Uint8Array);
        mkdirSync(dirname(place.path(file)), { recursive: true });
        writeFileSync(place.path(file), isData ? `${JSON.stringify(content, null, 2)}\n` : content);
      }
    },
    git: (...args) => execFileSync('git', args, { cwd: root, env, encoding: 'utf8', stdio: 'pipe' }).trimEnd(),
    commit(message = 'Start') {
      place.git('add', '-A');
      place.git('commit', '--allow-empty', '-qm', message);
    },
    harness: (...args) =>
      execa(process.execPath, [CLI, ...args], { cwd: root, env, extendEnv: false, reject: false, stdin: 'ignore' }),
  };
  place.write(files);
  return place;
}

export function repository(files = {}, options = {}) {
  const place = scratch(files, options);
  place.git('init', '-q');
  place.commit();
  return place;
}
