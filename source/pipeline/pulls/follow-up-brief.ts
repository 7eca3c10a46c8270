// A follow-up as a feature, which is how Lucy and Peter are told of it.

import { z } from 'zod';
import type { Attempt } from '../../model/attempt.ts';
import type { Feature } from '../../model/board.ts';
import type { FollowUpItem } from '../../model/pull-events.ts';
import type { FollowUp, Pull } from '../../model/pulls.ts';
import { commentsIn, findFollowUp, openedOf, sprintOf } from '../../model/pulls.ts';
import { lucyWithReplies, replySchemas } from '../../model/replies.ts';
import type { History, State } from '../../model/state.ts';
import { bullets, fenced, joinParts, section } from '../../text/markdown.ts';
import { clip, oneLine } from '../../text/printable.ts';
import type { Brief } from '../turns/job.ts';

const BACKGROUND_LIMIT = 6000;

const ABOUT_COMMENTS = [
  'For each comment, make the change that it asks for. If it is a question, answer it and change nothing for it.',
  'If it asks for what is wrong, unsafe or beyond this pull request, say why and change nothing for it.',
  "Put an answer to each in `replies`, by the comment's number. It is posted under the comment, so write to its author,",
  'in a few sentences, and say only what is true of the code as you leave it.',
].join(' ');
const ABOUT_CHECKS = [
  "The check ran on the forge's machines, and may differ from the gates here. Fix the cause that its log shows.",
  'If the cause is not in the code, such as an outage or a flaky test, change nothing and say so in `summary`.',
].join(' ');

export function followUpFeature({ state, receipts }: History, pull: Pull, followUp: FollowUp): Feature {
  const { key, id, items, head } = followUp;
  const { number, base } = openedOf(pull);
  const comments = commentsIn(followUp);
  const has = (kind: FollowUpItem['kind']) => items.some((item) => item.kind === kind);
  const built = pull.features.map((feature) => {
    const criteria = receipts.get(feature.key)?.review?.criteria ?? [];
    return [oneLine(feature.title), ...criteria.map(({ text }) => `  - ${oneLine(text)}`)].join('\n');
  });
  const replies = state.attempts[key]?.lucy?.replies ?? [];

  const describe = (item: FollowUpItem) => {
    if (item.kind === 'conflict')
      return { criterion: `The conflicts with ${base} are resolved, and what both sides meant is kept`, text: '' };
    if (item.kind === 'check') {
      const name = oneLine(item.name);
      return {
        criterion: `The cause of the red check "${name}" is fixed, with no check weakened`,
        text: section(`The check "${name}" is red`, fenced(item.log) || 'It has no log.'),
      };
    }
    const position = comments.indexOf(item) + 1;
    const { author, body, commit, place } = item;
    const where = place ? `, on ${oneLine(place.path)}${place.line === null ? '' : `:${place.line}`}` : '';
    return {
      criterion: `Comment ${position} has the change that it asks for, or else a true answer that needs none`,
      text: section(
        `Comment ${position}, by ${oneLine(author)}${where}`,
        commit !== null &&
          head !== null &&
          commit !== head &&
          'It was written on an earlier commit, so the code may have changed since.',
        place && fenced(place.diff, 'diff'),
        fenced(body, 'markdown'),
      ),
    };
  };
  const described = items.map(describe);

  return {
    key,
    id,
    sprint: sprintOf(pull),
    title: titleOf(followUp, base),
    description: joinParts(
      `Pull request ${number} is open, and the folder holds its branch. This is one round of work on it.`,
      section('What the pull request does, and must go on doing', clip(bullets(built), BACKGROUND_LIMIT)),
      ...described.map(({ text }) => text),
    ),
    criteria: described.map(({ criterion }) => criterion),
    notes: joinParts(
      has('comment') && ABOUT_COMMENTS,
      has('check') && ABOUT_CHECKS,
      replies.length > 0 &&
        `Lucy's replies so far:\n${bullets(replies.map(({ comment, text }) => `To comment ${comment}: ${oneLine(text)}`))}`,
    ),
    fingerprint: key,
    status: 'in_progress',
    blockedReason: null,
    priority: 0,
    dependencies: [],
    files: [],
    held: false,
    cancelled: false,
    fault: null,
  };
}

/** It becomes the commit's subject, so it holds no text from the forge, which could close an issue. */
function titleOf({ items }: FollowUp, base: string): string {
  const kinds = new Set(items.map(({ kind }) => kind));
  if (kinds.has('conflict')) return `Fix: resolve the conflicts with ${base}`;
  const parts = [kinds.has('check') && 'make the red checks pass', kinds.has('comment') && 'address the review'];
  return `Fix: ${parts.filter(Boolean).join(' and ')}`;
}

/** What Lucy's brief gains when there are comments. A reply from an earlier round stands until she gives another. */
export function repliesToComments(state: State, { key, lucy }: Attempt): Omit<Brief, 'text'> | null {
  const found = findFollowUp(state, key);
  if (!found || commentsIn(found.followUp).length === 0) return null;
  return {
    replySchema: replySchemas.lucy.extend({ replies: z.array(z.object({ comment: z.number(), text: z.string() })) }),
    accept(given) {
      const reply = lucyWithReplies.parse(given);
      const all = [...(lucy?.replies ?? []), ...(reply.replies ?? [])];
      const replies = [...new Map(all.map((one) => [one.comment, one])).values()];
      return { persona: 'lucy', reply: { ...reply, replies } };
    },
  };
}
