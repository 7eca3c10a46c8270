// `status` only counts most finished features. A long board is therefore cached without them, under a hash of all that
// the reading came from.

import { hash } from 'node:crypto';
import { readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import type { Board, Feature } from '../model/board.ts';
import { identitiesIn } from '../model/identity.ts';
import type { State } from '../model/state.ts';
import type { Project } from '../storage/project.ts';
import { BUILD_HASH } from '../storage/state-cache.ts';
import { readBoardText } from '../tasks/board-text.ts';
import { boardOf, parseBoard } from '../tasks/read-board.ts';

/** A shorter board is read in a few milliseconds. */
const WORTH_CACHING_CHARACTERS = 100_000;

/** The keys and titles by which the state may look for a feature on the board. */
interface Sought {
  keys: string[];
  titles: string[];
}

/** The board, less any finished features that neither the state nor another feature refers to. */
export function readAbridgedBoard(project: Project, file: string, state: State): Board {
  const text = readBoardText(file);
  if (text.length < WORTH_CACHING_CHARACTERS) return boardOf(parseBoard(file, project.root, text));

  const known = identitiesIn(state);
  const sought = { keys: [...known.map(({ key }) => key), ...state.flagged], titles: known.map(({ title }) => title) };
  const sources = JSON.stringify([BUILD_HASH, file, project.root, sought, hash('sha256', text)]);
  const sealOf = (json: string) => hash('sha256', sources + json);
  const cacheFile = join(project.home, 'board.cache');
  const [seal, cached = ''] = textIfAny(cacheFile).split('\n');
  if (seal === sealOf(cached)) return JSON.parse(cached);

  const parsed = parseBoard(file, project.root, text);
  const board = abridge(boardOf(parsed), sought);
  if (parsed.isFromTextAlone) {
    const json = JSON.stringify(board);
    try {
      writeFileSync(cacheFile, `${sealOf(json)}\n${json}`);
    } catch {
      // Where nothing can be written, the board is read each time.
    }
  }
  return board;
}

function textIfAny(file: string): string {
  try {
    return readFileSync(file, 'utf8');
  } catch {
    return '';
  }
}

function abridge(board: Board, sought: Sought): Board {
  const [keys, titles] = [new Set(sought.keys), new Set(sought.titles)];
  const matters = ({ status, key, title }: Feature) => status !== 'completed' || keys.has(key) || titles.has(title);
  const awaited = new Set(board.features.filter(matters).flatMap(({ dependencies }) => dependencies));
  const features = board.features.filter((feature) => matters(feature) || awaited.has(feature.key));
  return { ...board, features, finishedLeftOut: board.features.length - features.length };
}
