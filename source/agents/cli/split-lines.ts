export const LINE_LIMIT_MEGABYTES = 16;
const LINE_LIMIT = LINE_LIMIT_MEGABYTES * 1024 * 1024;
const NEWLINE = 0x0a;

/** Cuts bytes into lines. Unlike `readline`, it never holds more of one line than the limit. */
export function splitLines(onLine: (line: string) => void, onTooLong: () => void) {
  const decoder = new TextDecoder();
  let pieces: Buffer[] = [];
  let size = 0;

  function add(piece: Buffer): void {
    size += piece.length;
    if (size > LINE_LIMIT) pieces = [];
    else pieces.push(piece);
  }

  function flush(): void {
    if (size > LINE_LIMIT) onTooLong();
    else if (size > 0) onLine(decoder.decode(pieces.length === 1 ? pieces[0] : Buffer.concat(pieces)).trimEnd());
    pieces = [];
    size = 0;
  }

  function push(chunk: Buffer): void {
    let start = 0;
    for (let end = chunk.indexOf(NEWLINE); end !== -1; end = chunk.indexOf(NEWLINE, start)) {
      add(chunk.subarray(start, end));
      flush();
      start = end + 1;
    }
    if (start < chunk.length) add(chunk.subarray(start));
  }

  return { push, flush };
}
