/** Every character beyond ASCII that the screens draw. Each is one column wide. */
const GLYPHS = '─│╭╮╰╯✓✗●○◆▸❯•·…−→←↑↓█░▁▂▃▄▅▆▇';
const STAND_INS = '-|+++++x*o!>>*-~-><^v#._.-=+*%';
const GLYPH = new RegExp(`[${GLYPHS}]`, 'g');
const PLAIN = new RegExp(`^[ -~\u00a0${GLYPHS}]*$`);

/** Nothing but printable ASCII and our own glyphs, as most text is: harmless, and one column a character. */
export function isPlain(text: string): boolean {
  return PLAIN.test(text);
}

/** One character for one, so that nothing moves. */
export function toAscii(text: string): string {
  return text.replace(GLYPH, (glyph) => STAND_INS.charAt(GLYPHS.indexOf(glyph)));
}
