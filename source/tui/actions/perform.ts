import type { App } from '../app.ts';
import { handlerOf } from '../input/panel-keys.ts';
import type { KeyAction } from '../keys.ts';
import { focusOf, nextMove } from '../store/selectors.ts';
import { addWork } from './add.tsx';
import { drop, edit, move, retry, reword, undo } from './board.tsx';
import { pullRequest, toggleBranch } from './deliver.tsx';
import { askAbout, commentOn, goToDesk, openDeskItem, openPage, toggleSeen, tryFeature } from './review.tsx';
import { changeBudget, detach, launch, runTestPhase, saveAndExit, togglePause, writeMessage } from './run.tsx';
import { search } from './search.ts';
import { back, nextPanel, nextTheme, showDetails, showDiff, showEvidence, toggle } from './view.ts';

const ACTIONS: Partial<Record<KeyAction, (app: App) => unknown>> = {
  enter,
  evidence: showEvidence,
  message: writeMessage,
  withdraw: (app) => app.send({ type: 'withdraw', feature: null }),
  pause: togglePause,
  budget: changeBudget,
  branch: toggleBranch,
  pullRequest,
  test: runTestPhase,
  stop: saveAndExit,
  detach,
  desk: goToDesk,
  seen: toggleSeen,
  diff: showDiff,
  details: showDetails,
  comment: commentOn,
  ask: askAbout,
  shell: tryFeature,
  page: openPage,
  undo,
  add: addWork,
  reword,
  moveDown: (app) => move(app, 'down'),
  moveUp: (app) => move(app, 'up'),
  drop,
  retry,
  edit,
  search,
  back,
  nextPanel,
  zoom: (app) => app.set({ zoomed: !app.state.zoomed }),
  expand: (app) => app.set({ expanded: !app.state.expanded }),
  theme: nextTheme,
  help: (app) => toggle(app, { type: 'help' }),
};

/** A panel on screen may have a use of its own for the action, as a diff has for moving and for comments. */
export function perform(app: App, action: KeyAction): unknown {
  const own = handlerOf(app.panelKeys, action);
  return own ? own() : ACTIONS[action]?.(app);
}

function enter(app: App): unknown {
  const { state } = app;
  if (state.overlay) return app.set({ overlay: null });
  if (focusOf(state) === 'desk') return openDeskItem(app);
  if (state.alive) return showDetails(app);
  if (state.busy) return;
  return nextMove(state) === 'idea' ? addWork(app) : launch(app);
}
