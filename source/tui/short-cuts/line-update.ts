// The build puts this in the place of Ink's line-update.js. To skip the start that a changed row shares with the old
// one, that takes both apart with Intl.Segmenter, which costs as much as drawing the frame.
const TO_START_AND_ERASE = '\u001b[1G\u001b[K';

/** @public Writes the whole row, as Ink's own does whenever it finds nothing to skip. */
export default function lineUpdate(_previous: string, next: string): string {
  return TO_START_AND_ERASE + next;
}
