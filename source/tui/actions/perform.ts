import type { App } from '../app.ts';
import { nextMove } from '../dialogs/start.ts';
import type { KeyAction } from '../keys.ts';
import { loadTheme, themeNames } from '../theme.ts';
import { addWork } from './add.ts';
import { edit, retry, showDetails, showDiff, showEvidence, toggle, undo } from './feature.ts';
import { back, findMatch, move, nextPanel, search } from './move.ts';
import { changeBudget, detach, launch, saveAndExit, toggleBranch, togglePause, writeMessage } from './run.ts';

export const MOVES: KeyAction[] = [
  'down',
  'up',
  'pageDown',
  'pageUp',
  'top',
  'bottom',
  'nextSection',
  'previousSection',
];

const ACTIONS: Partial<Record<KeyAction, (app: App) => unknown>> = {
  enter,
  evidence: showEvidence,
  message: writeMessage,
  pause: togglePause,
  budget: changeBudget,
  branch: toggleBranch,
  stop: saveAndExit,
  detach,
  add: addWork,
  edit,
  details: showDetails,
  diff: showDiff,
  retry,
  undo,
  search,
  nextMatch: (app) => findMatch(app, 'nextMatch'),
  previousMatch: (app) => findMatch(app, 'previousMatch'),
  back,
  nextPanel,
  zoom: (app) => app.set({ zoomed: !app.scene.zoomed }),
  expand: (app) => app.set({ expanded: !app.scene.expanded }),
  theme: nextTheme,
  help: (app) => toggle(app, { type: 'help' }),
};

export function perform(app: App, action: KeyAction): unknown {
  return MOVES.includes(action) ? move(app, action) : ACTIONS[action]?.(app);
}

function enter(app: App): unknown {
  const { scene } = app;
  if (scene.overlay) return app.set({ overlay: null, pageTop: 0 });
  if (scene.alive) return showDetails(app);
  if (scene.busy) return;
  return nextMove(scene) === 'idea' ? addWork(app) : launch(app);
}

function nextTheme(app: App): void {
  const { theme, project } = app.scene;
  const names = themeNames();
  const name = names[(names.indexOf(theme.name) + 1) % names.length] ?? theme.name;
  // The name moves on even if the file is broken, so that the next press gets past it.
  app.set({ theme: { ...theme, name } });
  app.set({ theme: loadTheme(name, project.root) });
  app.tell(`Theme: ${name}. To keep it: harness config set theme ${name}`);
}
