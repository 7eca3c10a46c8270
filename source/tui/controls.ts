import type { RunOptions } from '../model/options.ts';
import type { RunRequest, RunResponse } from '../model/requests.ts';
import type { SetupAnswers } from '../setup/questions.ts';
import type { Project } from '../storage/project.ts';

export interface StartRequest extends Partial<SetupAnswers> {
  /** Starts a new run from this idea. Without it, an unfinished run is resumed, or the open features are run. */
  idea?: string;
  /** Builds this one small change, with no plan, as `harness code "TEXT"` does. */
  change?: string;
  /** Goes on from the latest run, on its branch: with the features that comments added, or with the test phase. */
  sequel?: 'follow_up' | 'test';
  /** The command line's flags, with what the user has changed on screen. */
  flags: Partial<RunOptions>;
}

/** All that the TUI can do to a run. */
export interface Controls {
  /** Resolves once a detached runner holds the lock. Rejects with a message for the user. */
  start(launch: StartRequest): Promise<void>;
  /** Works with or without a live runner. */
  send(request: RunRequest): Promise<RunResponse>;
  /**
   * For a run that has finished or stopped without `--pr`. `destination` says in sentences where the push goes, and what
   * else it carries. It gives `url` if the run has its pull request already. Both reject with a message for the user.
   */
  previewPullRequest(): Promise<{ destination: string; title: string; body: string } | { url: string }>;
  openPullRequest(): Promise<{ number: number; url: string }>;
  /** Writes the page of `report --html`, and opens it if a browser is at hand. Rejects with a message for the user. */
  showPage(): Promise<{ file: string; isOpened: boolean }>;
  /** Lucy's answer, from one read-only turn. Rejects with a message for the user. */
  ask(feature: string, question: string, signal?: AbortSignal): Promise<string>;
}

export interface TuiOptions {
  project: Project;
  controls: Controls;
  /** The flags given to `harness tui`, which win over those of a saved run. */
  flags: Partial<RunOptions>;
  theme: string | null;
  /** Start or resume at once. */
  start: boolean;
  /** Shown in the status line. */
  label: string | null;
}
