import { printable } from '../../text/printable.ts';
import { type Line, type Size, span, windowAround, wrapAll } from '../text/line.ts';
import { typedBy } from './keypress.ts';

/** Text being typed, on either side of the cursor. */
export interface Field {
  before: string;
  after: string;
}

export const textOfField = ({ before, after }: Field): string => before + after;

const graphemes = new Intl.Segmenter();
const first = (text: string) => graphemes.segment(text).containing(0)?.segment ?? '';
const last = (text: string) => graphemes.segment(text).containing(text.length - 1)?.segment ?? '';

export function insert({ before, after }: Field, text: string): Field {
  return { before: before + printable(text.replace(/\r\n?/g, '\n')), after };
}

export function editField(field: Field, key: string): Field {
  const { before, after } = field;
  const lessBefore = before.slice(0, before.length - last(before).length);
  const lessAfter = after.slice(first(after).length);
  switch (key) {
    case 'Backspace':
      return { before: lessBefore, after };
    case 'Delete':
      return { before, after: lessAfter };
    case '←':
      return { before: lessBefore, after: last(before) + after };
    case '→':
      return { before: before + first(after), after: lessAfter };
    case 'Home':
    case 'Ctrl-A':
      return { before: '', after: before + after };
    case 'End':
    case 'Ctrl-E':
      return { before: before + after, after: '' };
    case 'Ctrl-U':
      return { before: '', after };
    case 'Ctrl-K':
      return { before, after: '' };
    case 'Ctrl-W':
      return { before: before.slice(0, before.trimEnd().search(/(?<!\S)\S*$/)), after };
    default:
      return insert(field, typedBy(key) ?? '');
  }
}

/** The rows around the cursor. */
export function fieldLines({ before, after }: Field, placeholder: string, { width, height }: Size): Line[] {
  // A long paste is kept whole, and only what could be in sight is laid out.
  const reach = width * height;
  const under = first(after).replace('\n', '');
  const above = before.slice(-reach).split('\n');
  const [rest = '', ...below] = after.slice(under.length, reach).split('\n');
  const tail = before + after === '' ? span(placeholder, 'muted') : span(rest);
  // Wrapping drops a plain space at the end of a row, and the cursor must stay.
  const current = [span(above.pop() ?? ''), span(under.trim() || '\u00a0', 'cursor'), tail];
  const rows = wrapAll(
    [...above.map((text) => [span(text)]), current, ...below.map((text) => [span(text)])],
    width - 2,
  );
  const cursor = rows.findIndex((row) => row.some(({ role }) => role === 'cursor'));
  const top = windowAround(cursor, rows.length, height);
  return rows.slice(top, top + height).map((row, index) => [span(index === 0 ? '❯ ' : '  ', 'key'), ...row]);
}
