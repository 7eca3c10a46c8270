import { historyPaths } from './data-folder.ts';
import { projectAt } from './project.ts';
import { forEachLine } from './read-lines.ts';

const known = new Map<string, Set<string>>();

/**
 * The keys of the features that the first release took up. Its runs come first in the journal. They have no `tag` before
 * the migration, and say `isOfFirstRelease` after it.
 */
export function releasedKeys(root: string): Set<string> {
  const cached = known.get(root);
  if (cached) return cached;
  const keys = new Set<string>();
  let isReleased = true;
  forEachLine(historyPaths(projectAt(root)).journal, 0, (line) => {
    if (!isReleased) return;
    if (line.includes('"type":"run_started"'))
      isReleased = !line.includes('"tag":') || line.includes('"isOfFirstRelease":true');
    else if (line.includes('"type":"feature_taken"')) keys.add(/"key":"([^"]*)"/.exec(line)?.[1] ?? '');
  });
  known.set(root, keys);
  return keys;
}
