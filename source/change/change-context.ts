import type { Config } from '../config/schema.ts';
import type { Project } from '../storage/project.ts';

/** What every part of one `change` or `verify` works with. */
export interface ChangeContext {
  project: Project;
  config: Config;
  signal: AbortSignal;
  /** A line of progress for the user. */
  tell(text: string): void;
}
