// The build puts this in the place of @alcalzone/ansi-tokenize, which Ink calls for each row of each frame.
import {
  type AnsiCode,
  tokenize as realTokenize,
  reduceAnsiCodesIncremental,
  type StyledChar,
  type Token,
} from '@alcalzone/ansi-tokenize';
import { isPlain } from '../text/glyphs.ts';

/** @public Ink imports it. */
export { styledCharsToString } from '@alcalzone/ansi-tokenize';

// biome-ignore lint/suspicious/noControlCharactersInRegex: rows hold colour codes
const CODE_OR_NEWLINE = /(\u001b\[[\d;]*m|\n)/;
const codes = new Map<string, Token[]>();

function tokensOfCode(code: string): Token[] {
  const tokens = codes.get(code) ?? realTokenize(code);
  codes.set(code, tokens);
  return tokens;
}

/**
 * The real one makes a token of each character. This keeps a stretch of plain text as one, which Ink places as one
 * wide character. The frame is the same as long as no box is clipped or drawn over another.
 */
export function tokenize(text: string): Token[] {
  const tokens: Token[] = [];
  for (const [index, value] of text.split(CODE_OR_NEWLINE).entries()) {
    if (index % 2 === 1) tokens.push(...tokensOfCode(value));
    else if (!isPlain(value)) tokens.push(...realTokenize(value));
    else if (value !== '') tokens.push({ type: 'char', value, fullWidth: false });
  }
  return tokens;
}

/** The real one spreads each token into a new object, which on Node 20 makes garbage that is slow to be collected. */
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
