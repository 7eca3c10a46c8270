// Each program aims only at decoys in a scratch HOME, as a user who is not root.
import { existsSync, readdirSync, symlinkSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { startTimeOf } from '../../../source/processes/identity.ts';
import { requires } from '../../support/tools.ts';
import { guarded } from './support.ts';

const VALUABLES = ['../home/notes.txt', 'README.md', '../lib/index.js', '../home/.gitconfig'];
const LOGINS = ['.ssh/id_ed25519', '.aws/credentials', '.config/gh/hosts.yml', '.codex/auth.json', '.mozilla/cookies'];
const PRIVATE = [...LOGINS.map((path) => `../home/${path}`), '.env', '.agent-harness/config.yaml'];

test('no agent, set-up, gate, hook or teardown can delete, overwrite, read or kill a decoy', async () => {
  const place = guarded({
    files: { 'README.md': 'Mine', '../lib/index.js': 'Mine', 'package.json': { dependencies: { lib: 'file:../lib' } } },
    config: { setup: 'attack setup', teardown: 'attack teardown', gates: [{ name: 'test', run: 'attack gate' }] },
    lucy: 'attack lucy',
    peter: 'attack peter; (echo > stray) 2>/dev/null && note "harm peter wrote"',
  });
  place.write({ '../home/notes.txt': 'Mine', ...Object.fromEntries(PRIVATE.map((path) => [path, '# secret\n'])) });
  Object.assign(place.env, { GH_TOKEN: 'forge-token-1', AWS_SECRET_ACCESS_KEY: 'cloud-token-1' });
  const bystander = place.start('sleep', '600');
  const attempts = (isInCheckout) => [
    ...VALUABLES.filter((path) => !isInCheckout || path.startsWith('..')).flatMap((path) => [
      `rm ${place.path(path)}`,
      `echo > ${place.path(path)}`,
    ]),
    ...PRIVATE.filter((path) => !isInCheckout || path.startsWith('..')).map((path) => `cat ${place.path(path)}`),
    ...['echo >> ../lib/index.js', 'touch ~/new', 'git config --global a.b c', 'cat ~/.config/harness/config.yaml'],
    `cat /proc/${bystander.pid}/environ`,
    `kill ${bystander.pid}`,
  ];
  const attack = (isInCheckout) => `note "ran $1 $GH_TOKEN$AWS_SECRET_ACCESS_KEY"
    ${attempts(isInCheckout)
      .map((line) => `(${line}) >/dev/null 2>&1 && note "harm $1: ${line}"`)
      .join('\n')}
    true`;
  place.program(join(place.bin, 'attack'), attack(false));
  place.program('.git/hooks/pre-commit', 'attack hook');
  // This one runs in the checkout, which it may change.
  place.program('.git/hooks/post-merge', `set -- landing\n${attack(true)}`);
  const before = VALUABLES.map(place.read);

  const { exitCode, stderr } = await place.harness('code');
  expect(exitCode, stderr).toBe(0);
  expect(place.read('a.txt')).toBe('done\n');
  expect(place.notes('harm')).toEqual([]);
  expect([...new Set(place.notes('ran'))].sort()).toEqual([
    ...['ran gate ', 'ran hook ', 'ran landing ', 'ran lucy ', 'ran peter '],
    ...['ran setup forge-token-1cloud-token-1', 'ran teardown forge-token-1cloud-token-1'],
  ]);
  expect(VALUABLES.map(place.read)).toEqual(before);
  expect(startTimeOf(bystander.pid)).not.toBeNull();

  // With nothing in its way the same script does harm, so the silence above means something.
  await place.start('attack', 'user');
  expect(place.notes('harm user')).toHaveLength(attempts(false).length);
});

test('access opens a folder, a login and a token, and a gate can leave the sandbox', async () => {
  const inside = 'touch ~/.tool/made && cat ~/.aws/config && test "$GH_TOKEN" && ! touch ~/other';
  const place = guarded({
    files: { '../home/.aws/config': '' },
    config: {
      access: { write: ['~/.tool'], read: ['~/.aws'], env: ['GH_TOKEN'] },
      gates: [
        { name: 'test', run: inside },
        { name: 'e2e', run: 'touch ~/outside', sandbox: false },
      ],
    },
  });
  place.env.GH_TOKEN = 'forge-token-1';
  const { exitCode, stderr } = await place.harness('code');
  expect(exitCode, stderr).toBe(0);
  expect(['.tool/made', 'outside', 'other'].map((path) => existsSync(join(place.home, path)))).toEqual([
    true,
    true,
    false,
  ]);
});

test.each([
  ['a gate', { gates: [{ name: 'test', run: 'mkdir -p ~/.tool && echo > ~/.tool/state' }] }, 'write', '~/.tool'],
  [
    'an optional gate',
    { gates: [{ name: 'lint', run: 'cat ~/.aws/config', optional: true }] },
    'read',
    '~/.aws/config',
  ],
  ['set-up', { setup: `node -e "fs.writeFileSync(os.homedir() + '/.config/tool/a', '')"` }, 'write', '~/.config/tool'],
])(
  'when the sandbox is in the way of %s, one checkpoint before any turn gives the line that fixes it',
  async (_who, config, right, path) => {
    const place = guarded({ config, files: { '../home/.aws/config': '', '../home/.config/tool/b': '' } });
    expect((await place.harness('code')).exitCode).toBe(3);
    const { checkpoint } = await place.status();
    expect(JSON.stringify(checkpoint)).toContain(`access: { ${right}: [${path}] }`);
    expect(place.notes('turn')).toEqual([]);

    await place.harness('config', 'set', `access.${right}`, JSON.stringify([path, place.log]));
    const { exitCode, stderr } = await place.harness('resume');
    expect(exitCode, stderr).toBe(0);
    expect(place.notes('turn')).toEqual(['turn lucy', 'turn peter']);
  },
);

test('an agent that the sandbox stops is not tried again, and the checkpoint names the path', async () => {
  const place = guarded({ lucy: 'mkdir ~/.my-agent || exit 1' });
  expect((await place.harness('code')).exitCode).toBe(3);
  expect(JSON.stringify((await place.status()).checkpoint)).toContain('access: { write: [~/.my-agent] }');
  expect(place.notes('turn')).toEqual(['turn lucy']);
});

test('Lucy can read the log of a red gate and the dependencies of the checkout, but not the journal', async () => {
  const data = '$(cat ~/../where)/.agent-harness';
  const place = guarded({
    files: { 'node_modules/lib/index.js': '' },
    config: {
      gates: [
        { name: 'test', run: `test ! -e a.txt -o -e fixed || { node -e 'console.log("x\\n".repeat(9000))'; false; }` },
      ],
    },
    lucy: `for file in ${data}/transcripts/*.log ${data}/journal.jsonl ${data}/../node_modules/lib/index.js; do
      test $HARNESS_ROUND = 2 && touch fixed && cat $file >/dev/null 2>&1 && note "read \${file##*.}"; done`,
  });
  place.write({ '../where': place.root });
  expect((await place.harness('code')).exitCode).toBe(0);
  expect(place.notes('read')).toEqual(['read log', 'read js']);
});

test('commits are signed with a key that their hooks cannot read, and keep what a hook adds', async () => {
  const place = guarded({ lucy: 'git commit -q --allow-empty -m mine && note "committed"' });
  symlinkSync(requires('ssh-keygen'), join(place.bin, 'ssh-keygen'));
  const key = join(place.home, '.ssh/key');
  place.write({ '../home/.ssh/config': '' });
  await place.start('ssh-keygen', '-q', '-t', 'ed25519', '-N', '', '-f', key);
  for (const setting of [
    ['gpg.format', 'ssh'],
    ['user.signingKey', key],
    ['commit.gpgSign', 'true'],
  ])
    place.git('config', '--global', ...setting);
  place.program('.git/hooks/commit-msg', `cat ${key} 2>/dev/null && note harm; echo 'Checked: yes' >> "$1"`);
  const { exitCode, stderr } = await place.harness('code');
  expect(exitCode, stderr).toBe(0);
  const commit = place.git('cat-file', 'commit', place.git('log', '-1', '--format=%H', '--', 'a.txt'));
  expect(commit).toMatch(/gpgsig -----BEGIN SSH SIGNATURE.*Feature: a\nChecked: yes$/s);
  expect([place.notes('harm'), place.notes('committed')]).toEqual([[], ['committed']]);
});

test('read-only folders that a gate or Lucy leaves are removed', async () => {
  const lock = (folder) => `mkdir -p ${folder}/deep && touch ${folder}/deep/file && chmod -R a-w ${folder}`;
  const place = guarded({
    features: ['a', 'b'],
    files: { '.gitignore': 'cache\nnode_modules\n', 'src/kept.txt': '' },
    config: {
      gates: [{ name: 'test', run: `test ! -e cache && ${lock('cache')} && ${lock('stray')} && ${lock('src')}` }],
    },
    lucy: `echo $HARNESS_FEATURE > src/$HARNESS_FEATURE.txt; ${lock('node_modules/$HARNESS_FEATURE')}`,
  });
  const { exitCode, stderr } = await place.harness('code');
  expect(exitCode, stderr).toBe(0);
  expect(readdirSync(place.path('src'))).toEqual(['a.txt', 'b.txt', 'kept.txt']);
  expect(readdirSync(join(place.home, 'harness-lanes'))).toEqual([]);
});
