import type { Options } from 'execa';
import type { Denial } from '../model/gates.ts';
import type { MemoryUse } from './memory.ts';
import type { startProcess } from './start.ts';
import type { Environment } from './supervisor.ts';

/** The means to start programs in one place and one role. `lane.exec` gives it to a command. */
export interface Launcher {
  cwd: string;
  /** The whole environment for a program, which a command may add to. */
  env: Environment;
  /** A folder for temporary files that the programs can write to. */
  temporary: string;
  memory: MemoryUse;
  /** As `startProcess`, in `cwd` and inside the sandbox. */
  start<const Given extends Options & { env: Environment }>(
    program: string,
    args: string[],
    options: Given,
  ): ReturnType<typeof startProcess<Given>>;
  /** What a failed program's output shows that the sandbox kept from it, if anything. */
  denialIn(output: string): Denial | null;
}
