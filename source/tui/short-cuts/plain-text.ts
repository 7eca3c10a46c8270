// Ink takes every row of every frame apart with Intl.Segmenter, which costs about a microsecond a character.
// Most rows hold only characters that never join their neighbours, and need no rules to be taken apart.
const NEVER_JOINED =
  /^[\n -\u02ff\u0370-\u0482\u2010-\u2027\u2190-\u2bff\u3000-\u3029\u3041-\u3096\u30a0-\u30ff\u4e00-\u9fff\uac00-\ud7a3\uff01-\uff60]*$/;

// biome-ignore lint/suspicious/noControlCharactersInRegex: rows hold colour codes
export const COLOUR_CODE = /(\u001b\[[\d;]*m)/g;

/** Whether each UTF-16 unit of the text is a grapheme: Latin, Greek, Cyrillic, CJK, punctuation and box drawing. */
export function isSimple(text: string): boolean {
  return NEVER_JOINED.test(text) && !/[\u007f-\u009f]/.test(text);
}

export function remembering<T>(compute: (text: string) => T): (text: string) => T {
  const known = new Map<string, T>();
  return (text) => {
    let result = known.get(text);
    if (result === undefined) {
      result = compute(text);
      known.set(text, result);
    }
    return result;
  };
}
