// The build puts this in the place of string-width, for Ink too. The real one takes 40 ms to load its emoji tables,
// and runs five patterns on each character of a row that is not pure ASCII, as no row with a border is.
import { stripVTControlCharacters } from 'node:util';
import type realStringWidth from 'string-width';
import { isPlain } from '../text/glyphs.ts';
import { isSimple } from './segmenter.ts';

const known = new Map<string, number>();

const measure: typeof realStringWidth = (text, options) => require('string-width').default(text, options);

function columnsOf(character: string): number {
  const columns = known.get(character) ?? measure(character);
  known.set(character, columns);
  return columns;
}

export default function stringWidth(...[styled, options]: Parameters<typeof realStringWidth>): number {
  if (options) return measure(styled, options);
  const text = styled.includes('\u001b') ? stripVTControlCharacters(styled) : styled;
  if (isPlain(text)) return text.length;
  return isSimple(text) ? text.split('').reduce((sum, character) => sum + columnsOf(character), 0) : measure(text);
}
