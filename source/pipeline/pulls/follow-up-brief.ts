// What Lucy and Peter are told of a follow-up.

import type { Assignment } from '../../model/board.ts';
import type { CommentItem, FollowUpItem } from '../../model/pull-events.ts';
import { commentsIn, openedOf } from '../../model/pulls.ts';
import type { History } from '../../model/state.ts';
import { bullets, fenced, joinParts, section } from '../../text/markdown.ts';
import { clip, oneLine } from '../../text/printable.ts';
import { followUpOf, identityOfFollowUp } from './events.ts';

const BACKGROUND_LIMIT = 6000;
const SUGGESTION = /^\s*(`{3,}|~{3,})suggestion/m;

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

export function assignmentOf({ state, receipts }: History, key: string): Assignment {
  const { pull, followUp } = followUpOf(state, key);
  const { items, head } = followUp;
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
    const { author, body, commit, place, thread } = item;
    const where = place ? `, on ${describePlace(place)}` : '';
    return {
      criterion: `Comment ${position} has the change that it asks for, or else a true answer that needs none`,
      text: section(
        `Comment ${position}, by ${oneLine(author)}${where}`,
        commit !== null &&
          head !== null &&
          commit !== head &&
          'It was written on an earlier commit, so the code may have changed since.',
        place && fenced(place.diff, 'diff'),
        ...thread.map(describeEarlier),
        thread.length > 0 && 'The comment itself, which follows those:',
        fenced(body, 'markdown'),
        place && SUGGESTION.test(body) && `Its suggestion is to replace all of ${describePlace(place)}.`,
      ),
    };
  };
  const described = items.map(describe);

  return {
    ...identityOfFollowUp(pull, followUp),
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
    files: [],
    wantsReplies: comments.length > 0,
    // A resolved conflict brings no test of its own, so it is the whole pull request that is proven again.
    provenFrom: followUp.merging,
  };
}

function describePlace({ path, startLine, line }: NonNullable<CommentItem['place']>): string {
  const lines = [startLine, line].filter((number) => number !== null).join('-');
  return lines ? `${oneLine(path)}:${lines}` : oneLine(path);
}

function describeEarlier({ author, body }: CommentItem['thread'][number]): string {
  if (body === null) return 'Earlier in its thread is a comment by someone without write access, which is left out.';
  return `Earlier in its thread, ${oneLine(author)} wrote:\n${fenced(body, 'markdown')}`;
}
