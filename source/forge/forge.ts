// All that the rest of the program knows of a forge. `open-forge.ts` makes one.

import { HarnessError } from '../errors.ts';

/** Each method rejects with a `ForgeError` when the forge does not answer as it should. */
export interface Forge {
  /** Who we are and where pull requests go. It fails unless the token may open one, so ask before any turn. */
  access(): Promise<Access>;

  /** Fails unless the token can see a new pull request through, as far as the forge tells that in advance. */
  checkToken(): Promise<TokenLimit[]>;

  /** An issue that the user named. It is trusted, unless a stranger edited it after `namedAt`. */
  issue(number: number, namedAt?: string): Promise<Issue>;
  /** The open issues that carry this label, oldest first, trusted or not. */
  labelledIssues(label: string): Promise<Issue[]>;

  /** The pull request from this branch of ours: the open one, or else the latest. */
  findPullRequest(branch: string): Promise<PullRequest | null>;
  /** The open ones that the token's own user opened from a branch of our remote, oldest first. */
  ownPullRequests(): Promise<PullRequest[]>;
  /** If the branch has an open pull request already, that one is returned. */
  createPullRequest(request: NewPullRequest): Promise<PullRequest>;
  pullRequest(number: number): Promise<PullRequest>;
  updateBody(number: number, body: string): Promise<void>;
  /** While a pull request is in a merge queue, its branch takes no push. */
  isQueued(number: number): Promise<boolean>;

  /** The latest result of each check on a commit, or on the tip of a branch. `verdictOnChecks` sums them up. */
  checks(ref: string): Promise<Check[]>;
  /** The checks that this base requires, and that are not among these. */
  missingChecks(base: string, checks: Check[]): Promise<string[]>;
  /** The job's whole log, or null where the forge has none, as for an outside service. */
  log(check: Check): Promise<string | null>;

  /** Comments of all three kinds, oldest first, without our own replies. */
  comments(number: number): Promise<ForgeComment[]>;
  /** Looks first, and does nothing if the comment has our reply. Pass a model's words through `inert`. */
  reply(number: number, to: Pick<ForgeComment, 'id'>, text: string): Promise<void>;

  /** The most characters in a body. */
  bodyLimit: number;
}

/** What a token cannot do, though most work goes through without it. */
export type TokenLimit = 'reads_no_logs' | 'edits_no_workflows';

export interface Access {
  /** The token's user. Null for the token of an app or a CI job. */
  login: string | null;
  /** `owner/name` of the repository that holds the issues and the pull requests. */
  repository: string;
  defaultBranch: string;
  /** The branch that new pull requests go to. */
  base: string;
  /** Set when the remote is a fork of `repository`. Git fetches the base from `upstreamUrl`. */
  fork: { repository: string; upstreamUrl: string } | null;
}

export interface Issue {
  number: number;
  url: string;
  state: 'open' | 'closed';
  author: string;
  title: string;
  /** Only what a reader sees. Empty if the issue is not trusted. */
  body: string;
  /** The body stops at a tag that is never closed, though the forge may show more. */
  isCut: boolean;
  /** What those with write access have said under it, oldest first. */
  comments: { author: string; body: string }[];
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
  title: string;
  /** As stored, HTML comments included. Not for a model, since others can edit it. */
  body: string;
  branch: string;
  /** This can lag a moment behind a push. */
  headCommit: string;
  base: string;
  /** Null while the forge does not know. Gitea also says false while it checks, so let git confirm a conflict. */
  mergeable: boolean | null;
}

export interface Check {
  /** New each time that the check runs. */
  id: string;
  name: string;
  /** The same on every commit, so that it can be compared with the base's. It tells apart checks that share a name. */
  job: string;
  commit: string;
  /** A check that was cancelled says nothing of the code. */
  state: 'pending' | 'passed' | 'failed' | 'cancelled' | 'skipped';
  /** What the check says of itself. */
  summary: string;
  url: string | null;
}

/** A commit is not green while no check has run on it, or one was cancelled, or a required one is `missing`. */
export function verdictOnChecks(
  checks: Check[],
  missing: string[] = [],
): 'none' | 'pending' | 'incomplete' | 'red' | 'green' {
  const has = (state: Check['state']) => checks.some((check) => check.state === state);
  if (has('failed')) return 'red';
  if (has('pending')) return 'pending';
  if (has('cancelled') || missing.length > 0) return 'incomplete';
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
  /** The author is a listed bot. */
  isBot: boolean;
  /** Only what a reader sees, and never empty. */
  body: string;
  createdAt: string;
  /** The commit that was reviewed. Null in the conversation. */
  commit: string | null;
  /** Where a line comment is. Lines count in `commit`. `line` is null for a whole file or a removed line. */
  place: { path: string; startLine: number | null; line: number | null; diff: string } | null;
  /** What came before it in its thread, with our replies. `body` is null where the author is not trusted. */
  thread: { author: string; body: string | null }[];
  /** Why it asks for no work. Null if it may. */
  needless: 'dismissed' | 'resolved' | 'praise' | null;
  /** What a review decided. Null for the other kinds, and for a review that only comments. */
  verdict: 'approved' | 'changes_requested' | null;
  /** The token's own user has replied to it, through harness. */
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
