// All that the rest of the program knows of a forge. `open-forge.ts` makes one.

import { HarnessError } from '../errors.ts';

/** Each method rejects with a `ForgeError` when the forge does not answer as it should. */
export interface Forge {
  /** Who we are and where pull requests go. It fails unless the token may open one, so ask before any turn. */
  access(): Promise<Access>;

  /** An issue that the user named. It is trusted, unless a stranger edited it after `namedAt`. */
  issue(number: number, namedAt?: string): Promise<Issue>;
  /** The open issues that carry this label, oldest first, trusted or not. */
  labelledIssues(label: string): Promise<Issue[]>;

  /** The pull request from this branch of ours: the open one, or else the latest. */
  findPullRequest(branch: string): Promise<PullRequest | null>;
  /** If the branch has an open pull request already, that one is returned. */
  createPullRequest(request: NewPullRequest): Promise<PullRequest>;
  pullRequest(number: number): Promise<PullRequest>;
  updateBody(number: number, body: string): Promise<void>;

  /** The latest result of each check on a commit, or on the tip of a branch. `verdictOf` sums them up. */
  checks(ref: string): Promise<Check[]>;
  /** The job's whole log, or null where the forge has none, as for an outside service. */
  log(check: Check): Promise<string | null>;

  /** Comments of all three kinds, oldest first, without our own replies. */
  comments(number: number): Promise<ForgeComment[]>;
  /** Looks first, and does nothing if the comment has our reply. Pass a model's words through `inert`. */
  reply(number: number, to: Pick<ForgeComment, 'id'>, text: string): Promise<void>;

  /** The most characters in a body. */
  bodyLimit: number;
}

export interface Access {
  /** The token's user. Null for the token of an app or a CI job. */
  login: string | null;
  /** `owner/name` of the repository that holds the issues and the pull requests. */
  repository: string;
  defaultBranch: string;
  /** Set when the remote is a fork of `repository`. Git fetches the default branch from `upstreamUrl`. */
  fork: { repository: string; upstreamUrl: string } | null;
}

export interface Issue {
  number: number;
  url: string;
  state: 'open' | 'closed';
  author: string;
  title: string;
  /** Without HTML comments. */
  body: string;
  /** It was closed once, and has been opened again. */
  wasReopened: boolean;
  /** Why its text must not reach a model. Null if it may. */
  distrust: 'labelled_by_stranger' | 'edited_by_stranger' | null;
}

interface NewPullRequest {
  branch: string;
  base: string;
  title: string;
  body: string;
  draft: boolean;
}

export interface PullRequest {
  number: number;
  url: string;
  state: 'open' | 'merged' | 'closed';
  draft: boolean;
  /** As stored, HTML comments included. Not for a model, since others can edit it. */
  body: string;
  branch: string;
  /** This can lag a moment behind a push. */
  headCommit: string;
  base: string;
  /** Null while the forge does not know. Gitea also says false while it checks, so let git confirm a conflict. */
  mergeable: boolean | null;
  mergeCommit: string | null;
}

export interface Check {
  /** New each time that the check runs. */
  id: string;
  /** The same on every commit, so that it can be compared with the base's. */
  name: string;
  commit: string;
  state: 'pending' | 'passed' | 'failed' | 'skipped';
  /** What the check says of itself, without HTML comments. */
  summary: string;
  url: string | null;
}

/** A commit on which no check has run is not green. */
export function verdictOf(checks: Check[]): 'none' | 'pending' | 'red' | 'green' {
  const has = (state: Check['state']) => checks.some((check) => check.state === state);
  if (has('failed')) return 'red';
  if (has('pending')) return 'pending';
  return has('passed') ? 'green' : 'none';
}

export interface ForgeComment {
  /** Unique across the kinds, such as `line-12`. */
  id: string;
  kind: 'line' | 'review' | 'conversation';
  url: string;
  author: string;
  /** The author has write access, is a listed bot, or is the token's user. No other comment may reach a model. */
  trusted: boolean;
  /** Without HTML comments, and never empty. */
  body: string;
  createdAt: string;
  /** The commit that was reviewed. Null in the conversation. */
  commit: string | null;
  /** Where a line comment is. `line` counts in `commit`, and is null for a whole file or a removed line. */
  place: { path: string; line: number | null; diff: string } | null;
  /** What a review decided. Null for the other kinds, and for a review that only comments. */
  verdict: 'approved' | 'changes_requested' | null;
  /** Our reply to it is on the forge. */
  answered: boolean;
}

/** `rejected` is a request that the forge understood and would not carry out. `until` is an ISO time. */
export type ForgeFailure =
  | { kind: 'token_refused' | 'not_permitted' | 'not_found' | 'down' | 'rejected'; message: string }
  | { kind: 'rate_limited'; message: string; until: string };

export class ForgeError extends HarnessError {
  constructor(readonly failure: ForgeFailure) {
    super(failure.message);
  }
}
