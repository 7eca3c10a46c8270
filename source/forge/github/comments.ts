import { z } from 'zod';
import { HOUR } from '../cache.ts';
import {
  commentsAmong,
  conversationComment,
  type Posted,
  postedAs,
  replyInConversation,
  replyInThread,
  unanswered,
  written,
} from '../comments.ts';
import { on } from '../failures.ts';
import type { ForgeComment } from '../forge.ts';
import { login } from '../repository.ts';
import { type GitHubApi, pageOf } from './api.ts';

const lineComment = conversationComment.extend({
  pull_request_review_id: z.number().nullable(),
  in_reply_to_id: z.number().nullish(),
  path: z.string(),
  diff_hunk: z.string(),
  side: z.string().nullish(),
  start_side: z.string().nullish(),
  original_start_line: z.number().nullish(),
  original_line: z.number().nullish(),
  original_commit_id: z.string(),
  subject_type: z.string().nullish(),
});
/** One that is not submitted is a draft of the token's user. */
const review = written.extend({
  state: z.string(),
  commit_id: z.string().nullable(),
  submitted_at: z.string().nullish(),
});
const VERDICTS: Record<string, ForgeComment['verdict']> = {
  APPROVED: 'approved',
  CHANGES_REQUESTED: 'changes_requested',
};

const REVIEWERS = `
  query ($owner: String!, $repo: String!, $number: Int!) {
    repository(owner: $owner, name: $repo) {
      pullRequest(number: $number) { reviews(last: 100) { nodes { author { login } authorCanPushToRepository } } }
    }
  }`;
const reviewer = z.object({ author: login, authorCanPushToRepository: z.boolean() });
const reviewers = z.object({ pullRequest: z.object({ reviews: z.object({ nodes: z.array(reviewer) }) }) });

const THREADS = `
  query ($owner: String!, $repo: String!, $number: Int!, $after: String) {
    repository(owner: $owner, name: $repo) {
      pullRequest(number: $number) {
        reviewThreads(first: 100, after: $after) {
          pageInfo { hasNextPage endCursor }
          nodes { isResolved comments(first: 1) { nodes { fullDatabaseId } } }
        }
      }
    }
  }`;
const thread = z.object({
  isResolved: z.boolean(),
  comments: z.object({ nodes: z.array(z.object({ fullDatabaseId: z.coerce.string() })) }),
});
const threads = z
  .object({ pullRequest: z.object({ reviewThreads: pageOf(thread) }) })
  .transform(({ pullRequest }) => pullRequest.reviewThreads);

export async function comments(api: GitHubApi, number: number): Promise<ForgeComment[]> {
  const { posted, people } = await read(api, number);
  const found = await commentsAmong(posted, people);
  const isDue = ({ place, trusted, answered, needless }: ForgeComment) => place && trusted && !answered && !needless;
  // Only GraphQL says that a thread is resolved, and it has no ETags, so it is asked only when that decides something.
  if (!found.some(isDue)) return found;
  const resolved = (await api.queryAll(threads, THREADS, { number }))
    .filter(({ isResolved }) => isResolved)
    .map(({ comments }) => comments.nodes[0]?.fullDatabaseId);
  const ids = new Set(posted.filter(({ threadId }) => threadId && resolved.includes(threadId)).map(({ id }) => id));
  return found.map((comment) => (ids.has(comment.id) ? { ...comment, needless: 'resolved' } : comment));
}

export async function reply(api: GitHubApi, number: number, id: string, words: string): Promise<void> {
  const { posted, people } = await read(api, number);
  const comment = await unanswered(posted, people, id);
  if (!comment) return;
  const post = (route: string, parameters: object) => api.request(z.unknown(), route, { number, ...parameters });
  const inConversation = () => post('POST /issues/{number}/comments', { body: replyInConversation(comment, words) });
  const inThread = (thread: string) =>
    post('POST /pulls/{number}/comments/{thread}/replies', { thread, body: replyInThread(comment, words) });
  // A thread takes no reply while the token's user has a review in draft.
  await (comment.threadId
    ? inThread(comment.threadId).catch(on(['rejected', 'not_found'], inConversation))
    : inConversation());
}

async function read(api: GitHubApi, number: number) {
  const conversation = await api.list(z.array(conversationComment), 'GET /issues/{number}/comments', { number });
  const reviews = await api.list(z.array(review), 'GET /pulls/{number}/reviews', { number });
  // Each comment on a line belongs to a review.
  const lines =
    reviews.length > 0 ? await api.list(z.array(lineComment), 'GET /pulls/{number}/comments', { number }) : [];

  const posted: Posted[] = [
    ...conversation.map((comment) => postedAs('conversation', comment, comment.created_at)),
    ...reviews.flatMap((review) =>
      review.submitted_at
        ? {
            ...postedAs('review', review, review.submitted_at),
            commit: review.commit_id,
            verdict: VERDICTS[review.state] ?? null,
            needless: dismissalOf(review),
          }
        : [],
    ),
    ...lines.flatMap((line) => {
      const review = reviews.find(({ id }) => id === line.pull_request_review_id);
      return review && !review.submitted_at ? [] : onLine(line, review);
    }),
  ];
  const latest = reviews.at(-1)?.id;
  const people = await api.people(
    async (login) => latest !== undefined && (await writersAmongReviewers(api, number, latest)).includes(login),
  );
  return { posted, people };
}

type Review = z.infer<typeof review>;

const dismissalOf = (review?: Review) => (review?.state === 'DISMISSED' ? ('dismissed' as const) : null);

function onLine(comment: z.infer<typeof lineComment>, review?: Review): Posted {
  const line = (comment.side !== 'LEFT' && comment.subject_type !== 'file' && comment.original_line) || null;
  const startLine = (line && comment.start_side !== 'LEFT' && comment.original_start_line) || null;
  return {
    ...postedAs('line', comment, comment.created_at),
    // Copilot has one login on its reviews, and another on their lines.
    author: review?.user ?? comment.user,
    // `commit_id` and `line` move along with each push.
    commit: comment.original_commit_id,
    place: { path: comment.path, startLine, line, diff: comment.diff_hunk },
    needless: dismissalOf(review),
    // A thread is known by its first comment, the only one that takes a reply.
    threadId: String(comment.in_reply_to_id ?? comment.id),
  };
}

/** The one place where GitHub tells a contributor who can push. GraphQL has no ETags, so it is asked once a review. */
function writersAmongReviewers(api: GitHubApi, number: number, latestReview: number): Promise<string[]> {
  const { cache, location } = api.connection;
  return cache.remember(`reviewers ${location.url} ${latestReview}`, z.array(z.string()), 24 * HOUR, async () => {
    const { nodes } = (await api.query(reviewers, REVIEWERS, { number })).pullRequest.reviews;
    return nodes.flatMap(({ author, authorCanPushToRepository }) => (authorCanPushToRepository && author) || []);
  });
}
