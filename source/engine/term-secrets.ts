import { createHash } from 'node:crypto';
import type { Redactor } from '../agents/redact.ts';
import { mapTexts } from '../config/key-paths.ts';
import { maskCredential } from '../config/list-settings.ts';
import { REVIEW_PROMPT } from '../config/terms.ts';
import type { Terms } from '../model/terms.ts';

const DIGEST = / \[sha256 ([0-9a-f]{12})\]$/;
const BARE_FLAG = /^--?[a-z][a-z-]*$/i;

const digestOf = (text: string) => createHash('sha256').update(text).digest('hex').slice(0, 12);

/**
 * Keeps credentials out of journalled terms. A text that may hold one is stored masked, with a digest by which it is
 * recognised on disk again. The text itself stays in this process.
 */
export class TermSecrets {
  readonly #texts = new Map<string, string>();

  /** A text that is in `stored` keeps that spelling, since what is redacted depends on each runner's environment. */
  hide(terms: Terms, stored: unknown, redactor: Redactor): Terms {
    const spellings = new Map(textsIn(stored).map((text) => [DIGEST.exec(text)?.[1] ?? digestOf(text), text]));
    const hide = (text: string, key: string, previous: unknown) => {
      const digest = digestOf(text);
      this.#texts.set(digest, text);
      const isOpaque = key === REVIEW_PROMPT || (key === 'args' && !BARE_FLAG.test(text));
      const masked = isOpaque ? '[not stored]' : redactor.text(maskCredential(text, previous));
      return spellings.get(digest) ?? (masked === text && !DIGEST.test(text) ? text : `${masked} [sha256 ${digest}]`);
    };
    return Object(mapTexts(terms, hide));
  }

  /** Whether every hidden text in the value has been seen on disk by this process. */
  canReveal(value: unknown): boolean {
    return textsIn(value).every((text) => !DIGEST.test(text) || this.#textBehind(text) !== undefined);
  }

  reveal(value: unknown): unknown {
    return mapTexts(value, (text) => this.#textBehind(text) ?? text);
  }

  #textBehind(hidden: string): string | undefined {
    return this.#texts.get(DIGEST.exec(hidden)?.[1] ?? '');
  }
}

function textsIn(value: unknown): string[] {
  if (typeof value === 'string') return [value];
  return typeof value === 'object' && value !== null ? Object.values(value).flatMap(textsIn) : [];
}
