// Our reply names its comment in an HTML comment. That is how it is known again, even under a maintainer's own token.

import { z } from 'zod';
import { clip } from '../text/printable.ts';
import { type ForgeComment, ForgeError } from './forge.ts';
import { login, text } from './repository.ts';
import { visibleText } from './text.ts';
import type { People } from './trust.ts';

/** A comment as the forge has it. `author` is null for an account that is gone. */
export type Posted = Omit<ForgeComment, 'author' | 'trusted' | 'answered'> & { author: string | null };

/** What every kind of comment has, on both forges. */
export const written = z.object({ id: z.number(), user: login, body: text, html_url: text });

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
  };
}

const MARK = /^<!-- harness: reply to ([a-z]+-\d+) -->/;
const LONGEST_REPLY = 60_000;

export const hasReplyMark = (body: string): boolean => MARK.test(body);

export async function commentsAmong(posted: Posted[], people: People): Promise<ForgeComment[]> {
  const { others, answered } = await withoutReplies(posted, people);
  const comments: ForgeComment[] = [];
  for (const comment of others.toSorted((one, other) => Date.parse(one.createdAt) - Date.parse(other.createdAt))) {
    const { id, author } = comment;
    const body = visibleText(comment.body);
    if (!body) continue;
    const trusted = await people.isTrusted(author);
    comments.push({ ...comment, author: author ?? 'ghost', body, trusted, answered: answered.has(id) });
  }
  return comments;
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
    // An app's token is not told its own login, and only an app's login ends so.
    const mayBeUs = people.self === null && comment.author?.endsWith('[bot]');
    if (id && (mayBeUs || (await people.mayDirect(comment.author)))) answered.add(id);
    else others.push(comment);
  }
  return { others, answered };
}
