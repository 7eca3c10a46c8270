// Our reply names its comment in an HTML comment. That is how it is known again, even under a maintainer's own token.

import { z } from 'zod';
import { clip } from '../text/printable.ts';
import { type ForgeComment, ForgeError, type Issue } from './forge.ts';
import { isOnlyPraise } from './praise.ts';
import { login, text } from './repository.ts';
import type { People } from './trust.ts';
import { plainText, readPage, visibleText } from './visible-text.ts';

/** A comment as the forge has it. `author` is null for an account that is gone. */
export interface Posted extends Omit<ForgeComment, 'author' | 'trusted' | 'isBot' | 'thread' | 'answered'> {
  author: string | null;
  /** The comments of a thread share this. */
  threadId: string | null;
}

/** What every kind of comment has, on both forges. */
export const written = z.object({ id: z.number(), user: login, body: text, html_url: text });
export const conversationComment = written.extend({ created_at: z.string() });

export function postedAs(
  kind: ForgeComment['kind'],
  { id, user, body, html_url }: z.infer<typeof written>,
  createdAt: string,
): Posted {
  return {
    id: `${kind}-${id}`,
    kind,
    url: html_url,
    author: user,
    body,
    createdAt,
    commit: null,
    place: null,
    verdict: null,
    needless: null,
    threadId: null,
  };
}

const MARK = /^<!-- harness: reply to ([a-z]+-\d+) -->/;
const LONGEST_REPLY = 60_000;

export const hasReplyMark = (body: string): boolean => MARK.test(body);

export async function commentsAmong(posted: Posted[], people: People): Promise<ForgeComment[]> {
  const { others, answered } = await withoutReplies(posted, people);
  const [comments, threads] = [[] as ForgeComment[], new Map<string | null, ForgeComment['thread']>()];
  for (const one of posted.toSorted((one, other) => Date.parse(one.createdAt) - Date.parse(other.createdAt))) {
    const { threadId, ...comment } = one;
    if (!comment.body.trim()) continue;
    const isOurs = !others.includes(one);
    const trusted = isOurs || (await people.isTrusted(comment.author));
    // A stranger's words are only shown to the user, and could be made to keep a parser busy.
    const body = trusted ? visibleText(comment.body, { isTrusted: true }) : plainText(comment.body);
    if (!body) continue;
    const [author, thread] = [comment.author ?? 'ghost', threads.get(threadId) ?? []];
    if (threadId !== null) threads.set(threadId, [...thread, { author, body: trusted ? body : null }]);
    if (isOurs) continue;
    const needless = comment.needless ?? (trusted && isOnlyPraise(body) ? 'praise' : null);
    const standing = { trusted, isBot: people.isBot(author), needless, answered: answered.has(comment.id) };
    comments.push({ ...comment, author, body, thread, ...standing });
  }
  return comments;
}

/** An issue's words, as far as a model may read them. */
export async function issueText(
  people: People,
  { author, title, body, distrust }: Pick<Issue, 'title' | 'body' | 'distrust'> & { author: string | null },
  readComments: () => Promise<z.infer<typeof written>[]>,
): Promise<Pick<Issue, 'author' | 'title' | 'body' | 'isCut' | 'comments' | 'distrust'>> {
  const heading = { author: author ?? 'ghost', title: plainText(title), distrust };
  if (distrust !== null) return { ...heading, body: '', isCut: false, comments: [] };
  const comments = [];
  for (const { user, body } of await readComments()) {
    const seen = (await people.mayDirect(user)) && visibleText(body, { isTrusted: true });
    if (user && seen) comments.push({ author: user, body: seen });
  }
  const { text, isCut } = readPage(body, { isTrusted: await people.mayDirect(author) });
  return { ...heading, body: text, isCut, comments };
}

/** The comment with this id, unless it has our reply. */
export async function unanswered<T extends Posted>(posted: T[], people: People, id: string): Promise<T | null> {
  if ((await withoutReplies(posted, people)).answered.has(id)) return null;
  const comment = posted.find((comment) => comment.id === id);
  if (!comment) throw new ForgeError({ kind: 'not_found', message: `The comment ${id} has been deleted.` });
  return comment;
}

export function replyInThread({ id }: Posted, words: string): string {
  return `<!-- harness: reply to ${id} -->\n\n${clip(words, LONGEST_REPLY)}`;
}

/** The conversation has no threads, so there a reply links to its comment. */
export function replyInConversation(comment: Posted, words: string): string {
  return replyInThread(comment, `In reply to [this comment](${comment.url}):\n\n${words}`);
}

async function withoutReplies(posted: Posted[], people: People) {
  const [others, answered] = [[] as Posted[], new Set<string>()];
  for (const comment of posted) {
    const id = MARK.exec(comment.body)?.[1];
    if (id && people.isUs(comment.author)) answered.add(id);
    // A reply by a colleague's harness is left out: it does not count as our answer, and it asks for no work.
    else if (!id || !(await people.mayDirect(comment.author))) others.push(comment);
  }
  return { others, answered };
}
