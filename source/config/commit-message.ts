import { oneLine } from '../text/printable.ts';

export const PLACEHOLDERS = ['title', 'lower_title', 'id', 'sprint'];
export const FIX_PREFIX = 'Fix: ';

const PLACEHOLDER = /\{(\w+)\}/g;
const FEATURE_TYPE = /^feat(?=(\(.*?\))?:)/;

export function placeholdersIn(template: string): string[] {
  return [...template.matchAll(PLACEHOLDER)].map(([, name = '']) => name);
}

/** Each value is kept to one line, so none can add a trailer. */
export function commitMessageOf(template: string, feature: Record<'id' | 'title' | 'sprint', string>): string {
  const id = oneLine(feature.id);
  const isFix = feature.title.startsWith(FIX_PREFIX) && FEATURE_TYPE.test(template);
  const title = oneLine(isFix ? feature.title.slice(FIX_PREFIX.length) : feature.title) || id;
  const values: Record<string, string> = {
    id,
    title,
    lower_title: title.charAt(0).toLowerCase() + title.slice(1),
    sprint: oneLine(feature.sprint),
  };
  const form = isFix ? template.replace(FEATURE_TYPE, 'fix') : template;
  return `${form.replace(PLACEHOLDER, (whole, name: string) => values[name] ?? whole).trim()}\n\nFeature: ${id}`;
}
