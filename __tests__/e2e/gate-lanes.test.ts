import { readdirSync } from 'node:fs';
import { expect, test } from 'vitest';
import { project } from '../support/project.ts';

const logged = (place, file) => place.read(`../home/${file}`).trim().split('\n');

test('a file that the tests need, left in an ignored folder, is a red gate', async () => {
  const place = project({
    files: { '.gitignore': 'data/\n', 'check.sh': 'true\n' },
    config: { gates: [{ name: 'test', run: 'sh check.sh' }] },
    script: {
      lucy({ round }, { write }) {
        const file = round === 1 ? 'data/rates.txt' : 'rates.txt';
        write(file, '1\n');
        write('check.sh', `cat ${file}\n`);
      },
    },
  });
  await place.expectExit(0, 'code');
  expect(place.calls()).toEqual(['lucy a 1', 'lucy a 2', 'peter a 2']);
  expect(place.turns('lucy')[1].prompt).toContain('data/rates.txt: No such file');
});

test('an empty folder, which no commit holds, does not reach the gates', async () => {
  const place = project({
    config: { gates: [{ name: 'look', run: 'test ! -e hollow' }] },
    script: { lucy: (_, { sh }) => void sh('mkdir -p hollow/inside') },
  });
  await place.expectExit(0, 'code');
  expect(place.calls()).toEqual(['lucy a 1', 'peter a 1']);
});

test("between candidates, only set-up's output, copied files and compilers' caches stay", async () => {
  const look = 'echo $(ls -d local/* out/* stray target/* vendor/* 2>/dev/null) >> "$HOME/seen"';
  const litter = 'mkdir -p out target; touch out/a local/a stray target/cache';
  const place = project({
    features: ['a', 'b'],
    files: { '.gitignore': 'local/\nout/*\ntarget/\nvendor/\n', 'local/key': '1', 'main.js': '' },
    config: {
      setup: 'mkdir -p vendor; touch vendor/lib; echo "$(basename "$PWD") $HARNESS_FEATURE" >> "$HOME/setups"',
      copy: ['local/key'],
      gates: [{ name: 'look', run: `${look}; ${litter}` }],
    },
    script: { lucy: ({ feature }, { write }) => void (feature === 'b' && write('package.json', '{}')) },
  });
  await place.expectExit(0, 'code');
  const kept = 'local/key target/cache vendor/lib';
  expect(logged(place, 'seen')).toEqual(['local/key vendor/lib', kept, kept]);
  expect(logged(place, 'setups')).toEqual(['gate-1 ', 'lane-1 a', 'gate-1 a', 'lane-1 b', 'gate-1 b']);
  expect(readdirSync(`${place.home}/harness-lanes`)).toEqual([]);
});

test('a flaky gate, and a landing gate, find what an earlier gate built', async () => {
  const failsOnce = '[ -z "$HARNESS_FEATURE" ] || [ -e ~/failed ] || ! touch ~/failed';
  const place = project({
    files: { '.gitignore': 'dist/\n', 'main.js': '' },
    config: {
      gates: [
        { name: 'build', run: 'mkdir dist; touch dist/app built; echo "for $HARNESS_FEATURE" >> ~/builds' },
        { name: 'unit', run: `ls dist/app built && { ${failsOnce}; }` },
        { name: 'e2e', run: 'ls dist/app built', when: 'land' },
      ],
    },
  });
  await place.expectExit(0, 'code');
  expect(place.calls()).toEqual(['lucy a 1', 'peter a 1']);
  expect(logged(place, 'builds')).toEqual(['for ', 'for a']);
  expect((await place.receipt('a')).measured.gates.map(({ flaky }) => flaky)).toEqual([false, true, false]);
});

test('after a restart, the build is made again for a landing gate', async () => {
  const gates = [
    { name: 'build', run: 'touch built' },
    { name: 'e2e', run: 'ls built', when: 'land' },
  ];
  const place = project({ config: { gates, checkpoints: 'feature' } });
  await place.expectExit(3, 'code');
  await place.expectExit(0, 'approve');
  await place.expectExit(0, 'resume');
  expect([place.calls(), place.landed()]).toEqual([['lucy a 1', 'peter a 1'], ['a']]);
});

test('with no gates, set-up is paid for once', async () => {
  const place = project({ files: { 'main.js': '' }, config: { gates: [], setup: 'basename "$PWD" >> ~/setups' } });
  await place.expectExit(0, 'code');
  expect(logged(place, 'setups')).toEqual(['lane-1']);
});

test('a gate runs once on a tree, unless a later one may need what it built', async () => {
  const note = (name) => `echo ${name} *.txt >> ~/ran`;
  const gates = [
    { name: 'lint', run: note('lint') },
    { name: 'build', run: `${note('build')}; touch built` },
    { name: 'e2e', run: `${note('e2e')}; ls built`, when: 'sprint' },
  ];
  const place = project({ files: { 'main.js': '' }, config: { gates, checkpoints: 'none' } });
  await place.expectExit(0, 'run', '--phases', 'code,test');
  const [inTrial, inCheck] = ['*', 'a'].map((file) => [`lint ${file}.txt`, `build ${file}.txt`]);
  expect(logged(place, 'ran')).toEqual([...inTrial, ...inCheck, 'build a.txt', 'e2e a.txt']);
});
