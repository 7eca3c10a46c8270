import type { Config } from '../config/schema.ts';
import { REVIEW_PROMPT } from '../config/terms.ts';
import { ConfigFiles } from '../engine/config-files.ts';
import type { State } from '../model/state.ts';
import { takeAtStart } from '../pipeline/terms/take-changes.ts';
import type { Project } from '../storage/project.ts';

/** These terms matter only to a run. */
const ONLY_FOR_RUNS = ['gates', 'forge', REVIEW_PROMPT];

/**
 * The config that the live runner has, or that the next one would start with. `lost` names the terms whose agreed
 * value is not known, which the config has as they are on disk.
 */
export function underTerms(
  { project, state, alive }: { project: Project; state: State; alive: boolean },
  file: string | null,
): { config: Config; lost: string[] } {
  const files = new ConfigFiles(project, file);
  // An edit that was made while a runner lived, or since one died in a step, may be an agent's.
  const isSuspect = alive || state.steps.length > 0;
  const known = state.terms && { ...state.terms, unwatched: state.terms.unwatched || isSuspect };
  const terms = takeAtStart(known, files.terms(files.checks(), state.terms));
  return { config: files.under(terms), lost: files.lostOf(terms).filter((key) => !ONLY_FOR_RUNS.includes(key)) };
}
