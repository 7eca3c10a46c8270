// The build puts this in the place of string-width, for Ink too. The real one takes 40 ms to load its emoji tables,
// and runs five patterns on each character of a row that is not pure ASCII, as no row with a border is.
import type realStringWidth from 'string-width';
import { isPlain } from '../text/glyphs.ts';
import { COLOUR_CODE, isSimple, remembering } from './plain-text.ts';

let real: typeof realStringWidth | undefined;
function measure(...args: Parameters<typeof realStringWidth>): number {
  real ??= require('string-width').default as typeof realStringWidth;
  return real(...args);
}
const columnsOf = remembering(measure);

export default function stringWidth(...[styled, options]: Parameters<typeof realStringWidth>): number {
  if (options?.ambiguousIsNarrow === false) return measure(styled, options);
  const text = options?.countAnsiEscapeCodes ? styled : styled.replace(COLOUR_CODE, '');
  if (isPlain(text)) return text.length;
  return isSimple(text)
    ? text.split('').reduce((sum, character) => sum + columnsOf(character), 0)
    : measure(styled, options);
}
