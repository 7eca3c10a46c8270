import type { Environment } from '../processes/supervisor.ts';

/** Where a project's program runs: a lane, or for a few jobs the user's own folder. */
export interface Place {
  /** The program's working folder. */
  directory: string;
  /** The project's folder in the user's checkout, from which the config's relative paths start. */
  project: string;
  /** What a program that may write here may write to. */
  writable: string[];
  /** The ports that are this place's own. */
  ports: number[];
  /** The environment, changed so that tools work on this place and no other. */
  environment(inherited: Environment): Environment;
  /** The files of the checkout that no program may read, and the exceptions among them. */
  privateFiles(): Promise<{ hidden: string[]; shown: string[] }>;
}
