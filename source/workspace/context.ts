import { posix } from 'node:path';
import type { Environment, Supervisor } from '../processes/supervisor.ts';
import type { Git } from './git.ts';
import type { History } from './history.ts';
import type { Vcs } from './workspace.ts';

/** What the parts of a workspace share. Unless said otherwise, their paths are relative to `top`. */
export interface Context {
  vcs: Vcs;
  home: string;
  /** The top of the user's checkout. */
  top: string;
  /** The project's folder from the top, with a final slash; empty at the top. */
  prefix: string;
  gitDirectory: string;
  commonDirectory: string;
  /** Git in the checkout, with no hooks, and out of the watchdog's reach. */
  git: Git;
  history: History;
  /** For git in lanes, which ends with the runner. */
  laneEnv: Environment;
  supervisor: Supervisor | undefined;
  /** The `copy` setting. */
  copy: string[];
  /** The board and the other files whose edits in a lane are dropped. */
  isShared(path: string): boolean;
  /** Runs one change to the checkout, or to the list of worktrees, at a time. */
  inTurn<T>(work: () => Promise<T>): Promise<T>;
}

export function projectPath({ prefix }: Context, path: string): string {
  return posix.relative(`/${prefix}`, `/${path}`);
}
