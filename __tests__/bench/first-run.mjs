// node __tests__/bench/first-run.mjs FOLDER [NAME…]. Takes a new user's path through each repository in FOLDER:
// see docs/trial.md. It runs their set-up and tests with your rights, so read them first.
import { execFileSync, spawnSync } from 'node:child_process';
import { existsSync, mkdirSync, mkdtempSync, readFileSync, realpathSync, rmSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join, resolve } from 'node:path';
import { CLI } from './support.mjs';

const TASKS = '- [ ] T1 Add a note\n- [ ] T2 Break a function\n';
/** What toolchains need to find themselves and their registries. Nothing else of the environment is passed on. */
const FOR_TOOLS = /^(PATH|GO[A-Z]+|RUSTUP_HOME|CARGO_NET_OFFLINE|PIP_NO_\w+|PYTHONPATH|NODE_EXTRA_CA_CERTS)$/;

const [folder, ...chosen] = process.argv.slice(2);
if (!folder || !existsSync(join(folder, 'breaks.json'))) {
  console.error('Give a folder of clones, with a breaks.json of { NAME: { file, find, replace } }.');
  process.exit(2);
}
const breaks = JSON.parse(readFileSync(join(folder, 'breaks.json'), 'utf8'));

// One HOME for all, so that they share the toolchains' caches.
const home = realpathSync(mkdtempSync(join(tmpdir(), 'harness-first-run-')));
const env = {
  ...Object.fromEntries(Object.entries(process.env).filter(([name]) => FOR_TOOLS.test(name))),
  HOME: home,
  XDG_CONFIG_HOME: join(home, '.config'),
  LANG: 'C.UTF-8',
  GIT_CONFIG_NOSYSTEM: '1',
};
mkdirSync(join(home, '.config/harness'), { recursive: true });
writeFileSync(join(home, '.gitconfig'), '[user]\nname = Bench\nemail = bench@example.com\n');

function firstRun(name, root) {
  const git = (...args) => execFileSync('git', args, { cwd: root, env, stdio: 'pipe' });
  const harness = (...args) => {
    const { stdout, stderr } = spawnSync(process.execPath, [CLI, ...args], { cwd: root, env, encoding: 'utf8' });
    return stdout + stderr;
  };
  const command = [process.execPath, join(import.meta.dirname, 'first-run-agent.mjs'), JSON.stringify(breaks[name])];
  const agent = { providers: { bench: { agent: 'command', command } }, default: { provider: 'bench' } };
  writeFileSync(join(home, '.config/harness/config.yaml'), JSON.stringify(agent));

  mkdirSync(root);
  git('clone', '-q', resolve(folder, name), '.');
  if (!readFileSync(join(root, breaks[name].file), 'utf8').includes(breaks[name].find))
    throw new Error(`The text to break is not in ${name}/${breaks[name].file}`);
  writeFileSync(join(root, 'tasks.md'), TASKS);
  const started = harness('init', '--no-agent');
  git('add', '-A');
  git('commit', '-qm', 'chore: add harness');
  const log = started + harness('doctor', '--quick', '--no-call') + harness('code', '--max-rounds', '1');
  writeFileSync(join(folder, `${name}.log`), log + harness('logs'));
  const journal = join(root, '.agent-harness/journal.jsonl');
  return existsSync(journal) ? readFileSync(journal, 'utf8').trim().split('\n').map(JSON.parse) : [];
}

function judge(events) {
  const of = (type, id = '') => events.filter((event) => event.type === type && (event.key ?? '').endsWith(id));
  const redGates = (id) => of('work_checked', id).flatMap(({ gates }) => gates.filter(({ passed }) => !passed));
  const names = (gates) => gates.map(({ name }) => name).join(', ');
  const [stop] = of('checkpoint_opened');
  if (stop && of('turn_replied').length === 0) return ['told', stop.checkpoint.title];
  if (of('feature_landed', 'T2').length > 0) return ['missed', 'the break landed'];
  if (of('feature_landed', 'T1').length === 0)
    return ['missed', `the good change did not land: ${names(redGates('T1'))}`];
  if (redGates('T2').length === 0) return ['missed', 'the break did not reach the gates'];
  const leftOut = names(of('optional_gates_tried').flatMap((event) => event.leftOut));
  return ['works', `the break failed ${names(redGates('T2'))}${leftOut && `; left out: ${leftOut}`}`];
}

const counts = { works: 0, told: 0, missed: 0 };
try {
  for (const name of chosen.length > 0 ? chosen : Object.keys(breaks)) {
    const [outcome, detail] = judge(firstRun(name, join(home, name)));
    counts[outcome] += 1;
    console.log(`${outcome.padEnd(8)}${name.padEnd(20)}${detail}`);
  }
} finally {
  rmSync(home, { recursive: true, force: true });
}
console.log(`${counts.works} work, ${counts.told} were told why before any turn, and ${counts.missed} were missed.`);
process.exitCode = counts.missed > 0 ? 1 : 0;
