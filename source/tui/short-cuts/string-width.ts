// The build puts this in the place of string-width, for Ink too. The real one takes 40 ms to load its emoji tables,
// and runs five patterns on each character of a row that is not pure ASCII, as no row with a border is.
import type realStringWidth from 'string-width';
import { isPlain } from '../text/glyphs.ts';
import { COLOUR_CODE, isSimple, remembering } from './plain-text.ts';

const measure: typeof realStringWidth = (text, options) => require('string-width').default(text, options);
const columnsOf = remembering(measure);

export default function stringWidth(...[styled, options]: Parameters<typeof realStringWidth>): number {
  if (options) return measure(styled, options);
  const text = styled.replace(COLOUR_CODE, '');
  if (isPlain(text)) return text.length;
  return isSimple(text) ? text.split('').reduce((sum, character) => sum + columnsOf(character), 0) : measure(styled);
}
