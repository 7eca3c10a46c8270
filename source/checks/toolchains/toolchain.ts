import type { Kind } from '../scripts/names.ts';
import type { Program } from '../scripts/programs.ts';

type Commands = Partial<Record<Kind, string>>;

export interface Toolchain {
  name: string;
  /** The file by which it was detected. */
  manifest: string;
  setup: string | null;
  /** In the order that `verify` and `change` run them. */
  gates: Commands;
  /** What a run uses, where that differs. */
  laneGates?: Commands;
  /** What goes before a command for it to find the project's tools. */
  prefix?: string;
}

/** What a detector is told of the rest of the repository. */
export interface Surroundings {
  /** The text of CI's scripts. */
  ci: string;
  /** The programs that CI's test steps run, through any scripts. */
  testsOfCi: Program[];
  /** The lock of the uv workspace that the folder is in, if it is in one. */
  uvLock: string;
}
