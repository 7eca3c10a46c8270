import wrapAnsi from 'wrap-ansi';
import { withoutClosings } from './closing.ts';
import { clip, oneLine } from './printable.ts';

const WIDTH = 72;
const LONGEST = 1500;

const TRAILER = /\b(Feature|Proof-Accepted|BREAKING[ -]CHANGES?|[a-z-]+-by):/gi;
const SKIPS_CI = /\[((?:skip|no)[ -](?:ci|actions)|(?:ci|actions)[ -]skip)\]/gi;

/** A model's words as a paragraph of a commit message, in which neither git, a forge nor we find an instruction. */
export function commitParagraph(text: string): string {
  const inert = withoutClosings(oneLine(clip(text, LONGEST)))
    .replace(TRAILER, '$1 -')
    .replace(SKIPS_CI, '($1)')
    // To `git am`, this line ends the message.
    .replace(/(?<!\S)-{3,}/g, '--');
  return wrapAnsi(inert, WIDTH, { hard: true });
}
