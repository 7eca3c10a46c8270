// The folders in e2e/fixtures are runs that a release left half done. Never record one again: add another.
import { execFileSync } from 'node:child_process';
import { createHash } from 'node:crypto';
import { cpSync, existsSync, mkdirSync, readdirSync, readFileSync, writeFileSync } from 'node:fs';
import { dirname, join, relative, resolve } from 'node:path';
import { project } from './project.ts';

export const FIXTURES = join(import.meta.dirname, '../e2e/fixtures');
export const JOURNAL = '.agent-harness/journal.jsonl';
const STATE = '.agent-harness/state.json';

const shortHash = (text) => createHash('sha256').update(text).digest('hex').slice(0, 8);

/** The release tied state.json to the project's path. Sealed for this one, it is the file that an upgrade finds. */
function sealState(place) {
  const [, offset, stored] = /^\{"offset":(\d+),"seal":"<seal>","state":(.*)\}\n$/.exec(place.read(STATE));
  const state = stored.replaceAll('<root>', place.root);
  const folded = readFileSync(place.path(JOURNAL)).subarray(0, Number(offset));
  const seal = shortHash(['0.1.0', place.root, offset, folded.subarray(0, 200), folded.subarray(-200), state].join());
  place.write({ [STATE]: `{"offset":${offset},"seal":"${seal}","state":${state}}\n` });
}

/** The release's lane was a worktree with an index beside it. `stored` holds its record and its unsaved edits. */
function restoreLane(place, stored) {
  const folder = join(stateFolderOf(place), 'harness', `project-${shortHash(place.root)}`);
  place.git('worktree', 'add', '-q', '--detach', join(folder, 'lanes/lane-1'));
  cpSync(stored, folder, { recursive: true });
  cpSync(place.path('.git/worktrees/lane-1/index'), join(folder, 'lane-notes/lane-1/index'));
}

const stateFolderOf = ({ home }) =>
  join(home, process.platform === 'darwin' ? 'Library/Application Support' : '.local/state');

/** The second release's lane was a repository of its own. Git cannot store a `.git`, and the paths were another project's. */
function restoreHome(place, stored) {
  const name = `project-${shortHash(place.root)}`;
  for (const entry of readdirSync(stored, { recursive: true, withFileTypes: true }).filter((one) => one.isFile())) {
    const file = join(entry.parentPath, entry.name);
    const path = relative(stored, file)
      .replace('PROJECT', name)
      .replace('dot-git', '.git')
      .replace(/^state/, stateFolderOf(place));
    const content = readFileSync(file, 'latin1').replaceAll('<base>', place.base).replaceAll('PROJECT', name);
    mkdirSync(dirname(resolve(place.home, path)), { recursive: true });
    writeFileSync(resolve(place.home, path), content, 'latin1');
  }
  for (const folder of [
    join(place.home, 'harness-lanes', name, 'lane-1/.git'),
    join(stateFolderOf(place), 'harness', name, 'lane-notes/lane-1'),
  ])
    mkdirSync(join(folder, 'refs'));
}

export function recordedRun(name) {
  const fixture = join(FIXTURES, name);
  const place = project({ features: null, config: null, git: false });
  place.git('init', '-q');
  const input = readFileSync(join(fixture, 'repository.fast-export'));
  execFileSync('git', ['fast-import', '--quiet'], { cwd: place.root, env: place.env, input });
  place.git('reset', '-q', '--hard');
  cpSync(join(fixture, 'checkout'), place.root, { recursive: true });
  place.write({ [JOURNAL]: place.read(JOURNAL).replaceAll('"<command>"', JSON.stringify(place.command)) });
  if (existsSync(place.path(STATE))) {
    sealState(place);
    // Git cannot store an empty folder, and this .gitignore would hide the fixture from it.
    mkdirSync(place.path('.agent-harness/inbox'));
    place.write({ '.agent-harness/.gitignore': '/*\n!/archived/\n' });
  }
  if (existsSync(join(fixture, 'state-directory'))) restoreLane(place, join(fixture, 'state-directory'));
  if (existsSync(join(fixture, 'home'))) restoreHome(place, join(fixture, 'home'));
  return place;
}
