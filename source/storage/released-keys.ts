import { join } from 'node:path';
import { DATA_FOLDER } from './project.ts';
import { forEachLine } from './read-lines.ts';

const known = new Map<string, Set<string>>();

/** The keys of the features that release 0.1.0 took up. Its runs have no `tag`, and come first in the journal. */
export function releasedKeys(root: string): Set<string> {
  const cached = known.get(root);
  if (cached) return cached;
  const keys = new Set<string>();
  let isReleased = true;
  forEachLine(join(root, DATA_FOLDER, 'journal.jsonl'), 0, (line) => {
    if (!isReleased) return;
    if (line.includes('"type":"run_started"')) isReleased = !line.includes('"tag":');
    else if (line.includes('"type":"feature_taken"')) keys.add(/"key":"([^"]*)"/.exec(line)?.[1] ?? '');
  });
  known.set(root, keys);
  return keys;
}
