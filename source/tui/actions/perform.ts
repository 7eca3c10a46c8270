import type { Cockpit } from '../cockpit.ts';
import { nextMove } from '../dialogs/start.ts';
import type { Action } from '../keys.ts';
import { loadTheme, themeNames } from '../theme.ts';
import { addWork } from './add.ts';
import { edit, retry, showDetails, showDiff, showEvidence, toggle, undo } from './feature.ts';
import { back, findMatch, move, nextPanel, search } from './move.ts';
import { changeBudget, detach, launch, saveAndExit, toggleBranch, togglePause, writeMessage } from './run.ts';

export const MOVES: Action[] = ['down', 'up', 'pageDown', 'pageUp', 'top', 'bottom', 'nextSection', 'previousSection'];

const ACTIONS: Partial<Record<Action, (cockpit: Cockpit) => unknown>> = {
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
  nextMatch: (cockpit) => findMatch(cockpit, 'nextMatch'),
  previousMatch: (cockpit) => findMatch(cockpit, 'previousMatch'),
  back,
  nextPanel,
  zoom: (cockpit) => cockpit.set({ zoomed: !cockpit.scene.zoomed }),
  expand: (cockpit) => cockpit.set({ expanded: !cockpit.scene.expanded }),
  theme: nextTheme,
  help: (cockpit) => toggle(cockpit, { type: 'help' }),
};

export function perform(cockpit: Cockpit, action: Action): unknown {
  return MOVES.includes(action) ? move(cockpit, action) : ACTIONS[action]?.(cockpit);
}

function enter(cockpit: Cockpit): unknown {
  const { scene } = cockpit;
  if (scene.overlay) return cockpit.set({ overlay: null, pageTop: 0 });
  if (scene.alive) return showDetails(cockpit);
  if (scene.busy) return;
  return nextMove(scene) === 'idea' ? addWork(cockpit) : launch(cockpit);
}

function nextTheme(cockpit: Cockpit): void {
  const { theme, project } = cockpit.scene;
  const names = themeNames();
  const name = names[(names.indexOf(theme.name) + 1) % names.length] ?? theme.name;
  // The name moves on even if the file is broken, so that the next press gets past it.
  cockpit.set({ theme: { ...theme, name } });
  cockpit.set({ theme: loadTheme(name, project.root) });
  cockpit.tell(`Theme: ${name}. To keep it: harness config set theme ${name}`);
}
