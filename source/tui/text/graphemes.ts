// Ink takes every row of every frame apart with Intl.Segmenter, which costs about a microsecond a character.
// Most rows hold only characters that never join their neighbours, and need no rules to be taken apart.
const NEVER_JOINED =
  /^[^\r\u0300-\u036f\u0483-\u200f\u2028-\u218f\u2c00-\u2fff\u302a-\u3040\u3097-\u309f\u3100-\u4dff\ua000-\uabff\ud7a4-\uff00\uff61-\uffff]*$/;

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
