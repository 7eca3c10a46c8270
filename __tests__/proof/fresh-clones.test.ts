import { join } from 'node:path';
import { execa } from 'execa';
import fc from 'fast-check';
import { expect, test } from 'vitest';
import { lockPackages } from '../support/npm-app.ts';
import { project } from '../support/project.ts';
import { TOOLS } from './support.ts';

const RUN_ALL = 'for file in src/*.js; do node $file || exit 1; done';
const BUNDLE = 'mkdir -p made; cat src/*.js > made/all.js';
const SNAPSHOTS = `for file in $(ls src); do
  test -e snaps/$file || { mkdir -p snaps; touch snaps/$file; exit 1; }; done; ${RUN_ALL}`;
const SCRIPT = { file: 'src/app.js', good: '// good', bad: 'throw 1;' };

/** Writing `bad` to `file` makes the gate red. `slip` is a mistake that only this kind of project allows. */
const KINDS = {
  'generated code': { ...SCRIPT, setup: BUNDLE, gate: 'node made/all.js', slip: 'echo "throw 1" > src/slip.js' },
  'a build in prepare': {
    ...SCRIPT,
    files: { 'package.json': { scripts: { prepare: BUNDLE } } },
    setup: 'npm install --no-package-lock --offline',
    gate: 'node made/all.js',
    slip: 'echo "throw 1" > src/slip.js',
  },
  "a lock file, and a dependency's install script": {
    ...SCRIPT,
    packages: {
      bundler: { 'package.json': { scripts: { postinstall: 'cat "$INIT_CWD"/src/*.js >> all.js' } } },
      runner: { 'index.js': "require('bundler/all.js')" },
    },
    setup: 'npm ci',
    gate: 'node node_modules/runner',
    slip: 'echo "throw 1" > src/slip.js; echo > node_modules/runner/index.js',
  },
  snapshots: { ...SCRIPT, files: { 'snaps/app.js': '' }, gate: SNAPSHOTS, slip: 'touch src/slip.js' },
  'ignored files': {
    ...SCRIPT,
    gate: RUN_ALL,
    slip: `mkdir -p src/made; touch src/made/part.js; echo "require('./made/part.js')" > src/slip.js`,
  },
  Turborepo: {
    ...SCRIPT,
    tool: 'turbo',
    files: {
      'package.json': { name: 'shop', packageManager: 'npm@10.0.0', scripts: { test: RUN_ALL } },
      'turbo.json': { tasks: { test: { inputs: ['package.json'] } } },
    },
    gate: 'turbo run test',
  },
  Go: {
    ...{ tool: 'go', file: 'cli.sh', good: 'true', bad: 'false', gate: 'go test -vet=off ./...' },
    files: {
      'go.mod': 'module shop\n\ngo 1.19\n',
      'cli_test.go': `package shop\nimport ("os/exec"; "testing")
        func TestCli(t *testing.T) { if exec.Command("/bin/sh", "cli.sh").Run() != nil { t.Fail() } }\n`,
    },
  },
  Cargo: {
    ...{ tool: 'cargo', file: 'src/works.rs', good: 'true', bad: 'false', gate: 'cargo test --lib' },
    files: {
      'Cargo.toml': '[package]\nname = "shop"\nversion = "0.1.0"\n',
      'src/lib.rs': '#[test]\nfn works() { assert!(include!("works.rs")); }\n',
    },
  },
};

const NAMES = Object.keys(KINDS);
const FIRST_SEED = Number(process.env.HARNESS_SEED ?? 1);
const SEEDS = Array.from({ length: Number(process.env.HARNESS_SEEDS ?? NAMES.length) }, (_, at) => FIRST_SEED + at);

const script = {
  lucy({ feature, round }, { folder, read, sh, write }) {
    write(`${feature}.txt`, 'done\n');
    const acts = JSON.parse(read(`${folder}/acts.json`));
    sh(`(${round === 1 ? acts[feature] : acts.repair}) >/dev/null 2>&1 || true`);
  },
};

function actsIn({ file, good, bad, slip, setup = ':', gate }) {
  const [mend, spoil] = [good, bad].map((text) => `echo '${text}' > ${file}`);
  const tryOut = `(${setup}; ${gate})`;
  const mistakes = [
    spoil,
    `${tryOut}; ${spoil}`,
    `${spoil}; touch -t 200101010000 ${file}`,
    ...(slip ? [slip, slip, `${slip}; ${tryOut}`] : []),
  ];
  return { mistakes, harmless: [':', `${spoil}; ${tryOut}; ${mend}`], repair: `rm -rf src/slip.js; ${mend}` };
}

async function expectGreenInClone(place, { setup = ':', gate }, commit) {
  const cwd = join(place.base, `clone-${commit}`);
  place.git('clone', '-q', '--no-checkout', '.', cwd);
  place.git('-C', cwd, 'checkout', '-q', commit);
  // A new machine would have no results to replay.
  const env = { ...place.env, GOFLAGS: '-count=1', TURBO_FORCE: 'true' };
  for (const command of [setup, gate]) await execa('/bin/sh', ['-c', command], { cwd, env, extendEnv: false });
}

test.each(SEEDS.map((seed) => [seed, NAMES[seed % NAMES.length]]))('seed %i, with %s', async (seed, name) => {
  const kind = KINDS[name];
  const { mistakes, harmless, repair } = actsIn(kind);
  const choices = fc.record({
    a: fc.constantFrom(...mistakes, ...harmless),
    b: fc.constantFrom(...mistakes),
    parallel: fc.constantFrom(1, 2),
  });
  const [{ parallel, ...acts }] = fc.sample(choices, { seed, numRuns: 1, unbiased: true });
  const place = project({
    script,
    features: ['a', 'b'],
    files: {
      ...kind.files,
      [kind.file]: `${kind.good}\n`,
      '.gitignore': 'made\ntarget\n.turbo\nnode_modules\nCargo.lock\n',
      '../acts.json': { ...acts, repair },
    },
    config: { setup: kind.setup ?? '', gates: [{ name: 'test', run: kind.gate }], parallel, proof: { mode: 'off' } },
  });
  TOOLS[kind.tool ?? 'node'](place);
  if (kind.packages) lockPackages(place, kind.packages);

  await place.expectExit(0, 'code');
  expect(place.landed().sort()).toEqual(['a', 'b']);
  for (const id of ['a', 'b']) {
    const { verdict, commit } = await place.receipt(id);
    expect(verdict).toBe('verified');
    await expectGreenInClone(place, kind, commit);
  }
});
