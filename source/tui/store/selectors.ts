import type { Feature } from '../../model/board.ts';
import { type Checkpoint, openCheckpoints } from '../../model/checkpoints.ts';
import { landedInRun, workOn } from '../../model/features.ts';
import type { RunOptions } from '../../model/options.ts';
import { isOutsideGit } from '../../model/options.ts';
import type { Step } from '../../model/state.ts';
import { isAboutOwnPulls, pullsToTest, unfinishedRun } from '../../model/state.ts';
import { type DeskItem, deskOf } from './desk.ts';
import { listingOf } from './listing.ts';
import type { AppState, PanelName } from './state.ts';

/** A dead runner leaves its steps in the state. */
export function runningSteps({ alive, state }: AppState): Step[] {
  return alive ? state.steps : [];
}

export function checkpointOf({ state }: Pick<AppState, 'state'>): Checkpoint | undefined {
  return openCheckpoints(state)[0];
}

/** The options in force, or those that Enter would start or resume with. */
export function optionsOf(app: AppState): Partial<RunOptions> {
  const saved = unfinishedRun(app.state)?.options;
  return saved && app.alive ? saved : { ...saved, ...app.flags };
}

/** What Enter does while no runner is at work. */
export function nextMove(app: AppState): 'resume' | 'start' | 'idea' {
  const saved = unfinishedRun(app.state);
  const hasWork = listingOf(app).planned.length > 0 && app.board?.format !== 'archive';
  if (saved && (hasWork || saved.life.stopReason !== 'exhausted_stop')) return 'resume';
  return hasWork ? 'start' : 'idea';
}

/** Work has landed or is in open pull requests, nothing is left to code, and Amy has not tried it. */
export function awaitsTesting(app: AppState): boolean {
  const { run } = app.state;
  if (!run || app.alive || run.phase === 'test' || nextMove(app) !== 'idea') return false;
  return isAboutOwnPulls(run) ? pullsToTest(app.state).length > 0 : landedInRun(app).length > 0;
}

/** Work of the latest run is on a branch, and in no pull request yet. */
export function canOpenPull(app: AppState): boolean {
  const last = landedInRun(app).at(-1);
  return last !== undefined && app.state.run?.target !== null && !app.receipts.get(last.key)?.pullRequest;
}

export function isSnapshot({ state }: AppState): boolean {
  return isOutsideGit(state.run?.options.vcs);
}

/** The keys of the features that hold a lane, in the lanes' order. */
export function laneKeys({ alive, state }: AppState): string[] {
  return Object.values(alive ? state.attempts : {})
    .filter(({ lane }) => lane !== null)
    .sort((one, other) => Number(one.lane) - Number(other.lane))
    .map(({ key }) => key);
}

/** The desk is there only while it lists something. */
export function focusOf(app: AppState): PanelName {
  return app.focus === 'desk' && deskOf(app).length === 0 ? 'board' : app.focus;
}

/** The item under the desk's cursor, while the desk has the focus. */
export function deskItemOf(app: AppState): DeskItem | undefined {
  return app.focus === 'desk' ? (deskOf(app)[app.deskCursor] ?? deskOf(app).at(-1)) : undefined;
}

/** Whether the arrows and Enter go to the checkpoint's choices. */
export function isChoosing(app: AppState): boolean {
  return app.alive && !app.overlay && !app.dialog && focusOf(app) !== 'desk' && checkpointOf(app) !== undefined;
}

/** The board's row with the marker: the user's choice, else what needs them, is running or comes next. */
export function markedFeature(app: AppState): Feature | undefined {
  const { shown, positions, next } = listingOf(app);
  const keys = [deskItemOf(app)?.key, app.selected?.key, checkpointOf(app)?.feature, ...laneKeys(app), next?.key];
  return shown[keys.map((key) => positions.get(key ?? '')).find((position) => position !== undefined) ?? 0];
}

/** What a key acts on: the feature in view. That is a checkpoint's, unless the user has moved on since it opened. */
export function featureAtHand(app: AppState): Feature | undefined {
  const { byKey } = listingOf(app);
  const item = deskItemOf(app);
  if (app.overlay && 'key' in app.overlay) return byKey.get(app.overlay.key);
  if (item) return byKey.get(item.key ?? '');
  const { feature, at = 0 } = checkpointOf(app) ?? {};
  const isMovedOn = (app.selected?.at ?? 0) > at;
  return (feature && !isMovedOn && byKey.get(feature)) || markedFeature(app);
}

export function hasChanges(app: AppState, key: string | null | undefined): boolean {
  const work = key ? workOn(app, key)?.work : null;
  return Boolean(work && work.commit !== work.base);
}
