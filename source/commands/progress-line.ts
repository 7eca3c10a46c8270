import { stderr } from 'node:process';
import { oneLine } from '../text/printable.ts';
import { formatDuration } from '../text/quantities.ts';

const CLEAR_LINE = '\r\u001b[K';
/** With wrapping off, the terminal cuts the line to its width, whatever the width of each character is. */
const unwrapped = (text: string) => `\u001b[?7l${text}\u001b[?7h`;

interface ProgressLine {
  /** Says what is happening now. */
  show(sentence: string): void;
  /** Says something that stays. */
  keep(sentence: string): void;
  end(): void;
}

/** On a terminal, one line of stderr that is written over. Elsewhere, each sentence gets a line. */
export function startProgress(safe: (line: string) => string): ProgressLine {
  const write = (line: string) => void stderr.write(`${safe(oneLine(line))}\n`);
  if (!stderr.isTTY || process.env.TERM === 'dumb')
    return { show: (sentence) => write(`… ${sentence}`), keep: write, end() {} };

  const started = Date.now();
  let latest = '';
  const draw = () =>
    latest && stderr.write(CLEAR_LINE + unwrapped(`… ${formatDuration(Date.now() - started)} ${latest}`));
  const clock = setInterval(draw, 1000).unref();
  return {
    show(sentence) {
      latest = safe(oneLine(sentence));
      draw();
    },
    keep(sentence) {
      stderr.write(CLEAR_LINE);
      write(sentence);
      draw();
    },
    end() {
      clearInterval(clock);
      stderr.write(CLEAR_LINE);
    },
  };
}
