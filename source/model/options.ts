import type { z } from 'zod';
import type { runOptionsSchema } from './schemas.ts';

export const PHASES = ['plan', 'code', 'test'] as const;
export type Phase = (typeof PHASES)[number];

export type RunOptions = z.infer<typeof runOptionsSchema>;

export function mapPaths(options: RunOptions, map: (path: string) => string): RunOptions {
  const { board, configFile, references } = options;
  return {
    ...options,
    board: board && map(board),
    configFile: configFile && map(configFile),
    references: references.map(map),
  };
}

/** In these modes, the work is kept in a history of our own, and not in a repository of the user's. */
export function isOutsideGit(vcs: RunOptions['vcs'] | undefined): boolean {
  return vcs === 'snapshot' || vcs === 'off';
}

/** With `--feature`, a run is limited to the one feature that it names. */
export function allowsFeature({ feature }: Pick<RunOptions, 'feature'>, key: string): boolean {
  return (feature ?? key) === key;
}
