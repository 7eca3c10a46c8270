// `state.json` caches the state so that start-up need not replay the journal. It is rebuilt when it does not match.

import { readFileSync, writeFileSync } from 'node:fs';
import type { History, State } from '../model/state.ts';
import { EMPTY_STATE } from '../model/state.ts';
import { shortHash } from '../text/names.ts';
import { historyPaths } from './data-folder.ts';
import type { Project } from './project.ts';
import { readRange, withFile } from './read-lines.ts';
import { ReceiptStore } from './receipt-store.ts';
import { replaceFile } from './replace-file.ts';

/** The history after the journal's first `offset` bytes. */
export interface CachedState extends History {
  receipts: ReceiptStore;
  offset: number;
}

interface CacheFile {
  offset: number;
  receiptBytes: number;
  state: State;
}

/** The build sets this to a hash of the source, so no other build's cache is trusted. */
export const BUILD_HASH = process.env.HARNESS_BUILD_HASH ?? 'source';
const LAYOUT = /^\{"seal":"(\w+)",("offset":(\d+),"receiptBytes":(\d+),.*)\n$/s;

function endsOf(file: string, length: number): string {
  const ends = withFile(file, (descriptor) => [
    readRange(descriptor, 0, Math.min(length, 200)),
    readRange(descriptor, Math.max(0, length - 200), length),
  ]);
  return ends?.join('') ?? '';
}

/** Ties the cache to its own text, to this build, and to both ends of the journal and of the receipts. */
function sealOf(project: Project, offset: number, receiptBytes: number, body: string): string {
  const { journal, receipts } = historyPaths(project);
  return shortHash([BUILD_HASH, endsOf(journal, offset), endsOf(receipts, receiptBytes), body].join());
}

/** A cache that is missing, garbled or out of date gives the empty history, so that the whole journal is replayed. */
export function readStateCache(project: Project): CachedState {
  const paths = historyPaths(project);
  const text = withFile(paths.state, (descriptor) => readFileSync(descriptor, 'utf8')) ?? '';
  const [, seal, body, offset, receiptBytes] = LAYOUT.exec(text) ?? [];
  if (body === undefined || seal !== sealOf(project, Number(offset), Number(receiptBytes), body))
    return { state: EMPTY_STATE, receipts: new ReceiptStore(paths.receipts, 0), offset: 0 };

  const stored: CacheFile = JSON.parse(`{${body}`);
  return {
    state: stored.state,
    receipts: new ReceiptStore(paths.receipts, stored.receiptBytes),
    offset: stored.offset,
  };
}

export function writeStateCache(project: Project, { state, receipts, offset }: CachedState): void {
  const file = historyPaths(project).state;
  const stored: CacheFile = { offset, receiptBytes: receipts.save(), state };
  const body = JSON.stringify(stored).slice(1);
  const text = `{"seal":"${sealOf(project, offset, stored.receiptBytes, body)}",${body}\n`;
  // The seal catches a torn file, so this needs no flush.
  replaceFile(file, `${file}.new`, (draft) => writeFileSync(draft, text));
}
