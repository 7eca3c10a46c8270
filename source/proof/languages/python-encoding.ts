/** PEP 263: a comment on one of the first two lines may name the file's encoding. */
const DECLARATION = /^((?:[ \t\f]*(?:#.*)?\r?\n)??[ \t\f]*#.*?coding[:=][ \t]*)([-\w.]+)/;

export function declaresOtherEncoding(text: string): boolean {
  return !/^(utf[-_]?8|(us-)?ascii)/i.test(DECLARATION.exec(text)?.[2] ?? 'utf-8');
}

/** The same program as UTF-8, in which the proof writes its versions. Null if the encoding is unknown. */
export function recoded(bytes: Buffer): string | null {
  const asLatin = bytes.toString('latin1');
  const name = DECLARATION.exec(asLatin)?.[2]?.replaceAll('_', '-') ?? '';
  try {
    // A TextDecoder would take these for Windows-1252.
    const text = /^(latin-?1|iso-?8859-1)$/i.test(name) ? asLatin : new TextDecoder(name).decode(bytes);
    return text.replace(DECLARATION, '$1utf-8');
  } catch {
    return null;
  }
}
