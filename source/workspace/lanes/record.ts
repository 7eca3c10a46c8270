import { existsSync, lstatSync, mkdirSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { parse } from 'jsonc-parser';
import writeFileAtomic from 'write-file-atomic';
import { z } from 'zod';
import { isInstalled } from '../generated-files.ts';

const makerSchema = z.enum(['turn', 'tool']);
type Maker = z.infer<typeof makerSchema>;

const recordSchema = z.object({
  /** What the lane was last given. */
  commit: z.string().nullable().default(null),
  /** The tree in our index of the lane; null while its files are being changed. */
  tree: z.string().nullable().default(null),
  setup: z.object({ command: z.string(), commit: z.string() }).nullable().default(null),
  /** Files copied from the checkout, with the stamps of the original and of the copy. */
  placed: z.record(z.string(), z.object({ original: z.string(), copy: z.string() })).default({}),
  /** The stamps of files that differ from the commit through no turn's doing, such as a lock file that setup made. */
  generated: z.record(z.string(), z.string()).default({}),
  /** Ignored files and folders, by whether they first appeared during a turn. */
  ignored: z.record(z.string(), makerSchema).default({}),
});

/** What we know about a lane. It is kept outside the lane, so that it outlasts a crash and a deleted lane. */
export type LaneRecord = z.infer<typeof recordSchema>;

export function readRecord(folder: string): LaneRecord {
  const file = join(folder, 'lane.json');
  const stored = existsSync(file) ? parse(readFileSync(file, 'utf8')) : {};
  return recordSchema.safeParse(stored).data ?? recordSchema.parse({});
}

export function updateRecord(folder: string, changes: Partial<LaneRecord>): LaneRecord {
  const record = { ...readRecord(folder), ...changes };
  mkdirSync(folder, { recursive: true });
  writeFileAtomic.sync(join(folder, 'lane.json'), JSON.stringify(record), { fsync: false });
  return record;
}

/** Changes whenever the file does. */
export function stampOf(file: string): string {
  try {
    const { size, ctimeMs, mtimeMs } = lstatSync(file);
    return `${size} ${ctimeMs} ${mtimeMs}`;
  } catch {
    return 'absent';
  }
}

/** Adds what is newly ignored, and forgets what is gone from the lane. */
export function noteIgnored(top: string, record: LaneRecord, ignored: string[], maker: Maker): LaneRecord['ignored'] {
  const known = Object.entries(record.ignored).filter(([path]) => existsSync(join(top, path)));
  return Object.fromEntries([...ignored.map((path) => [path, maker]), ...known]);
}

/**
 * Whether setup or a gate made this untracked file under an ignore rule, which Lucy may have removed since.
 * A file that she wrote herself is hers to stop ignoring.
 */
export function isToolOutput({ ignored }: LaneRecord, path: string): boolean {
  const folders = [...path.matchAll(/\//g)].map(({ index }) => path.slice(0, index + 1));
  return isInstalled(path) || [path, ...folders].some((entry) => ignored[entry] === 'tool');
}
