import { existsSync, lstatSync, mkdirSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { isDeepStrictEqual } from 'node:util';
import { parse } from 'jsonc-parser';
import writeFileAtomic from 'write-file-atomic';
import { z } from 'zod';
import { isInstalled } from '../generated-files.ts';

const makerSchema = z.enum(['turn', 'tool']);
type Maker = z.infer<typeof makerSchema>;

const stateSchema = z.object({
  /** Where the lane is. It stays there, whatever `lanes_dir` says, while it may hold unsaved work. */
  top: z.string().nullable().default(null),
  /** What the lane was last given. */
  commit: z.string().nullable().default(null),
  /** The tree in our index of the lane; null while its files are being changed. */
  tree: z.string().nullable().default(null),
  /** The set-up that the lane has had. Unless it `onlyInstalls`, a gate lane needs it again at each check-out. */
  setup: z
    .object({
      command: z.string(),
      commit: z.string(),
      onlyInstalls: z.boolean().default(false),
      /** The stamp of the packages that came from the store, as set-up left them. */
      packages: z.string().default(''),
    })
    .nullable()
    .default(null),
  /** The command to run before the lane is removed, and the lane's number for it. */
  teardown: z.object({ command: z.string(), lane: z.number() }).nullable().default(null),
  /** The first of its ten ports. */
  port: z.number().nullable().default(null),
  /** The user's `core.ignoreCase`. */
  ignoresCase: z.boolean().default(false),
  /** What setup added to the lane's git config. */
  setupConfig: z.array(z.tuple([z.string(), z.string()])).default([]),
  /** The untracked folder in which setup installed hooks, as husky does. */
  setupHooks: z.string().nullable().default(null),
  /** The stamps of the hooks and other files that we put in `.git`, by which we know what setup changed. */
  gitFiles: z.record(z.string(), z.string()).default({}),
  /** The saved work that the lane's stash goes with. A turn that was cut short finds it again, and nobody else does. */
  stashFor: z.string().nullable().default(null),
  /** Files copied from the checkout, with the stamps of the original and of the copy. */
  placed: z
    .record(z.string(), z.object({ original: z.string(), copy: z.string(), isFromSetup: z.boolean().default(false) }))
    .default({}),
  /** The copied files that setup last worked from, with the stamps that their originals had. */
  setupCopies: z.record(z.string(), z.object({ original: z.string(), isEdited: z.boolean() })).default({}),
  /** The stamps of files that differ from the commit through no turn's doing, such as a lock file that setup made. */
  generated: z.record(z.string(), z.string()).default({}),
  /** Ignored files and folders, by whether they first appeared during a turn. */
  ignored: z.record(z.string(), makerSchema).default({}),
});

/** What we know about a lane. It is kept outside the lane, so that it outlasts a crash and a deleted lane. */
export type LaneState = z.infer<typeof stateSchema>;

export function readState(folder: string): LaneState {
  const file = join(folder, 'lane.json');
  const stored = existsSync(file) ? parse(readFileSync(file, 'utf8')) : {};
  return stateSchema.safeParse(stored).data ?? stateSchema.parse({});
}

export function updateState(folder: string, changes: Partial<LaneState>): LaneState {
  const before = readState(folder);
  const state = { ...before, ...changes };
  if (isDeepStrictEqual(state, before)) return state;
  mkdirSync(folder, { recursive: true });
  writeFileAtomic.sync(join(folder, 'lane.json'), JSON.stringify(state), { fsync: false });
  return state;
}

/** Changes whenever the file does. */
export function stampOfFile(file: string): string {
  try {
    const { size, ctimeMs, mtimeMs } = lstatSync(file);
    return `${size} ${ctimeMs} ${mtimeMs}`;
  } catch {
    return 'absent';
  }
}

/** Adds what is newly ignored, and forgets what is gone from the lane. */
export function noteIgnored(top: string, state: LaneState, ignored: string[], maker: Maker): LaneState['ignored'] {
  const known = Object.entries(state.ignored).filter(([path]) => existsSync(join(top, path)));
  return Object.fromEntries([...ignored.map((path) => [path, maker]), ...known]);
}

/**
 * Whether setup or a gate made this untracked file under an ignore rule, which Lucy may have removed since.
 * A file that she wrote herself is hers to stop ignoring.
 */
export function isToolOutput({ ignored }: LaneState, path: string): boolean {
  const folders = [...path.matchAll(/\//g)].map(({ index }) => path.slice(0, index + 1));
  return isInstalled(path) || [path, ...folders].some((entry) => ignored[entry] === 'tool');
}
