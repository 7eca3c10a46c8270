import pty from '@lydell/node-pty';
import headless from '@xterm/headless';
import { expect, onTestFinished } from 'vitest';
import { CLI } from './scratch.ts';

export const KEY = {
  enter: '\r',
  escape: '\x1b',
  tab: '\t',
  backspace: '\x7f',
  up: '\x1b[A',
  down: '\x1b[B',
  right: '\x1b[C',
  left: '\x1b[D',
  pageUp: '\x1b[5~',
  pageDown: '\x1b[6~',
  ctrlC: '\x03',
  ctrlU: '\x15',
  ctrlZ: '\x1a',
};

const [FRAME_START, FRAME_END] = ['\x1b[?2026h', '\x1b[?2026l'];

/** The built CLI in a real pty, with a real terminal emulator to read. `command` runs another program instead. */
export function openTerminal(
  place,
  args = [],
  { cols = 100, rows = 30, env = {}, command = [process.execPath, CLI] } = {},
) {
  const xterm = new headless.Terminal({ cols, rows, allowProposedApi: true });
  const [program, ...leading] = command;
  const child = pty.spawn(program, [...leading, ...args], {
    cols,
    rows,
    cwd: place.root,
    env: { ...place.env, TERM: 'xterm-256color', ...env },
  });
  let output = '';
  let title = '';
  let running = true;
  let unshown = '';
  // A frame may arrive in pieces. As a real terminal does, this shows none of it until it is whole.
  child.onData((data) => {
    output += data;
    unshown += data;
    const start = unshown.lastIndexOf(FRAME_START);
    const end = start > unshown.lastIndexOf(FRAME_END) ? start : unshown.length;
    xterm.write(unshown.slice(0, end));
    unshown = unshown.slice(end);
  });
  xterm.onTitleChange((text) => {
    title = text;
  });
  /** The exit code, or 128 plus the signal, once the last output is on the screen. */
  const exited = new Promise((resolve) => {
    child.onExit(({ exitCode, signal }) => {
      running = false;
      xterm.write(unshown, () => resolve(signal ? 128 + signal : exitCode));
    });
  });
  onTestFinished(async () => {
    if (running) child.kill('SIGKILL');
    await exited;
    xterm.dispose();
  });

  function screen() {
    const buffer = xterm.buffer.active;
    const lineAt = (_, row) => buffer.getLine(buffer.baseY + row)?.translateToString(true) ?? '';
    return Array.from({ length: xterm.rows }, lineAt).join('\n');
  }

  return {
    pid: child.pid,
    xterm,
    exited,
    screen,
    /** Every byte written so far. */
    output: () => output,
    title: () => title,
    waitFor: (wanted) => expect.poll(screen).toMatch(wanted),
    waitForGone: (unwanted) => expect.poll(screen).not.toMatch(unwanted),
    press: (keys) => child.write(keys),
    paste: (text) => child.write(`\x1b[200~${text}\x1b[201~`),
    resize(newCols, newRows) {
      xterm.resize(newCols, newRows);
      child.resize(newCols, newRows);
    },
  };
}
