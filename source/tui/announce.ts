import { openCheckpoints } from '../model/checkpoints.ts';
import { shareSpent, WARNING_SHARE } from '../pipeline/shared/budget.ts';
import { STOP_REASONS, stopReasonOf } from '../reports/run-status.ts';
import type { App } from './app.ts';
import { activityOf, progressOf, projectName } from './panels/status-line.ts';
import { checkpointOf } from './scene.ts';
import type { ProjectData } from './stores/project-data.ts';
import { alertSequence, RESTORE_TITLE, SAVE_TITLE, titleSequence } from './terminal/alerts.ts';

const ANSWERS: Partial<Record<string, string>> = { approve: 'Approved', skip: 'Skipped', revise: 'Sent back' };

/** Keeps the terminal's title true, and calls a user who is looking elsewhere. Returns what ends it. */
export function announce(app: App, write: (text: string) => void): () => void {
  let title = '';
  const retitle = () => {
    const { scene } = app;
    const before = title;
    title = ['harness', activityOf(scene).text, projectName(scene), progressOf(scene)].filter(Boolean).join(' - ');
    if (title !== before) write(titleSequence(title));
  };
  write(SAVE_TITLE);
  retitle();
  const unsubscribe = app.data.subscribe((data, before) => {
    retitle();
    const news = newsOf(data, before);
    if (news) write(alertSequence(news, { bell: data.config.notify.bell, inTmux: Boolean(process.env.TMUX) }));
    const answer = data.state.lastAnswer;
    if (answer && answer.id !== before.state.lastAnswer?.id && !app.answered.has(answer.id)) {
      app.tell(`${ANSWERS[answer.choice]} elsewhere: ${answer.title}`);
    }
    if (checkpointOf(data)?.id !== checkpointOf(before)?.id) turnToCheckpoint(app, data, before);
  });
  return () => {
    unsubscribe();
    write(RESTORE_TITLE);
  };
}

/** A plan is there to be read, so it gets the main panel and the keys until it is answered. */
function turnToCheckpoint(app: App, data: ProjectData, before: ProjectData): void {
  if (app.scene.dialog?.type !== 'menu') app.set({ cursor: 0 });
  if (checkpointOf(data)?.kind === 'plan') app.set({ focus: 'main', selected: null, pageTop: 0 });
  else if (checkpointOf(before)?.kind === 'plan') app.set({ focus: 'board', pageTop: 0 });
}

function newsOf({ state, alive, config }: ProjectData, before: ProjectData): string | undefined {
  const opened = openCheckpoints(state).find(
    ({ id }) => ![...before.state.checkpoints, before.state.terms?.checkpoint].some((known) => known?.id === id),
  );
  const reason = before.alive && !alive ? stopReasonOf(state, alive) : null;
  if (opened) return opened.title;
  if (reason && reason !== 'saved') return STOP_REASONS[reason];
  const isNearCap = shareSpent(state, config) >= WARNING_SHARE && shareSpent(before.state, config) < WARNING_SHARE;
  return isNearCap ? `${WARNING_SHARE * 100}% of the budget is spent` : undefined;
}
