import type { Config } from './schema.ts';

const LEAST_BITS = 48;
const LEAST_DISTINCT = 7;
const WORD_BITS = 8;
const CHARACTER_BITS = 4;
const PIECES = /[A-Z]?[a-z]+|[A-Z]+|\d+/g;
const WORD = /^(?=.*[aeiouy])(?!.*[^aeiouy]{4})[a-z]{4,}$/i;

export const MAKE_A_NAME = 'End the address in a random name, such as `openssl rand -hex 16` prints';

export function splitAddress(address: string): { server: string; name: string } {
  const [, server = '', name = ''] = /^(.*)\/([^/]+)\/?$/.exec(address) ?? [];
  return { server, name };
}

/** This is an estimate. Words count for little, and runs such as 1234 or aaaa count for two characters. */
export function isGuessable(name: string): boolean {
  const bits = (name.match(PIECES) ?? []).reduce((sum, piece) => sum + bitsIn(piece), 0);
  return bits < LEAST_BITS || new Set(name).size < LEAST_DISTINCT;
}

function bitsIn(piece: string): number {
  if (WORD.test(piece)) return WORD_BITS;
  const follows = (index: number) => [0, 1].includes(piece.charCodeAt(index) - piece.charCodeAt(index - 1));
  return CHARACTER_BITS * [...piece].filter((_, index) => !(follows(index) && follows(index - 1))).length;
}

/** The texts that give the topic away. A plain name, which only a token protects, may be an ordinary word elsewhere. */
export function topicSecrets({ notify }: Config): string[] {
  if (!notify.ntfy) return [];
  const { server, name } = splitAddress(notify.ntfy);
  return [`${server}/${name}`, ...(isGuessable(name) ? [] : [name])];
}
