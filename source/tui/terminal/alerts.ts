import { oneLine } from '../../text/printable.ts';

const ESC = '\u001b';
const END = `${ESC}\\`;
const BELL = '\u0007';
const LONGEST = 120;

export const SAVE_TITLE = `${ESC}[22;0t`;
export const RESTORE_TITLE = `${ESC}]2;${END}${ESC}[23;0t`;

/** tmux may put a title in its status line, where a # would begin a format. */
const harmless = (text: string) => [...oneLine(text).replaceAll('#', '')].slice(0, LONGEST).join('');

export function titleSequence(title: string): string {
  return `${ESC}]2;${harmless(title)}${END}`;
}

/** A desktop notification, wrapped under tmux so that it reaches the terminal outside. */
export function alertSequence(text: string, { bell, inTmux }: { bell: boolean; inTmux: boolean }): string {
  const notification = `${ESC}]9;harness: ${harmless(text)}${END}`;
  const wrapped = inTmux ? `${ESC}Ptmux;${notification.replaceAll(ESC, ESC + ESC)}${END}` : notification;
  return bell ? wrapped + BELL : wrapped;
}
