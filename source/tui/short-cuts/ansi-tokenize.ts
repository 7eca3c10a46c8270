// The build puts this in the place of @alcalzone/ansi-tokenize, which Ink calls for each row of each frame.
import {
  type AnsiCode,
  tokenize as realTokenize,
  reduceAnsiCodesIncremental,
  type StyledChar,
  type Token,
} from '@alcalzone/ansi-tokenize';
import { COLOUR_CODE, isSimple, remembering } from './plain-text.ts';

/** @public Ink imports it. */
export { styledCharsToString } from '@alcalzone/ansi-tokenize';

const tokensOf = remembering(realTokenize);

/** @public Simple text has the same tokens as its codes and characters have one by one, and those are remembered. */
export function tokenize(text: string): Token[] {
  const parts = text.split(COLOUR_CODE);
  if (!parts.every((part, index) => index % 2 === 1 || isSimple(part))) return realTokenize(text);
  const tokens: Token[] = [];
  for (const [index, part] of parts.entries()) {
    for (const piece of index % 2 === 1 ? [part] : part) for (const token of tokensOf(piece)) tokens.push(token);
  }
  return tokens;
}

/** @public The real one copies the styles for each character, which on Node 20 makes garbage that is slow to collect. */
export function styledCharsFromTokens(tokens: Token[]): StyledChar[] {
  const characters: StyledChar[] = [];
  let styles: AnsiCode[] = [];
  for (const token of tokens) {
    if (token.type === 'ansi') styles = reduceAnsiCodesIncremental(styles, [token]);
    if (token.type === 'char')
      characters.push({ type: 'char', value: token.value, fullWidth: token.fullWidth, styles });
  }
  return characters;
}
