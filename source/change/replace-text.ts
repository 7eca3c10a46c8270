import { isUtf8 } from 'node:buffer';
import { plural } from '../text/quantities.ts';
import type { Replacement } from './edit-plan.ts';
import { Refusal } from './refusal.ts';

const BOM = '\uFEFF';

export function replaceText(path: string, bytes: Buffer, replacements: Replacement[], maxBytes: number): string {
  if (!isUtf8(bytes)) throw new Refusal(`${path} is not UTF-8 text, and \`replace\` works only on that.`);
  const original = bytes.toString();
  const isCrlf = original.includes('\r\n') && !/(?<!\r)\n/.test(original);
  let text = original;

  for (const [index, given] of replacements.entries()) {
    const { oldText, newText, expectedOccurrences } = isCrlf ? withCrlf(given) : given;
    const subject = `${path}: replacement ${index + 1}`;
    if (oldText === '') throw new Refusal(`${subject} has an empty oldText.`);
    const pieces = text.split(oldText);
    const found = pieces.length - 1;
    if (found !== expectedOccurrences) {
      const expected = plural(expectedOccurrences, 'occurrence');
      throw new Refusal(`${subject} expected ${expected} of its oldText, and found ${found}.`);
    }
    if (text.length + found * (newText.length - oldText.length) > maxBytes) {
      throw new Refusal(`${subject} takes the file past the limit of ${maxBytes} bytes (maxFileBytes in --manifest).`);
    }
    text = pieces.join(newText);
  }
  return original.startsWith(BOM) && !text.startsWith(BOM) ? BOM + text : text;
}

/** A replacement with no carriage return of its own means the file's line ends. */
function withCrlf(replacement: Replacement): Replacement {
  const { oldText, newText } = replacement;
  if (oldText.includes('\r') || newText.includes('\r')) return replacement;
  return { ...replacement, oldText: oldText.replaceAll('\n', '\r\n'), newText: newText.replaceAll('\n', '\r\n') };
}
