import { createInterface } from 'node:readline';

/** Keys that come this soon after a prompt were typed for something else. */
const SETTLE_MILLISECONDS = 150;
/** Lines that come this close together are one paste. */
const PASTE_MILLISECONDS = 40;

/** The next chunk of input, or null if `signal` aborts or `patience` runs out first. */
export function readChunk(signal: AbortSignal, patience?: number): Promise<string | null> {
  const { stdin } = process;
  const { promise, resolve } = Promise.withResolvers<string | null>();
  const giveUp = () => resolve(null);
  const timer = patience === undefined ? undefined : setTimeout(giveUp, patience);
  stdin.setEncoding('utf8').setRawMode(true).once('data', resolve).resume();
  signal.addEventListener('abort', giveUp);
  if (signal.aborted) giveUp();
  return promise.finally(() => {
    clearTimeout(timer);
    signal.removeEventListener('abort', giveUp);
    stdin.off('data', resolve);
  });
}

export async function discardTypeAhead(signal: AbortSignal): Promise<void> {
  while ((await readChunk(signal, SETTLE_MILLISECONDS)) !== null);
}

export function releaseKeyboard(): void {
  process.stdin.setRawMode(false).pause();
}

/** One entry, which a paste may make many lines long. Null on Ctrl-C, Ctrl-D or abort. */
export function readEntry(prompt: string, typed: string, signal: AbortSignal): Promise<string | null> {
  const { promise, resolve } = Promise.withResolvers<string | null>();
  const editor = createInterface({ input: process.stdin, output: process.stderr, prompt, signal });
  const lines: string[] = [];
  let timer: NodeJS.Timeout | undefined;
  editor.on('line', (line) => {
    lines.push(line);
    clearTimeout(timer);
    // A paste that does not end in a newline leaves its last line to be finished with Enter.
    timer = setTimeout(() => editor.line === '' && resolve(lines.join('\n').trim()), PASTE_MILLISECONDS);
  });
  editor.on('close', () => resolve(null));
  editor.prompt();
  if (typed !== '') process.stdin.emit('data', typed);
  return promise.finally(() => editor.close());
}
