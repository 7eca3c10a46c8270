function splitId(id: string): { prefix: string; digits: string } | null {
  const match = /(?<!\d)(\d{1,15})[a-z]?$/.exec(id);
  return match?.[1] ? { prefix: id.slice(0, match.index), digits: match[1] } : null;
}

/** The number that ends an id such as `sprint-012` or `T020a`, else 0. */
export function numberIn(id: string): number {
  return Number(splitId(id)?.digits ?? 0);
}

/** Ids that look like `model`, numbered past all such ids in `taken`. */
export function idsLike(model: string, taken: (string | null)[], count: number): string[] {
  const { prefix, digits } = splitId(model) ?? { prefix: '', digits: '' };
  const highest = taken
    .map((id) => splitId(id ?? ''))
    .reduce((most, id) => (id?.prefix === prefix ? Math.max(most, Number(id.digits)) : most), 0);
  const width = digits.startsWith('0') ? digits.length : 0;
  return Array.from({ length: count }, (_, index) => prefix + String(highest + 1 + index).padStart(width, '0'));
}

/** Goes on from the last numbered id of `items`. Items that have no ids get none; `first` starts an empty list. */
export function continueIds(items: { id: string | null }[], count: number, first: string): (string | null)[] {
  const ids = items.map(({ id }) => id);
  if (ids.length > 0 && ids.every((id) => id === null)) return Array.from({ length: count }, () => null);
  return idsLike(ids.findLast((id) => splitId(id ?? '')) ?? first, ids, count);
}

/** An id as a number if the file's ids are numbers, as `model` shows. */
export function typedLike(model: unknown, id: string): string | number {
  return typeof model === 'number' && String(Number(id)) === id ? Number(id) : id;
}

/** Lower-case words of any script, safe in a file name. */
export function slug(name: string, separator: string): string {
  const words = [...name.toLowerCase()].slice(0, 40).join('');
  return words.match(/[\p{L}\p{N}]+/gu)?.join(separator) ?? 'sprint';
}
