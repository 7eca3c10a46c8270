// Files that may hold the user's tasks. None is run unasked, since it may be a wish list or another tool's.

import { join, relative } from 'node:path';
import { pasteable } from '../text/names.ts';
import { oneLine } from '../text/printable.ts';
import { nameSome } from '../text/quantities.ts';
import { byName, foldersIn } from '../text/read-text.ts';
import { filesIn } from './board-text.ts';
import { hasSummary } from './formats/gsd-plan.ts';
import { splitOffer } from './formats/recognise.ts';
import { textOrNothing } from './formats/spec-tool.ts';

const USUAL_NAME = /^@?(?:todos?|tasks|plan|(?:implementation|fix|task)[_-]plan|backlog|roadmap)\.md$/i;
const FOLDERS = ['', '.ralph', '.planning', 'docs'];
const STORY_FOLDERS = ['_bmad-output/implementation-artifacts', 'docs/stories', 'docs/sprint-artifacts'];
const OPEN_BOX = /^[ \t]*(?:[-*+]|\d+[.)]) \[ \]/m;

/** Names them, and says how to build one. Null if there are none. */
export function describeOtherLists(root: string, board?: string): string | null {
  const pathsIn = (folder: string) =>
    filesIn(join(root, folder))
      .sort(byName)
      .map((name) => ({ name, path: join(folder, name) }));
  const hasOpenBox = (path: string) => OPEN_BOX.test(textOrNothing(join(root, path)));
  const named = FOLDERS.flatMap(pathsIn).flatMap(({ name, path }) => (USUAL_NAME.test(name) ? path : []));
  const stories = STORY_FOLDERS.flatMap(pathsIn).flatMap(({ name, path }) =>
    /^(?:story-)?\d/.test(name) && hasOpenBox(path) ? path : [],
  );
  const plans = foldersIn(join(root, '.planning/phases'))
    .flatMap((phase) => pathsIn(relative(root, phase)))
    .flatMap(({ name, path }) => (name.endsWith('PLAN.md') && !hasSummary(join(root, path)) ? path : []));
  const paths = [...named, ...stories, ...plans].filter((path) => join(root, path) !== board);
  const [first] = paths;
  if (!first) return null;
  const list = paths.find((path) => plans.includes(path) || hasOpenBox(path));
  const how = list
    ? `\`harness code --board ${pasteable(list, 'FILE')}\` builds that list`
    : splitOffer(join(root, first), root);
  return oneLine(`${nameSome(paths)} may hold your tasks. ${how}.`);
}
