// The one step of action.yml. It runs before any library is installed, so it uses only Node's own.
import { execFileSync, spawn, spawnSync } from 'node:child_process';
import { randomUUID } from 'node:crypto';
import { once } from 'node:events';
import { appendFileSync, cpSync, existsSync, mkdirSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';

const ROOT = join(import.meta.dirname, '..');
const CLI = join(ROOT, 'dist/cli.js');
const WORD = /(?:"[^"]*"|'[^']*'|[^\s"'])+/g;
/** Whichever kind of forge it is, harness finds the token under one of these. */
const TOKEN_VARIABLES = ['GH_TOKEN', 'GH_ENTERPRISE_TOKEN', 'GITEA_TOKEN'];
const AUTHOR = { name: 'github-actions[bot]', email: '41898282+github-actions[bot]@users.noreply.github.com' };

const { INPUT_ARGS: args = '', INPUT_TEXT: text, INPUT_TOKEN: token, ...inherited } = process.env;

function argumentsOf() {
  const words = args.match(WORD) ?? [];
  if (words.length === 0 || args.replace(WORD, '').trim()) {
    console.log('::error::The input `args` needs a command, with every quote closed. Give free text in `text`.');
    process.exit(2);
  }
  return [...words.map((word) => word.replace(/"([^"]*)"|'([^']*)'/g, '$1$2')), ...(text ? ['--', text] : [])];
}

/** Git reads the token from the environment, so it is in no file that an agent could read. */
function environment() {
  const settings = [];
  if (spawnSync('git', ['config', 'user.email']).status !== 0)
    settings.push(['user.name', AUTHOR.name], ['user.email', AUTHOR.email]);
  if (token) {
    const key = `credential.${inherited.GITHUB_SERVER_URL}.helper`;
    // The empty value turns off any helper that would store it.
    settings.push([key, ''], [key, '!f() { echo username=x-access-token; echo "password=$GH_TOKEN"; }; f']);
  }
  const first = Number(inherited.GIT_CONFIG_COUNT ?? 0);
  return Object.fromEntries([
    ...Object.entries(inherited),
    ...(token ? TOKEN_VARIABLES.map((name) => [name, token]) : []),
    ['GIT_CONFIG_COUNT', String(first + settings.length)],
    ...settings.flatMap(([key, value], index) => [
      [`GIT_CONFIG_KEY_${first + index}`, key],
      [`GIT_CONFIG_VALUE_${first + index}`, value],
    ]),
  ]);
}

async function runHarness(words, env) {
  // Only `prove` makes what it prints safe for the runner, which would obey a line of an agent's or a stranger's.
  const pause = words[0] === 'prove' ? null : randomUUID();
  if (pause) console.log(`::stop-commands::${pause}`);
  // The runner reads its two streams apart, so both go through the one that holds the pause.
  const child = spawn(process.execPath, [CLI, ...words], { env, stdio: ['ignore', 'pipe', 'pipe'] });
  for (const signal of ['SIGINT', 'SIGTERM']) process.on(signal, () => child.kill(signal));
  const chunks = [];
  child.stdout.on('data', (chunk) => chunks.push(chunk));
  for (const stream of [child.stdout, child.stderr]) stream.pipe(process.stdout, { end: false });
  const [code] = await once(child, 'close');
  if (pause) console.log(`\n::${pause}::`);
  return { stdout: Buffer.concat(chunks).toString().trimEnd(), 'exit-code': code ?? 1 };
}

function setOutputs(outputs) {
  const end = randomUUID();
  for (const [name, value] of Object.entries(outputs))
    appendFileSync(inherited.GITHUB_OUTPUT, `${name}<<${end}\n${value}\n${end}\n`);
}

/** An upload step passes over a hidden folder, such as the project's own. */
function keepEvidence(env) {
  if (!existsSync('.agent-harness/journal.jsonl')) return;
  const folder = join(inherited.RUNNER_TEMP, 'harness');
  mkdirSync(folder, { recursive: true });
  const report = (...flags) => execFileSync(process.execPath, [CLI, 'report', ...flags], { env, maxBuffer: Infinity });
  writeFileSync(join(folder, 'receipts.md'), report());
  const json = report('--json');
  writeFileSync(join(folder, 'receipts.json'), json);
  if (JSON.parse(json).features.length > 0) report('--html', join(folder, 'report.html'));
  if (existsSync('.agent-harness/evidence'))
    cpSync('.agent-harness/evidence', join(folder, 'evidence'), { recursive: true });
}

const words = argumentsOf();
if (!existsSync(CLI))
  execFileSync('npm', ['run', '--silent', 'prepare'], { cwd: ROOT, env: inherited, stdio: 'inherit' });
const env = environment();
const outputs = await runHarness(words, env);
setOutputs(outputs);
process.exitCode = outputs['exit-code'];
keepEvidence(env);
