import type { Account } from '../model/account.ts';
import { commitParagraph } from '../text/commit-body.ts';
import { oneLine } from '../text/printable.ts';

export const PLACEHOLDERS = ['title', 'lower_title', 'id', 'sprint'];
export const FIX_PREFIX = 'Fix: ';

const PLACEHOLDER = /\{(\w+)\}/g;
const FEATURE_TYPE = /^feat(?=(\(.*?\))?:)/;
const NAMES_A_FIX = /^(?:(?:bug ?|hot)?fix(?:es)?\s|bug:)/i;
const NOTES_KEPT = 5;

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
  const isFix = feature.title.startsWith(FIX_PREFIX) && FEATURE_TYPE.test(template);
  const title = oneLine(isFix ? feature.title.slice(FIX_PREFIX.length) : feature.title) || id;
  const values: Record<string, string> = {
    id,
    title,
    lower_title: title.charAt(0).toLowerCase() + title.slice(1),
    sprint: oneLine(feature.sprint),
  };
  const type = isFix ? 'fix' : account && (account.type ?? (NAMES_A_FIX.test(title) ? 'fix' : null));
  const form = template.replace(FEATURE_TYPE, type ?? 'feat');
  const head = form.replace(PLACEHOLDER, (whole, name: string) => values[name] ?? whole).trim();
  return [head, ...(account ? bodyOf(account) : []), `Feature: ${id}`].join('\n\n');
}

function bodyOf({ summary, notes }: Account): string[] {
  return [summary ?? '', ...notes.slice(0, NOTES_KEPT)].map(commitParagraph).filter(Boolean);
}
