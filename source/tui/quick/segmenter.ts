// Ink takes every row of every frame apart with Intl.Segmenter, which costs about a microsecond a character.
// Most rows hold only characters that never join their neighbours, and need no rules to be taken apart.
const NEVER_JOINED =
  // biome-ignore lint/suspicious/noControlCharactersInRegex: rows hold colour codes
  /^[\n\u001b -\u02ff\u0370-\u0482\u2010-\u2027\u2190-\u2bff\u3000-\u3029\u3041-\u3096\u30a0-\u30ff\u4e00-\u9fff\uac00-\ud7a3\uff01-\uff60]*$/;

/** Whether each UTF-16 unit of the text is a grapheme: Latin, Greek, Cyrillic, CJK, punctuation and box drawing. */
export function isSimple(text: string): boolean {
  return NEVER_JOINED.test(text);
}

const { segment } = Intl.Segmenter.prototype;

/** Gives simple text a short cut with the same result, in every library of this process. */
export function speedUpSegmenter(): void {
  const splitsGraphemes = new WeakMap<Intl.Segmenter, boolean>();
  Intl.Segmenter.prototype.segment = function (input) {
    if (!splitsGraphemes.has(this)) splitsGraphemes.set(this, this.resolvedOptions().granularity === 'grapheme');
    if (!splitsGraphemes.get(this) || !isSimple(input)) return segment.call(this, input);
    const segments = input.split('').map((character, index) => ({ segment: character, index, input }));
    return { containing: (index = 0) => segments[index], [Symbol.iterator]: () => segments.values() };
  };
}
