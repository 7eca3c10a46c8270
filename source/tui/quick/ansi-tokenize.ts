// The build puts this in the place of @alcalzone/ansi-tokenize, which Ink calls for each row of each frame.
import { type AnsiCode, reduceAnsiCodesIncremental, type StyledChar, type Token } from '@alcalzone/ansi-tokenize';

/** @public Ink imports these. */
export { styledCharsToString, tokenize } from '@alcalzone/ansi-tokenize';

/** The real one clones each token and its styles. Here neighbours share theirs, which also makes them quick to compare. */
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
