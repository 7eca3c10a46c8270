import { z } from 'zod';
import {
  commentsAmong,
  conversationComment,
  hasReplyMark,
  type Posted,
  postedAs,
  replyInConversation,
  replyInThread,
  unanswered,
  written,
} from '../comments.ts';
import type { ForgeComment } from '../forge.ts';
import { login, text } from '../repository.ts';
import type { GiteaApi } from './api.ts';

const lineComment = conversationComment.extend({
  path: z.string(),
  diff_hunk: text,
  position: z.number(),
  original_position: z.number(),
  /** Only Forgejo has comments on several lines. */
  extra_lines_count: z.number().default(0),
  resolver: login,
});
const review = written.extend({
  state: z.string(),
  commit_id: text,
  submitted_at: z.string(),
  dismissed: z.boolean(),
  comments_count: z.number(),
});
const VERDICTS: Record<string, ForgeComment['verdict']> = {
  APPROVED: 'approved',
  REQUEST_CHANGES: 'changes_requested',
};

/** `anchor` is what puts another comment in the same thread. */
type Anchored = Posted & { anchor?: { path: string; new_position: number; old_position: number } };

export async function comments(api: GiteaApi, number: number): Promise<ForgeComment[]> {
  const { posted } = await read(api, number);
  return commentsAmong(
    posted.map(({ anchor: _, ...comment }) => comment),
    await api.people(),
  );
}

export async function reply(api: GiteaApi, number: number, id: string, words: string): Promise<void> {
  const { posted, pending } = await read(api, number);
  const comment = await unanswered(posted, await api.people(), id);
  if (!comment) return;
  // A reply on a line is a review, and would take along what the token's user has not yet submitted.
  const isLeftOver = pending?.lines.length && pending.lines.every(({ body }) => hasReplyMark(body));
  if (pending && isLeftOver)
    await api.request(z.unknown(), 'DELETE /pulls/{number}/reviews/{id}', { number, id: pending.id });
  if (comment.anchor && (!pending || isLeftOver)) {
    const comments = [{ ...comment.anchor, body: replyInThread(comment, words) }];
    await api.request(z.unknown(), 'POST /pulls/{number}/reviews', {
      number,
      event: 'COMMENT',
      commit_id: comment.commit,
      comments,
    });
  } else {
    await api.request(z.unknown(), 'POST /issues/{number}/comments', {
      number,
      body: replyInConversation(comment, words),
    });
  }
}

const threadOf = ({ path, position, original_position }: z.infer<typeof lineComment>) =>
  `${position} ${original_position} ${path}`;

async function read(api: GiteaApi, number: number) {
  const { self } = await api.repositories();
  const conversation = await api.list(z.array(conversationComment), 'GET /issues/{number}/comments', { number });
  const posted: Anchored[] = conversation.map((comment) => postedAs('conversation', comment, comment.created_at));
  let pending = null;

  const reviews = await api.list(z.array(review), 'GET /pulls/{number}/reviews', { number });
  for (const one of reviews) {
    const { id, state, dismissed, comments_count } = one;
    const commit = one.commit_id || null;
    const lines = comments_count
      ? await api.request(z.array(lineComment), 'GET /pulls/{number}/reviews/{id}/comments', { number, id })
      : [];
    if (state === 'PENDING') {
      if (one.user === self) pending = { id, lines };
      continue;
    }
    // Gitea itself dismisses a review when its author asks for more changes, which withdraws nothing.
    const isAddedTo = reviews.some(
      (later) => later.id > id && later.user === one.user && later.state === 'REQUEST_CHANGES' && !later.dismissed,
    );
    const needless = dismissed && !isAddedTo ? 'dismissed' : null;
    // Only the first comment of a thread names who resolved it.
    const resolved = lines.filter(({ resolver }) => resolver !== null).map(threadOf);
    posted.push({
      ...postedAs('review', one, one.submitted_at),
      commit,
      verdict: dismissed ? null : (VERDICTS[state] ?? null),
      needless,
    });
    for (const line of lines) {
      const { path, position, original_position, extra_lines_count: extra, diff_hunk } = line;
      posted.push({
        ...postedAs('line', line, line.created_at),
        commit,
        place: {
          path,
          startLine: (extra && position) || null,
          line: position ? position + extra : null,
          diff: diff_hunk,
        },
        needless: resolved.includes(threadOf(line)) ? 'resolved' : needless,
        threadId: threadOf(line),
        anchor: { path, new_position: position, old_position: original_position },
      });
    }
  }
  return { posted, pending };
}
