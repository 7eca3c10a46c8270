import { describeAnswer, openCheckpoints } from '../model/checkpoints.ts';
import { asRunnerLeft } from '../pipeline/run/aside.ts';
import { budgetWarning } from '../pipeline/turns/budget.ts';
import { describeEnd, describeQuestion } from '../reports/notices.ts';
import { stopReasonOf } from '../reports/run-status.ts';
import { oneLine } from '../text/printable.ts';
import type { App } from './app.ts';
import { activityOf, progressOf, projectName } from './store/progress.ts';
import type { AppState } from './store/state.ts';
import { toAscii } from './text/glyphs.ts';

const ESC = '\u001b';
const END = `${ESC}\\`;
const BELL = '\u0007';
const LONGEST_TITLE = 120;
const LONGEST_NOTICE = 1000;

const SAVE_TITLE = `${ESC}[22;0t`;
const RESTORE_TITLE = `${ESC}]2;${END}${ESC}[23;0t`;

/** Keeps the terminal's title up to date, and notifies a user who is looking elsewhere. Returns a function to stop. */
export function announce(app: App, write: (text: string) => void): () => void {
  let title = '';
  const retitle = () => {
    const { state } = app;
    const before = title;
    title = ['harness', activityOf(state).text, projectName(state), progressOf(state)].filter(Boolean).join(' - ');
    if (title !== before) write(titleSequence(title));
  };
  write(SAVE_TITLE);
  retitle();
  const unsubscribe = app.store.subscribe((data, before) => {
    retitle();
    if (data.state === before.state && data.alive === before.alive) return;
    const news = newsOf(data, before);
    if (news) {
      const alert = alertSequence(news, { bell: data.config.notify.bell, inTmux: Boolean(process.env.TMUX) });
      write(data.theme.ascii ? toAscii(alert) : alert);
    }
    const answer = data.state.lastAnswer;
    const closed =
      answer && !app.answered.has(answer.id) && openCheckpoints(before.state).find(({ id }) => id === answer.id);
    if (closed) app.tell(describeAnswer(closed, answer.choice, ' elsewhere'));
  });
  return () => {
    unsubscribe();
    write(RESTORE_TITLE);
  };
}

function newsOf(data: AppState, before: AppState): string | null {
  const { state, alive, config } = data;
  const opened = openCheckpoints(state).find(({ id }) => !before.state.checkpoints.some((known) => known.id === id));
  const ended = asRunnerLeft(state);
  const reason = before.alive && !alive ? stopReasonOf(ended, alive) : null;
  if (opened) return describeQuestion(opened, state);
  if (reason && reason !== 'saved') return describeEnd(reason, ended, data.board);
  return budgetWarning(before.state, state, config);
}

const cutToOneLine = (text: string, longest: number) => [...oneLine(text)].slice(0, longest).join('');

/** tmux may put a title in its status line, where a # would begin a format. */
function titleSequence(title: string): string {
  return `${ESC}]2;${cutToOneLine(title.replaceAll('#', ''), LONGEST_TITLE)}${END}`;
}

/** A desktop notification, wrapped under tmux so that it reaches the terminal outside. */
function alertSequence(text: string, { bell, inTmux }: { bell: boolean; inTmux: boolean }): string {
  const notification = `${ESC}]9;harness: ${cutToOneLine(text.replace(/\n+/g, ' · '), LONGEST_NOTICE)}${END}`;
  const wrapped = inTmux ? `${ESC}Ptmux;${notification.replaceAll(ESC, ESC + ESC)}${END}` : notification;
  return bell ? wrapped + BELL : wrapped;
}
