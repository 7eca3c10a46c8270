import { execFileSync } from 'node:child_process';
import { mkdirSync, mkdtempSync, readFileSync, realpathSync, rmSync, symlinkSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { dirname, join, resolve } from 'node:path';
import which from 'which';

export const CLI = resolve(import.meta.dirname, '../..', process.env.HARNESS_DIST ?? 'dist', 'cli.js');

export const median = (values) => values.toSorted((one, other) => one - other)[Math.floor(values.length / 2)];
export const milliseconds = (value) => `${value.toFixed(0)} ms`;

export function timed(work) {
  const started = performance.now();
  work();
  return performance.now() - started;
}

function filesOf({ features, files, turnSeconds }) {
  const featureAt = (_, index) => ({ id: `f${index + 1}`, title: `Feature ${index + 1}`, status: 'pending' });
  const sourceAt = (_, index) => [`src/${index % 100}/${index}.js`, `export const value = ${index};\n`];
  const command = ['sh', join(import.meta.dirname, 'agent.sh'), String(turnSeconds)];
  return [
    [
      'features.json',
      JSON.stringify({ sprints: [{ id: 's1', features: Array.from({ length: features }, featureAt) }] }, null, 2),
    ],
    [
      'harness.yaml',
      JSON.stringify({
        providers: { bench: { agent: 'command', command } },
        default: { provider: 'bench' },
        gates: [{ name: 'test', run: 'true' }],
      }),
    ],
    ...Array.from({ length: files }, sourceAt),
  ];
}

/** Gives `work` a committed project of independent features, played by agent.sh, with a HOME and a PATH of its own. */
export async function inProject({ features, files = 10, turnSeconds = 0 }, work) {
  const base = realpathSync(mkdtempSync(join(tmpdir(), 'harness-bench-')));
  const [root, bin] = [join(base, 'project'), join(base, 'bin')];
  const env = { HOME: base, PATH: bin, LANG: 'C.UTF-8', GIT_CONFIG_NOSYSTEM: '1' };
  const options = { cwd: root, env, encoding: 'utf8', stdio: 'pipe', maxBuffer: Infinity };
  const run = (program, ...args) => execFileSync(program, args, options);
  try {
    mkdirSync(bin);
    for (const tool of ['git', 'sh', 'sleep', 'cat']) symlinkSync(which.sync(tool), join(bin, tool));
    writeFileSync(join(base, '.gitconfig'), '[user]\nname = Bench\nemail = bench@example.com\n');
    for (const [file, text] of filesOf({ features, files, turnSeconds })) {
      mkdirSync(dirname(join(root, file)), { recursive: true });
      writeFileSync(join(root, file), text);
    }
    run('git', 'init', '-q');
    run('git', 'add', '-A');
    // A large commit starts a gc, which must not run on beside the measurement.
    run('git', '-c', 'gc.autoDetach=false', 'commit', '-qm', 'Start');

    const harness = (...args) => run(process.execPath, CLI, ...args);
    /** Works through the board, and fails unless every feature lands. */
    const landAll = (...flags) => {
      harness('code', ...flags);
      const entries = readFileSync(join(root, '.agent-harness/journal.jsonl'), 'utf8')
        .trim()
        .split('\n')
        .map(JSON.parse);
      const landed = entries.filter(({ type }) => type === 'feature_landed').length;
      if (landed !== features) throw new Error(`${landed} of ${features} features landed`);
    };
    return await work({ root, env, run, harness, landAll });
  } finally {
    rmSync(base, { recursive: true, force: true });
  }
}
