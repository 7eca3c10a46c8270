import type { App } from './app.ts';
import { deskOf } from './store/desk.ts';
import { checkpointOf, nextMove } from './store/selectors.ts';
import type { AppState } from './store/state.ts';

/** Puts the focus on what there is to read: a plan that waits for approval, or the desk once the work has ended. */
export function followFocus(app: App): void {
  if (hasPlan(app.state)) app.set({ focus: 'main' });
  else if (awaitsReview(app.state)) app.set({ focus: 'desk' });

  app.store.subscribe((now, before) => {
    if (now.state === before.state && now.alive === before.alive) return;
    const isNewCheckpoint = checkpointOf(now)?.id !== checkpointOf(before)?.id;
    const isOccupied = now.selected !== null || now.overlay !== null || now.transcriptTop !== null;
    if (isNewCheckpoint && hasPlan(now)) app.set({ focus: 'main', selected: null });
    else if (isNewCheckpoint && hasPlan(before)) app.set({ focus: 'board' });
    else if (before.alive && awaitsReview(now) && !isOccupied) app.set({ focus: 'desk', deskCursor: 0 });
  });
}

const hasPlan = (app: AppState) => checkpointOf(app)?.kind === 'plan';

/** On the desk, Enter opens an item. So the desk takes the focus only if Enter has no work to start or resume. */
function awaitsReview(app: AppState): boolean {
  return !app.alive && !checkpointOf(app) && nextMove(app) === 'idea' && deskOf(app).some(({ isSeen }) => !isSeen);
}
