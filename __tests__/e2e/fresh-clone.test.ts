// Each Lucy here leaves work that would be red in a fresh clone, or that lacks an edit of hers.
import { symlinkSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { project } from '../support/project.ts';
import { repository } from '../support/scratch.ts';
import { requires } from '../support/tools.ts';

const gate = (run) => [{ name: 'test', run }];
const ONE_ROUND = { rounds: { code: 1 }, proof: { mode: 'off' } };

async function expectRed(place, output) {
  await place.expectExit(3, 'code');
  expect(place.landed()).toEqual([]);
  const { gates } = place.journal().findLast(({ type }) => type === 'work_checked');
  expect(gates).toMatchObject([{ passed: false, output: expect.stringContaining(output) }]);
}

test.each([
  ['an ignored folder', { '.gitignore': 'made\n' }],
  ['a committed file', { 'made/sizes': 'good\n' }],
])("what set-up makes from the source, in %s, is made from the candidate's", async (_where, files) => {
  const place = project({
    files: {
      ...files,
      'sizes.js': 'good\n',
      'make.sh': 'mkdir -p made; cat sizes.js > made/sizes',
      'package.json': { scripts: { prepare: 'sh make.sh' } },
    },
    config: {
      ...ONE_ROUND,
      setup: 'npm install --no-package-lock --offline',
      gates: gate('cat made/sizes; grep -q good made/sizes'),
    },
    script: { lucy: (_turn, { write }) => write('sizes.js', 'wrong\n') },
  });
  await expectRed(place, 'wrong');
});

test('the output of a source file that is gone does not outlive it', async () => {
  const place = project({
    files: { '.gitignore': 'made\n', 'src/a.js': '', 'src/b.js': '' },
    config: {
      ...ONE_ROUND,
      setup: 'mkdir -p made; for f in $(ls src); do touch made/$f; done',
      gates: gate('ls made/b.js'),
    },
    script: { lucy: (_turn, { sh }) => void sh('rm src/b.js') },
  });
  await expectRed(place, 'made/b.js');
});

test('a plain install is not repeated for work that leaves the manifests alone', async () => {
  const place = project({
    features: ['a', 'b'],
    files: { 'app.js': '', 'package.json': {} },
    config: { setup: 'npm install --no-package-lock --offline' },
  });
  await place.expectExit(0, 'code');
  const logs = place.filesWith('"name":"setup"').filter((file) => file.includes('transcripts'));
  expect(logs).toHaveLength(2);
});

test.each(['', 'snaps\n'])(
  'a second try does not see the snapshot that the first wrote (ignoring %j)',
  async (ignored) => {
    const check = 'test ! -e a.txt || test -e snaps/a || { touch snaps/a; echo wrote a snapshot; false; }';
    const place = project({
      files: { '.gitignore': ignored, 'app.js': '' },
      config: {
        ...ONE_ROUND,
        gates: [{ name: 'build', run: 'mkdir snaps; touch snaps/built' }, ...gate(`ls snaps/built && { ${check}; }`)],
      },
    });
    await place.expectExit(3, 'code');
    expect(place.journal().findLast(({ type }) => type === 'work_checked').gates).toMatchObject([
      { passed: true },
      { passed: false, output: expect.stringContaining('wrote a snapshot') },
    ]);
  },
);

test("Go's tests run again, though only the program that they start has changed", async () => {
  const place = project({
    files: {
      'go.mod': 'module shop\n\ngo 1.19\n',
      'cli.sh': 'true\n',
      'cli_test.go':
        'package shop\nimport ("os/exec"; "testing")\nfunc TestCli(t *testing.T) { if exec.Command("/bin/sh", "cli.sh").Run() != nil { t.Fatal("the CLI failed") } }\n',
    },
    config: { ...ONE_ROUND, gates: gate('go test -vet=off ./...') },
    script: { lucy: (_turn, { write }) => write('cli.sh', 'false\n') },
  });
  symlinkSync(requires('go'), join(place.bin, 'go'));
  Object.assign(place.env, { GOCACHE: join(import.meta.dirname, '../../node_modules/.cache/go'), CGO_ENABLED: '0' });
  await expectRed(place, 'the CLI failed');
});

test('an ignored source file that her code imports goes back to Lucy, and what a gate builds does not', async () => {
  const place = project({
    files: { '.gitignore': 'build/\ndist/\ntmp/\n', 'app.js': '' },
    config: { proof: { mode: 'off' }, gates: gate('mkdir dist && touch dist/bundle.js') },
    script: {
      lucy({ round }, { write }) {
        const folder = round === 1 ? 'src/build' : 'src/steps';
        for (const file of [`${folder}/plan.js`, 'dist/bundle.js', 'tmp/try.js']) write(file, '');
        write('app.js', `import './${folder}/${round === 1 ? 'plan' : 'steps'}.js';\nimport './dist/bundle.js';\n`);
        if (round > 1) write(`${folder}/steps.js`, '');
      },
    },
  });
  await place.expectExit(0, 'code');
  const [, { prompt }] = place.turns('lucy');
  expect(prompt.match(/The change to \S+ cannot be committed/g)).toEqual([
    'The change to src/build/plan.js cannot be committed',
  ]);
  expect((await place.status()).attention.filter(({ kind }) => kind === 'left_out')).toMatchObject([
    { text: expect.stringContaining('src/build/plan.js') },
  ]);
});

test('edits to a submodule and to an uncommitted guide go back to Lucy, and all that is left out is named', async () => {
  const library = repository({ 'lib.js': 'one\n' });
  const place = project({
    files: { 'AGENTS.md': 'Be brief.\n', '.gitignore': '.env\n', '.env': 'A=1\n' },
    config: { copy: ['.env'] },
    script: {
      lucy({ round }, { write }) {
        if (round === 1)
          for (const file of ['AGENTS.md', 'lib/lib.js', '.env', 'harness.yaml']) write(file, '# hers\n');
      },
    },
  });
  place.git('-c', 'protocol.file.allow=always', 'submodule', '-q', 'add', library.root, 'lib');
  place.commit();
  place.write({ 'AGENTS.md': 'Be brief.\nBe kind.\n' });
  await place.expectExit(0, 'code');
  const named = (text) => [...text.matchAll(/The change to (\S+) cannot/g)].map(([, path]) => path).sort();
  expect(named(place.turns('lucy')[1].prompt)).toEqual(['AGENTS.md', 'lib']);
  expect(named(JSON.stringify((await place.status()).attention))).toEqual(['.env', 'AGENTS.md', 'harness.yaml', 'lib']);
});
