import { existsSync, rmSync, symlinkSync } from 'node:fs';
import { join } from 'node:path';
import { describe, expect, test } from 'vitest';
import { project } from '../support/project.ts';
import { skipUnless } from '../support/tools.ts';
import { hook } from '../workspace/fixture.ts';

const EVENTS =
  'pre-commit prepare-commit-msg commit-msg post-commit post-checkout post-merge post-index-change reference-transaction';

function withGit(program, options) {
  skipUnless(program, 'HARNESS_NEW_GITS is not set');
  const place = project(options);
  rmSync(join(place.bin, 'git'));
  symlinkSync(program, join(place.bin, 'git'));
  return place;
}

/** Each hook is both in the user's config and in their hooks' folder, and writes a line to the log of its kind. */
function withHooks(program, options) {
  const place = withGit(program, { files: { 'mine.txt': 'committed\n' }, ...options });
  for (const event of EVENTS.split(' ')) {
    const script = (kind) => `echo "${event} $PWD" >> ${place.base}/${kind}.log; cat > /dev/null`;
    hook(place, event, script('folder'), '../hooks');
    place.git('config', '--global', `hook.My.${event}.event`, event);
    place.git('config', '--global', `hook.My.${event}.command`, `${script('config')} #`);
  }
  place.git('config', '--global', 'core.hooksPath', join(place.base, 'hooks'));
  const ran = (kind) =>
    existsSync(place.path(`../${kind}.log`)) ? place.read(`../${kind}.log`).split('\n').sort() : [];
  return { place, ran };
}

describe.each((process.env.HARNESS_NEW_GITS ?? '').split(':'))('with the git at "%s"', (program) => {
  test('a hook in the config runs only where one in the folder does', async () => {
    const { place, ran } = withHooks(program);
    await place.expectExit(0, 'code');
    expect(ran('config')).toEqual(ran('folder'));
    expect(ran('config')).toContainEqual(expect.stringMatching(/^pre-commit .*lane-1$/));
    expect(ran('config')).not.toContain(`pre-commit ${place.root}`);
  });

  test('a folder without git runs none', async () => {
    const { place, ran } = withHooks(program, { git: false });
    await place.expectExit(0, 'code');
    expect(ran('config')).toEqual([]);
  });

  test('in a reftable repository, a gate that uses `git describe` passes in a run and in `prove`', async () => {
    const place = withGit(program, { config: { gates: [{ name: 'test', run: 'git describe | grep ^v1.2' }] } });
    place.git('refs', 'migrate', '--ref-format=reftable');
    place.git('tag', '-am', 'Release', 'v1.2');
    await place.expectExit(0, 'code');
    expect(place.landed()).toEqual(['a']);
    place.git('switch', '-qc', 'work');
    place.write({ 'README.md': 'Hello' });
    expect((await place.expectExit(0, 'prove')).stdout).toContain('test passed');
  });
});
