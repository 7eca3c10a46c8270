import { PassThrough } from 'node:stream';
import { setImmediate as nextTurn } from 'node:timers/promises';

// biome-ignore lint/suspicious/noControlCharactersInRegex: these are the keys that are not text
const SPECIAL_KEY = /(\u001b[[O][\d;]*[~A-Za-z]|[\u0001-\u0008\u000b\u000c\u000e-\u001a\u007f])/;

/**
 * The terminal's input, for Ink. Ink hands over all the keys of a chunk before React renders, so Down and Enter from
 * tmux or over a slow link would choose the item from before the Down. This leaves a render between such keys.
 */
export function openKeyboard(tty: NodeJS.ReadStream) {
  const keys = new PassThrough();
  let queue = Promise.resolve();
  function pass(chunk: string): void {
    for (const piece of chunk.split(SPECIAL_KEY).filter(Boolean)) {
      queue = queue.then(() => {
        keys.write(piece);
        return nextTurn();
      });
    }
  }
  // An earlier screen of this process may have paused it.
  tty.setEncoding('utf8').on('data', pass).resume();
  return Object.assign(keys, {
    isTTY: true,
    setRawMode: (isRaw: boolean) => tty.setRawMode(isRaw),
    ref: () => tty.ref(),
    unref: () => tty.unref(),
    close: () => tty.off('data', pass).pause(),
  });
}
