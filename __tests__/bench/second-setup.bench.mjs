import { execFileSync } from 'node:child_process';
import { mkdirSync, readdirSync, readFileSync, symlinkSync, writeFileSync } from 'node:fs';
import { dirname, join, resolve } from 'node:path';
import { inProject, median, milliseconds, timed } from './support.mjs';

const TOP = resolve(import.meta.dirname, '../..');
const PACKAGES = 12;
const RUNS = 3;
const INSTALL = ['install', '--frozen-lockfile', '--offline', '--ignore-scripts'];

/** A workspace whose packages each need the one before, and share out harness's own dependencies. */
function writeMonorepo(root) {
  const { dependencies, devDependencies } = JSON.parse(readFileSync(join(TOP, 'package.json'), 'utf8'));
  const wanted = Object.entries({ ...dependencies, ...devDependencies });
  const write = (file, text) => {
    mkdirSync(dirname(join(root, file)), { recursive: true });
    writeFileSync(join(root, file), text);
  };
  for (let index = 0; index < PACKAGES; index++) {
    const share = wanted.filter((_, position) => position % PACKAGES === index);
    if (index > 0) share.push([`part-${index - 1}`, 'workspace:*']);
    const manifest = { name: `part-${index}`, dependencies: Object.fromEntries(share) };
    write(`packages/${index}/package.json`, JSON.stringify(manifest));
  }
  write('package.json', '{ "private": true }');
  write('pnpm-workspace.yaml', 'packages: [packages/*]\n');
  write('.gitignore', 'node_modules\n');
}

/** The time of each set-up so far, in order. */
function setUpTimes(root) {
  const folder = join(root, '.agent-harness/transcripts');
  return readdirSync(folder)
    .sort()
    .flatMap((name) => readFileSync(join(folder, name), 'utf8').trim().split('\n').map(JSON.parse))
    .filter(({ type, name }) => type === 'gate_result' && name === 'setup')
    .map(({ seconds }) => seconds * 1000);
}

export default function measure() {
  return inProject({ features: RUNS }, ({ root, env, run, harness }) => {
    symlinkSync(process.execPath, join(env.PATH, 'node'));
    symlinkSync(join(TOP, 'node_modules/pnpm/bin/pnpm.cjs'), join(env.PATH, 'pnpm'));
    writeMonorepo(root);
    // This fills the store, as the user's own checkout has.
    const registry = execFileSync('npm', ['config', 'get', 'registry'], { encoding: 'utf8' }).trim();
    run('pnpm', 'config', 'set', 'registry', registry);
    run('pnpm', 'install', '--ignore-scripts');
    harness('config', 'set', 'setup', `pnpm ${INSTALL.join(' ')}`);
    run('git', 'add', '-A');
    run('git', 'commit', '-qm', 'Make a monorepo');

    const byHand = Array.from({ length: RUNS }, (_, index) => {
      // Each run makes its lanes anew.
      harness('code', '--once');
      run('git', 'clone', '-q', '.', `../clone-${index}`);
      return timed(() => run('pnpm', '--dir', `../clone-${index}`, ...INSTALL));
    });
    const times = setUpTimes(root);
    if (times.length !== 2 * RUNS)
      throw new Error(`Expected two set-ups in each of ${RUNS} runs, and got ${times.length}`);
    // The gates run before any work, so the gate lane is set up first.
    const gateLane = median(times.filter((_, index) => index % 2 === 0));
    const installed = readdirSync(join(root, 'node_modules/.pnpm')).length;
    const detail = `${milliseconds(gateLane)} / ${milliseconds(median(byHand))}, for ${installed} packages`;
    const figure = "A gate lane's set-up in a pnpm monorepo / an install in a new clone";
    return [{ figure, ratio: gateLane / median(byHand), target: 1.3, detail }];
  });
}
