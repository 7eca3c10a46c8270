import { useLayoutEffect, useMemo } from 'react';
import { createStore, useStore } from 'zustand';
import { loadHistory } from '../engine/load-history.ts';
import type { History } from '../model/state.ts';
import type { CachedState } from '../storage/state-cache.ts';
import { addWork } from './actions/add.ts';
import { launch } from './actions/run.ts';
import { announce } from './announce.ts';
import { App } from './app.ts';
import type { TuiOptions } from './controls.ts';
import { nextMove } from './dialogs/start.ts';
import { termsOf } from './dialogs/terms-lines.ts';
import { inputRouter } from './input/router.ts';
import { checkpointOf } from './scene.ts';
import { Screen } from './screen.tsx';
import { lastSeen } from './stores/last-seen.ts';
import { readProjectData } from './stores/project-data.ts';
import { firstView } from './stores/view.ts';
import { showFullScreen, useTerminal } from './terminal/full-screen.tsx';
import { loadTheme } from './theme.ts';

/** Resolves, once the user has left, with what they should know of the run. */
export async function runTui(options: TuiOptions): Promise<string | null> {
  const cached = await loadHistory(options.project);
  const app = createApp(options, cached);
  const stopAnnouncing = announce(app, (text) => process.stdout.write(text));
  const shown = showFullScreen(<AppScreen app={app} />);
  const following = followProject(app, cached);
  try {
    await shown;
  } finally {
    app.isClosed = true;
    stopAnnouncing();
    await (await following).close();
  }
  return app.farewell;
}

export function createApp(options: TuiOptions, history: History): App {
  const { project, flags } = options;
  const data = readProjectData(project, flags, history);
  const view = firstView(loadTheme(options.theme ?? data.config.theme, project.root), flags, lastSeen(project));
  const app = new App(
    options,
    createStore(() => data),
    createStore(() => view),
  );
  greet(app);
  return app;
}

/** A project with nothing in it opens on the question of what to build. */
function greet(app: App): void {
  const { project, config, flags, board, state } = app.scene;
  const isBlank = !state.run && !board?.features.length;
  if (isBlank && termsOf(project, config, flags, ['plan', 'code', 'test']).canRun) addWork(app);
  if (checkpointOf({ state })?.kind === 'plan') app.set({ focus: 'main' });
}

/** All that the first frame can do without is loaded here, after it. */
async function followProject(app: App, cached: CachedState) {
  const { options, data } = app;
  const { follow } = await import('./stores/follow.ts');
  const follower = follow(options, data, cached);
  app.refresh = follower.refresh;
  if (options.start && nextMove(app.scene) !== 'idea') void app.attempt(() => launch(app));
  else if (!app.scene.alive) {
    void app.attempt(async () => {
      const { currentBranch } = await import('../workspace/repository.ts');
      app.set({ branch: await currentBranch(options.project.root) });
    });
  }
  return follower;
}

export function AppScreen({ app }: { app: App }) {
  useStore(app.data);
  useStore(app.view);
  app.terminal = useTerminal(useMemo(() => inputRouter(app), [app]));
  const { scene } = app;
  const id = scene.dialog ? undefined : checkpointOf(scene)?.id;
  useLayoutEffect(() => {
    if (id && id !== app.shown.id) app.shown = { id, at: performance.now() };
  }, [app, id]);
  return <Screen scene={scene} />;
}
