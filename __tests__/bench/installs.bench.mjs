// Runs the same features on any npm app with this build and another. docs/performance.md lists the variables.
import { execFileSync } from 'node:child_process';
import { mkdirSync, mkdtempSync, readFileSync, realpathSync, rmSync, symlinkSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join, resolve } from 'node:path';
import which from 'which';
import { CLI } from './support.mjs';

const { HARNESS_APP, HARNESS_OTHER, HARNESS_GATE = 'CI=true npm test', HARNESS_TURN_SECONDS = '15' } = process.env;
const FEATURES = 3;
/** What npm's scripts and node-gyp may call. No agent of the machine's is on this PATH. */
const TOOLS = `git npx sh bash env cat cp mv rm ln ls mkdir touch chmod sed grep awk tr sort head tail find xargs printf
  dirname basename uname which ps sleep tar gzip python3 make cc c++ gcc g++ ar as ld`.split(/\s+/);

const linesOf = (file) => readFileSync(file, 'utf8').split('\n').filter(Boolean);
const seconds = (time) => `${(time / 1000).toFixed(1)} s`;

/** The user's way to the registry, and one cache, so that no install has to download. */
function npmSettings(base) {
  const asked = ['registry', 'cafile', 'nodedir'].flatMap((key) => {
    const value = execFileSync('npm', ['config', 'get', key], { encoding: 'utf8' }).trim();
    return ['null', 'undefined'].includes(value) ? [] : `${key}=${value}`;
  });
  const quick = ['prefer-offline=true', 'audit=false', 'fund=false', 'update-notifier=false'];
  return [...asked, ...quick, `cache=${join(base, 'npm-cache')}`].join('\n');
}

/** A clone of the app, with a HOME and a PATH of its own. The `npm` there notes each call. */
function cloneApp(base, name) {
  const home = join(base, name);
  const [root, bin, calls] = ['app', 'bin', 'npm.log'].map((entry) => join(home, entry));
  mkdirSync(bin, { recursive: true });
  for (const tool of TOOLS) {
    const path = which.sync(tool, { nothrow: true });
    if (path) symlinkSync(path, join(bin, tool));
  }
  symlinkSync(process.execPath, join(bin, 'node'));
  const wrapper = `#!/bin/sh\necho "$*" >> '${calls}'\nexec '${which.sync('npm')}' "$@"\n`;
  writeFileSync(join(bin, 'npm'), wrapper, { mode: 0o755 });
  writeFileSync(join(home, '.npmrc'), npmSettings(base));
  writeFileSync(join(home, '.gitconfig'), '[user]\nname = Bench\nemail = bench@example.com\n[safe]\ndirectory = *\n');

  const env = { HOME: home, PATH: bin, LANG: 'C.UTF-8', GIT_CONFIG_NOSYSTEM: '1' };
  execFileSync('git', ['clone', '-q', resolve(HARNESS_APP), root], { env });
  const run = (program, ...args) => execFileSync(program, args, { cwd: root, env, encoding: 'utf8', stdio: 'pipe' });
  run('git', 'checkout', '-q', '-B', 'bench');
  return { root, calls, turns: join(home, 'turns.log'), run };
}

/** Commits a new sprint, and takes it through coding and the test phase. */
function runSprint({ root, calls, turns, run }, cli, number) {
  const board = join(root, 'features.json');
  const earlier = number > 1 ? JSON.parse(readFileSync(board, 'utf8')).sprints : [];
  const ids = Array.from({ length: FEATURES }, (_, index) => `s${number}-f${index + 1}`);
  const features = ids.map((id) => ({ id, title: `Write note ${id}`, status: 'pending' }));
  writeFileSync(board, JSON.stringify({ sprints: [...earlier, { id: `s${number}`, features }] }, null, 2));
  const command = [process.execPath, join(import.meta.dirname, 'installs-agent.mjs'), turns, HARNESS_TURN_SECONDS];
  const agent = { providers: { bench: { agent: 'command', command } }, default: { provider: 'bench' } };
  const checks = { setup: 'npm ci', gates: [{ name: 'test', run: HARNESS_GATE }] };
  writeFileSync(join(root, 'harness.yaml'), JSON.stringify({ ...agent, ...checks }));
  run('git', 'add', '-f', 'features.json', 'harness.yaml');
  run('git', 'commit', '-qm', `Plan sprint ${number}`);
  for (const log of [calls, turns]) writeFileSync(log, '');

  const started = Date.now();
  run(process.execPath, cli, 'run', '--phases', 'code,test', '--parallel', '2', '--no-checkpoint');
  const total = Date.now() - started;
  const spans = linesOf(turns).map((line) => JSON.parse(line));
  if (spans.length !== 2 * FEATURES + 1) throw new Error(`Expected ${2 * FEATURES + 1} turns, and got ${spans.length}`);
  const installs = linesOf(calls).filter((call) => /^(ci|i|install)\b/.test(call)).length;
  const idle = total - lengthOfUnion(spans);
  console.error(`  ${cli}, run ${number}: ${installs} installs, no agent for ${seconds(idle)} of ${seconds(total)}`);
  return { installs, idle };
}

function lengthOfUnion(spans) {
  let [length, reached] = [0, 0];
  for (const [start, end] of spans.toSorted(([one], [other]) => one - other)) {
    length += Math.max(0, end - Math.max(start, reached));
    reached = Math.max(reached, end);
  }
  return length;
}

export default function measure() {
  if (!HARNESS_APP || !HARNESS_OTHER) {
    console.error("Skipped: it needs HARNESS_APP, an npm app's repository, and HARNESS_OTHER, a built harness.");
    return [];
  }
  const base = realpathSync(mkdtempSync(join(tmpdir(), 'harness-bench-')));
  try {
    console.error("  Filling npm's cache, and trying the gate");
    cloneApp(base, 'warm').run('sh', '-c', `npm ci && ${HARNESS_GATE}`);
    const their = runSprint(cloneApp(base, 'other'), resolve(HARNESS_OTHER, 'dist/cli.js'), 1);
    const app = cloneApp(base, 'ours');
    const ours = [1, 2].map((number) => runSprint(app, CLI, number));
    return [
      ['a first run', 2],
      ['a second run', 0],
    ].flatMap(([run, most], index) => {
      const our = ours[index];
      return [
        {
          figure: `Full installs in ${run} / the other build's first`,
          ratio: our.installs / their.installs,
          target: Number((most / their.installs).toFixed(2)),
          met: our.installs <= most,
          detail: `${our.installs} / ${their.installs}`,
        },
        {
          figure: `Time with no agent at work in ${run} / the other build's first`,
          ratio: our.idle / their.idle,
          target: 0.5,
          detail: `${seconds(our.idle)} / ${seconds(their.idle)}`,
        },
      ];
    });
  } finally {
    rmSync(base, { recursive: true, force: true });
  }
}
