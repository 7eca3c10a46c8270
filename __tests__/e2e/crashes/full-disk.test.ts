import { spawnSync } from 'node:child_process';
import { mkdirSync } from 'node:fs';
import { join } from 'node:path';
import { execa } from 'execa';
import { expect, test } from 'vitest';
import { project } from '../../support/project.ts';
import { requiresThat, skipUnless } from '../../support/tools.ts';

const canMount = spawnSync('unshare', ['-rm', 'mount', '-t', 'tmpfs', 'tmpfs', '/tmp']).status === 0;

// The project and its lanes sit on a small disk that only this shell and its children see.
const ON_A_SMALL_DISK = `
  PATH=$TOOLS mount -t tmpfs -o size=24m tmpfs "$DISK" && PATH=$TOOLS cp -a . "$DISK/project" && cd "$DISK/project" || exit
  "$@" code --no-checkpoint
  echo "exit $?"
  rm "$DISK/filler"
  while "$@" approve 2>/dev/null; do :; done
  "$@" resume
  echo "exit $?"
  git status --porcelain
  git log --reverse --format='%(trailers:key=Feature,valueonly)' | grep .
  cat a.txt b.txt`;

const fill = ({ feature }, { sh, exists, mark, folder }) => {
  if (feature !== 'a' || exists(`${folder}/filled`)) return;
  mark('filled');
  sh('cat /dev/zero > "$DISK/filler" 2>/dev/null; PATH=$TOOLS truncate -s "-$SPARE" "$DISK/filler"');
};
const editThenFill = `(turn, tools) => {
  tools.write(turn.feature + '.txt', 'whole\\n');
  if (process.env.FILLER === 'lucy') (${fill})(turn, tools);
  return { outcome: 'done' };
}`;

const cases = ['lucy', 'peter'].flatMap((persona) => [0, 4, 8, 16, 24, 32].map((spare) => [persona, spare]));

test.each(cases)("a disk that fills in %s's turn, but for %i KB, loses nothing", async (persona, spare) => {
  skipUnless(process.platform === 'linux', 'only Linux has mount namespaces');
  requiresThat(canMount, '`unshare -rm` cannot mount a small disk');
  const place = project({
    features: ['a', 'b'],
    script: { lucy: editThenFill, ...(persona === 'peter' && { peter: fill }) },
  });
  const disk = join(place.base, 'disk');
  mkdirSync(disk);
  const TOOLS = '/usr/bin:/bin';
  const env = { ...place.env, TOOLS, DISK: disk, XDG_STATE_HOME: disk, SPARE: `${spare}K`, FILLER: persona };
  const shell = ['-rm', 'sh', '-c', ON_A_SMALL_DISK, 'sh', process.execPath, place.cli];
  const { stdout, stderr } = await execa('/usr/bin/unshare', shell, {
    cwd: place.root,
    env,
    extendEnv: false,
    reject: false,
  });
  expect(stdout, stderr).toMatch(/^exit [123]\nexit 0\n(a\nb|b\na)\nwhole\nwhole$/);
  expect(stderr).toMatch(/no space left|disk is full/i);
  expect(stderr).not.toMatch(/^\s+at /m);
});
