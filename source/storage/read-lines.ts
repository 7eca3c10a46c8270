import { closeSync, fstatSync, openSync, readSync } from 'node:fs';
import { hasCode } from '../errors.ts';

const CHUNK = 256 * 1024;
const NEWLINE = 0x0a;

export function readRange(descriptor: number, start: number, end: number): Buffer {
  const buffer = Buffer.allocUnsafe(Math.max(0, end - start));
  return buffer.subarray(0, readSync(descriptor, buffer, 0, buffer.length, start));
}

/** Runs `read` on the open file and its size; null if there is no such file. */
export function withFile<T>(file: string, read: (descriptor: number, size: number) => T): T | null {
  let descriptor: number;
  try {
    descriptor = openSync(file, 'r');
  } catch (error) {
    if (hasCode(error, 'ENOENT')) return null;
    throw error;
  }
  try {
    return read(descriptor, fstatSync(descriptor).size);
  } finally {
    closeSync(descriptor);
  }
}

/**
 * Visits each whole line from a byte offset, and returns the offset after the last. A torn line is left unread, and
 * a line of more than `longest` bytes loses its start.
 */
export function forEachLine(file: string, start: number, visit: (line: string) => void, longest = Infinity): number {
  const end = withFile(file, (descriptor, size) => {
    let offset = start;
    for (let length = CHUNK; offset < size; ) {
      const chunk = readRange(descriptor, offset, Math.min(size, offset + length));
      const whole = chunk.lastIndexOf(NEWLINE) + 1;
      if (whole === 0 && chunk.length >= longest) {
        offset += chunk.length;
        continue;
      }
      if (whole === 0 && offset + length >= size) break;
      length = whole === 0 ? length * 2 : CHUNK;
      if (whole > 0) for (const line of chunk.toString('utf8', 0, whole - 1).split('\n')) visit(line);
      offset += whole;
    }
    return offset;
  });
  return end ?? start;
}
