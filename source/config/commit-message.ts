import wrapAnsi from 'wrap-ansi';
import type { Account } from '../model/account.ts';
import { COMMIT_TYPES } from '../model/replies.ts';
import { withoutClosings, withoutMentions } from '../text/closing.ts';
import { clip, oneLine } from '../text/printable.ts';

const WIDTH = 72;
const LONGEST_PARAGRAPH = 1500;

const TRAILER = /\b(Feature|Proof-Accepted|BREAKING[ -]CHANGES?|[a-z-]+-by):/gi;
const SKIPS_CI = /\[((?:skip|no)[ -](?:ci|actions)|(?:ci|actions)[ -]skip)\]/gi;

export const PLACEHOLDERS = ['title', 'lower_title', 'id', 'sprint'];
export const FIX_PREFIX = 'Fix: ';

const PLACEHOLDER = /\{(\w+)\}/g;
const FEATURE_TYPE = /^feat(?=(\(.*?\))?:)/;
/** A title may begin as a commit does, or with FIX_PREFIX. */
const OWN_TYPE = new RegExp(String.raw`^(Fix|${COMMIT_TYPES.join('|')})(\([\w ./-]+\))?: `);
const NAMES_A_FIX = /^(?:(?:bug ?|hot)?fix(?:es)?\s|bug:)/i;
const NOTES_KEPT = 5;
/** This leaves room for a type within the width. */
const LONGEST_SUBJECT = 62;
const TYPE_PREFIX = /^[a-z]+(?:\(.*?\))?!?: /;
const FIRST_CLAUSE =
  /^(?!(?:when|if|in|on|for|after|before)\b).{15,62}?(?=[.,;!?] |[。，；]| (?:so that|because|instead of|rather than|and then) )/i;
const LOOSE_END = /(?:,? (?:an?|the|and|or|but|of|to|in|on|for|with|that|is|it|when|so))*,?$/i;

export function placeholdersIn(template: string): string[] {
  return [...template.matchAll(PLACEHOLDER)].map(([, name = '']) => name);
}

/** Each value is kept to one line, so none can add a trailer. */
export function commitMessageOf(
  template: string,
  feature: Record<'id' | 'title' | 'sprint', string>,
  account?: Account,
): string {
  const id = oneLine(feature.id);
  const [prefix = '', ownType, ownScope = ''] = (FEATURE_TYPE.test(template) && OWN_TYPE.exec(feature.title)) || [];
  const given = oneLine(feature.title.slice(prefix.length)) || id;
  const title = given.endsWith('…') ? subjectFor(given, account) : given;
  const values: Record<string, string> = {
    id,
    title,
    lower_title: title.charAt(0).toLowerCase() + title.slice(1),
    sprint: oneLine(feature.sprint),
  };
  const type = ownType?.toLowerCase() ?? (account && (account.type ?? (NAMES_A_FIX.test(title) ? 'fix' : null)));
  const form = template.replace(FEATURE_TYPE, (feat, scope) => (type ?? feat) + (scope ? '' : ownScope));
  const head = form.replace(PLACEHOLDER, (whole, name: string) => values[name] ?? whole).trim();
  return [head, ...(account ? bodyOf(account) : []), `Feature: ${id}`].join('\n\n');
}

/** A title that was cut from a long request is no subject. Without Lucy's, its first clause stands for it. */
function subjectFor(cut: string, account?: Account): string {
  const own = inert(oneLine(account?.subject ?? ''))
    .replace(TYPE_PREFIX, '')
    .replace(/\.$/, '');
  if (own && own.length <= LONGEST_SUBJECT) return own;
  const clause = FIRST_CLAUSE.exec(cut)?.[0];
  if (clause) return clause;
  const [line = ''] = wrapAnsi(cut.slice(0, -1), LONGEST_SUBJECT, { hard: true }).split('\n');
  return line.replace(LOOSE_END, '');
}

function bodyOf({ summary, notes }: Account): string[] {
  return [summary ?? '', ...notes.slice(0, NOTES_KEPT)].map(commitParagraph).filter(Boolean);
}

function commitParagraph(text: string): string {
  return wrapAnsi(inert(oneLine(clip(text, LONGEST_PARAGRAPH))), WIDTH, { hard: true });
}

/** Rewords a model's text so that neither git, a forge nor harness finds an instruction in the commit message. */
function inert(line: string): string {
  return (
    withoutMentions(withoutClosings(line))
      .replace(TRAILER, '$1 -')
      .replace(SKIPS_CI, '($1)')
      // To `git am`, this line ends the message.
      .replace(/(?<!\S)-{3,}/g, '--')
  );
}
