import { blankBom } from './text-offsets.ts';

/**
 * The text with fenced code as dots and comments as spaces, so that a search finds only what is live, at its true
 * offset. A fence or comment that never closes hides nothing. No-break spaces, which come with pasted text, are spaces.
 */
export function maskMarkdown(source: string): string {
  const text = blankBom(source).replaceAll('\u00A0', ' ');
  const opener = /^[ \t]*(`{3,}(?=[^`\r\n]*$)|~{3,}|<!--)/gm;
  const neverClosed = new Set<string>();
  let [masked, done] = ['', 0];
  for (let match = opener.exec(text); match; match = opener.exec(text)) {
    const mark = match[1] ?? '';
    const kind = mark.charAt(0);
    if (neverClosed.has(kind)) continue;
    const closer = kind === '<' ? /-->/g : new RegExp(`^[ \\t]*${kind}{${mark.length},}[ \\t]*$`, 'gm');
    closer.lastIndex = opener.lastIndex;
    if (!closer.test(text)) {
      neverClosed.add(kind);
      continue;
    }
    const start = opener.lastIndex - mark.length;
    masked += text.slice(done, start) + (kind === '<' ? ' ' : '.').repeat(closer.lastIndex - start);
    done = closer.lastIndex;
    opener.lastIndex = done;
  }
  return masked + text.slice(done);
}

/** Text for one line of a list, which can open or close no heading, fence, quote or comment. */
export function inertLine(line: string): string {
  return line.replace(/`{3,}|~{3,}|<(?=!--)|(?<=--)>|^[#>]/g, (marks) => marks.replace(/./g, '\\$&'));
}
