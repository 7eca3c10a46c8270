import { execFileSync, spawnSync } from 'node:child_process';
import { existsSync, mkdirSync, rmSync, symlinkSync } from 'node:fs';
import { homedir } from 'node:os';
import { join } from 'node:path';
import { locate, scratch } from '../support/scratch.ts';
import { requires, requiresThat } from '../support/tools.ts';

const RUNNERS = join(import.meta.dirname, 'runners');
// Go compiles its standard library on first use.
const GOCACHE = join(import.meta.dirname, '../../node_modules/.cache/go');

const printed = (program, ...args) => execFileSync(program, args, { encoding: 'utf8' }).trim();

function link(place, name, path = requires(name)) {
  if (path) symlinkSync(path, join(place.bin, name));
}

function linkPython(place, module) {
  // A version manager's shim would not work with a scratch HOME.
  const python = [requires('python3'), '/usr/bin/python3'].find(
    (one) => spawnSync(one, ['-c', `import ${module}`]).status === 0,
  );
  requiresThat(python, `Python's ${module} is not installed`);
  link(place, 'python3', printed(python, '-c', 'import sys; print(sys.executable)'));
  place.env.PYTEST_DISABLE_PLUGIN_AUTOLOAD = '1';
}

/** Each makes its programs available in a scratch project. */
export const TOOLS = {
  node() {},
  npmRunners(place) {
    const isInstalled = existsSync(join(RUNNERS, 'node_modules/.package-lock.json'));
    requiresThat(isInstalled, 'The test runners are not installed: `npm run test:proof` does that');
    symlinkSync(join(RUNNERS, 'node_modules'), place.path('node_modules'));
  },
  turbo(place) {
    const program = join(RUNNERS, 'node_modules/.bin/turbo');
    requiresThat(existsSync(program), 'Turborepo is not installed: `npm run test:proof` does that');
    link(place, 'turbo', program);
    Object.assign(place.env, { TURBO_TELEMETRY_DISABLED: '1', TURBO_NO_UPDATE_NOTIFIER: '1' });
  },
  python: (place) => linkPython(place, 'pytest'),
  xdist: (place) => linkPython(place, 'xdist'),
  go(place) {
    link(place, 'go');
    mkdirSync(GOCACHE, { recursive: true });
    Object.assign(place.env, { GOCACHE, CGO_ENABLED: '0', GOTOOLCHAIN: 'local', GOPROXY: 'off' });
  },
  cmake(place) {
    for (const name of ['cmake', 'ctest', 'make', 'cc']) link(place, name);
    for (const name of ['as', 'ld']) link(place, name, locate(name));
  },
  cargo(place) {
    for (const name of ['cargo', 'rustc', 'rustdoc', 'cc']) link(place, name);
    link(place, 'ld', locate('ld'));
    Object.assign(place.env, {
      RUSTUP_HOME: process.env.RUSTUP_HOME ?? join(homedir(), '.rustup'),
      CARGO_NET_OFFLINE: 'true',
    });
  },
};

/** A repository with `files` committed. Its `prove` applies edits, in which null deletes, and runs `harness prove`. */
export function projectWith(tool, files) {
  const place = scratch({
    '.gitignore': 'node_modules\ntarget\ndist\nlocal\n.venv\n__pycache__\nCargo.lock\n',
    ...files,
  });
  place.env.TMPDIR = join(place.base, 'tmp');
  mkdirSync(place.env.TMPDIR);
  TOOLS[tool](place);
  place.git('init', '-q');
  place.commit();
  const edit = (edits) => {
    for (const [file, content] of Object.entries(edits)) {
      if (content === null) rmSync(place.path(file));
      else place.write({ [file]: content });
    }
  };
  async function prove(edits = {}, ...flags) {
    edit(edits);
    const { exitCode, stdout, stderr } = await place.harness('prove', '--json', ...flags);
    if (stdout === '') throw new Error(stderr);
    return { exitCode, progress: stderr, ...JSON.parse(stdout) };
  }
  const run = (program, ...args) =>
    execFileSync(program, args, { cwd: place.root, env: place.env, encoding: 'utf8' }).trim();
  return { ...place, edit, prove, run };
}

export const gates = (...runs) => ({
  'harness.yaml': { setup: '', gates: runs.map((run) => (run.name ? run : { name: 'test', run })) },
});
