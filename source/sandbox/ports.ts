// Gives each lane ten ports that no other lane has, in any project of this user's.

import { existsSync, mkdirSync, readFileSync, rmSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { hasCode } from '../errors.ts';
import { shortHash } from '../text/names.ts';
import { listeningPorts } from './listening.ts';

/** The blocks lie above the usual ports of services, and below those that the system hands out. */
const [FIRST_PORT, BLOCKS, BLOCK_SIZE] = [20_000, 1000, 10];
/** Holds a file for each block that is taken, with the path of its owner's folder. A restart may empty it. */
const CLAIMS = `/tmp/harness-ports-${process.getuid?.()}`;

export function portsFrom(first: number): number[] {
  return Array.from({ length: BLOCK_SIZE }, (_, index) => first + index);
}

/** Returns the first port of a block that is the folder's for as long as it exists. It keeps the one that it `had`. */
export function claimPorts(owner: string, had: number | null): number {
  if (had !== null && claim(had, owner)) return had;
  const listening = listeningPorts();
  // Other users' lanes have other paths, and so mostly start elsewhere.
  const start = Number.parseInt(shortHash(owner), 16);
  const blocks = Array.from({ length: BLOCKS }, (_, index) => FIRST_PORT + ((start + index) % BLOCKS) * BLOCK_SIZE);
  const isFree = (first: number) => portsFrom(first).every((port) => !listening.has(port));
  return blocks.find((first) => isFree(first) && claim(first, owner)) ?? FIRST_PORT;
}

export function releasePorts(owner: string, first: number): void {
  if (ownerOf(first) === owner) rmSync(join(CLAIMS, String(first)), { force: true });
}

function claim(first: number, owner: string): boolean {
  const holder = ownerOf(first);
  if (holder === owner) return true;
  if (holder !== null && existsSync(holder)) return false;
  try {
    mkdirSync(CLAIMS, { recursive: true, mode: 0o700 });
    if (holder !== null) releasePorts(holder, first);
    writeFileSync(join(CLAIMS, String(first)), owner, { flag: 'wx' });
    return true;
  } catch (error) {
    // If harness is itself confined and may not write there, the block is still very likely free.
    return !hasCode(error, 'EEXIST');
  }
}

function ownerOf(first: number): string | null {
  try {
    return readFileSync(join(CLAIMS, String(first)), 'utf8') || null;
  } catch {
    return null;
  }
}
