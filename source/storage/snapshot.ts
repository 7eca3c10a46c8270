import { readFileSync, renameSync, writeFileSync } from 'node:fs';
import manifest from '../../package.json' with { type: 'json' };
import { EMPTY_STATE, type State } from '../model/state.ts';
import { shortHash } from '../text/names.ts';
import { dataPaths } from './data-folder.ts';
import { readRange, withFile } from './lines.ts';
import type { Project } from './project.ts';

/** The state after the journal's first `offset` bytes. */
export interface Position {
  state: State;
  offset: number;
}

const START: Position = { state: EMPTY_STATE, offset: 0 };

/** Ties a snapshot to its own text, this release's shape of state, the project's folder, and both ends of the journal that it folds. */
function seal(project: Project, offset: number, stateText: string): string {
  const ends = withFile(dataPaths(project).journal, (descriptor) =>
    [readRange(descriptor, 0, Math.min(offset, 200)), readRange(descriptor, Math.max(0, offset - 200), offset)].join(),
  );
  return shortHash([manifest.version, project.root, offset, ends, stateText].join());
}

const LAYOUT = /^\{"offset":(\d+),"seal":"(\w+)","state":/;

/** The snapshot is only a short cut: if it is missing, garbled or out of date, reading starts from nothing. */
export function readSnapshot(project: Project): Position {
  const text = withFile(dataPaths(project).snapshot, (descriptor) => readFileSync(descriptor, 'utf8')) ?? '';
  const [head, offset, stored] = LAYOUT.exec(text) ?? [];
  if (head === undefined) return START;
  const stateText = text.slice(head.length, -'}\n'.length);
  return stored === seal(project, Number(offset), stateText)
    ? { state: JSON.parse(stateText), offset: Number(offset) }
    : START;
}

export function writeSnapshot(project: Project, { state, offset }: Position): void {
  const file = dataPaths(project).snapshot;
  const stateText = JSON.stringify(state);
  // Only the lock's holder writes, and the seal catches a torn file, so this needs no unique name and no flush.
  writeFileSync(
    `${file}.new`,
    `{"offset":${offset},"seal":"${seal(project, offset, stateText)}","state":${stateText}}\n`,
  );
  renameSync(`${file}.new`, file);
}
