import { useLayoutEffect, useMemo } from 'react';
import { createStore, useStore } from 'zustand';
import type { State } from '../model/state.ts';
import { loadState } from '../storage/load-state.ts';
import type { Position } from '../storage/snapshot.ts';
import { addWork } from './actions/add.ts';
import { launch } from './actions/run.ts';
import { announce } from './announce.ts';
import { Cockpit } from './cockpit.ts';
import type { TuiOptions } from './controls.ts';
import { nextMove } from './dialogs/start.ts';
import { termsOf } from './dialogs/terms.ts';
import { inputRouter } from './input/route.ts';
import { checkpointOf } from './scene.ts';
import { Screen } from './screen.tsx';
import { readFacts } from './stores/facts.ts';
import { lastSeen } from './stores/last-seen.ts';
import { firstView } from './stores/view.ts';
import { showFullScreen, useTerminal } from './terminal/full-screen.tsx';
import { loadTheme } from './theme.ts';

/** Resolves, once the user has left, with what they should know of the run. */
export async function runTui(options: TuiOptions): Promise<string | null> {
  const position = await loadState(options.project);
  const cockpit = createCockpit(options, position.state);
  const stopAnnouncing = announce(cockpit, (text) => process.stdout.write(text));
  const shown = showFullScreen(<App cockpit={cockpit} />);
  const following = followProject(cockpit, position);
  try {
    await shown;
  } finally {
    cockpit.isClosed = true;
    stopAnnouncing();
    await (await following).close();
  }
  return cockpit.farewell;
}

export function createCockpit(options: TuiOptions, state: State): Cockpit {
  const { project, flags } = options;
  const facts = readFacts(project, flags, state);
  const view = firstView(loadTheme(options.theme ?? facts.config.theme, project.root), flags, lastSeen(project));
  const cockpit = new Cockpit(
    options,
    createStore(() => facts),
    createStore(() => view),
  );
  greet(cockpit);
  return cockpit;
}

/** A project with nothing in it opens on the question of what to build. */
function greet(cockpit: Cockpit): void {
  const { project, config, flags, board, state } = cockpit.scene;
  const isBlank = !state.run && !board?.features.length;
  if (isBlank && termsOf(project, config, flags, ['plan', 'code', 'test']).canRun) addWork(cockpit);
  if (checkpointOf({ state })?.kind === 'plan') cockpit.set({ focus: 'main' });
}

/** All that the first frame can do without is loaded here, after it. */
async function followProject(cockpit: Cockpit, position: Position) {
  const { options, facts } = cockpit;
  const { follow } = await import('./stores/follow.ts');
  const follower = follow(options, facts, position);
  cockpit.refresh = follower.refresh;
  if (options.start && nextMove(cockpit.scene) !== 'idea') void cockpit.attempt(() => launch(cockpit));
  else if (!cockpit.scene.alive) {
    void cockpit.attempt(async () => {
      const { currentBranch } = await import('../workspace/repository.ts');
      cockpit.set({ branch: await currentBranch(options.project.root) });
    });
  }
  return follower;
}

export function App({ cockpit }: { cockpit: Cockpit }) {
  useStore(cockpit.facts);
  useStore(cockpit.view);
  cockpit.terminal = useTerminal(useMemo(() => inputRouter(cockpit), [cockpit]));
  const { scene } = cockpit;
  const id = scene.dialog ? undefined : checkpointOf(scene)?.id;
  useLayoutEffect(() => {
    if (id && id !== cockpit.shown.id) cockpit.shown = { id, at: performance.now() };
  }, [cockpit, id]);
  return <Screen scene={scene} />;
}
