import { counted, estimated, type Usage } from '../model/usage.ts';

export const MEGABYTE = 1024 * 1024;

const MULTIPLIERS: Record<string, number> = { '': 1, k: 1e3, m: 1e6, b: 1e9 };

/** Reads `500k`, `2M` or `1500`; null if the text is not a positive amount. */
export function parseTokens(text: string): number | null {
  const [, digits, unit = ''] = /^(\d+(?:\.\d+)?)\s*([kmb]?)$/.exec(text.trim().toLowerCase()) ?? [];
  const tokens = Math.round(Number(digits) * (MULTIPLIERS[unit] ?? 1));
  return tokens > 0 && Number.isSafeInteger(tokens) ? tokens : null;
}

export function parseUsd(text: string): number | null {
  const usd = Number(/^\$?(\d*\.?\d+)$/.exec(text.trim())?.[1]);
  return usd > 0 ? usd : null;
}

export function formatTokens(tokens: number): string {
  if (tokens < 1000) return String(Math.round(tokens));
  if (tokens < 9950) return `${Number((tokens / 1e3).toFixed(1))}k`;
  if (tokens < 999_500) return `${Math.round(tokens / 1e3)}k`;
  return `${Number((tokens / 1e6).toFixed(1))}M`;
}

/** The tokens that count toward a budget, with a tilde if some are an estimate. */
export function formatCounted(usage: Usage): string {
  return `${estimated(usage) > 0 ? '~' : ''}${formatTokens(counted(usage))}`;
}

export function formatUsd(usd: number | null): string {
  if (usd === null) return 'cost unknown';
  return `$${usd.toFixed(usd > 0 && usd < 0.01 ? 4 : 2)}`;
}

export function formatDuration(milliseconds: number): string {
  const seconds = Math.max(0, Math.round(milliseconds / 1000));
  if (seconds < 60) return `${seconds}s`;
  const minutes = Math.floor(seconds / 60);
  return minutes < 60 ? `${minutes}m` : `${Math.floor(minutes / 60)}h${String(minutes % 60).padStart(2, '0')}m`;
}

export function plural(count: number, noun: string, nouns = `${noun}s`): string {
  return `${count} ${count === 1 ? noun : nouns}`;
}

/** The first items, and a last one that counts the rest. */
export function firstOf(items: string[], limit: number): string[] {
  return items.length > limit ? [...items.slice(0, limit), `and ${items.length - limit} more`] : items;
}

/** Such as "a, b, c, d, e and 2 more". */
export function nameSome(names: string[], limit = 5): string {
  return names.slice(0, limit).join(', ') + (names.length > limit ? ` and ${names.length - limit} more` : '');
}

/** The most that any text may take of the room, so that the short ones stay whole and the long ones share the rest. */
export function longestShare(texts: string[], room: number): number {
  const lengths = texts.map(({ length }) => length);
  let left = room;
  for (const [index, length] of lengths.toSorted((one, other) => one - other).entries()) {
    const share = Math.floor(left / (lengths.length - index));
    if (length > share) return share;
    left -= length;
  }
  return room;
}

/** Hours and minutes, in local time. */
export function formatClock(time: number): string {
  return new Date(time).toTimeString().slice(0, 5);
}

/** Local time as `YYYY-MM-DD HH:MM:SS`. */
export function localTime(): string {
  const now = new Date();
  return new Date(now.getTime() - now.getTimezoneOffset() * 60_000).toISOString().slice(0, 19).replace('T', ' ');
}

export function today(): string {
  return localTime().slice(0, 10);
}
