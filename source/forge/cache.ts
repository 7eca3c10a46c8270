import { createHash } from 'node:crypto';
import { mkdirSync, readdirSync, readFileSync, rmSync, statSync } from 'node:fs';
import { join } from 'node:path';
import writeFileAtomic from 'write-file-atomic';
import type { z } from 'zod';

export const HOUR = 3_600_000;
const LONGEST_KEPT = 14 * 24 * HOUR;

/** What a forge has told one token, kept on disk because each `follow --once` is a new process. */
export class Cache {
  readonly #folder: string;
  readonly #token: string;

  constructor(folder: string, token: string) {
    this.#folder = folder;
    this.#token = token;
    mkdirSync(folder, { recursive: true });
    for (const file of readdirSync(folder).map((name) => join(folder, name))) {
      if (ageOf(file) > LONGEST_KEPT) rmSync(file, { force: true });
    }
  }

  /** Undefined if the entry is missing, damaged or older than `maxAge`. */
  get<T>(key: string, schema: z.ZodType<T>, maxAge = LONGEST_KEPT): T | undefined {
    const file = this.#fileOf(key);
    try {
      return ageOf(file) > maxAge ? undefined : schema.parse(JSON.parse(readFileSync(file, 'utf8')));
    } catch {
      return undefined;
    }
  }

  set(key: string, value: unknown): void {
    try {
      // Someone may have pasted the token into a comment.
      const text = JSON.stringify(value).replaceAll(this.#token, '[redacted]');
      writeFileAtomic.sync(this.#fileOf(key), text, { fsync: false, mode: 0o600 });
    } catch {
      // A full disk then costs quota, and not the reply.
    }
  }

  /** For answers that have no ETag. */
  async remember<T>(key: string, schema: z.ZodType<T>, maxAge: number, ask: () => Promise<T>): Promise<T> {
    const known = this.get(key, schema, maxAge);
    if (known !== undefined) return known;
    const answer = await ask();
    this.set(key, answer);
    return answer;
  }

  #fileOf(key: string): string {
    return join(this.#folder, createHash('sha256').update(`${this.#token} ${key}`).digest('hex'));
  }
}

function ageOf(file: string): number {
  return Date.now() - (statSync(file, { throwIfNoEntry: false })?.mtimeMs ?? 0);
}
