import { createStore } from 'zustand';
import { loadHistory } from '../engine/load-history.ts';
import type { History } from '../model/state.ts';
import type { CachedState } from '../storage/state-cache.ts';
import { addWork } from './actions/add.tsx';
import { launch } from './actions/run.tsx';
import { announce } from './announce.ts';
import { App } from './app.ts';
import type { TuiOptions } from './controls.ts';
import { agentProblemsOf } from './dialogs/terms.tsx';
import { followFocus } from './focus.ts';
import { AppScreen } from './screen.tsx';
import { readProjectData } from './store/project-data.ts';
import { lastKeyAt } from './store/seen.ts';
import { nextMove } from './store/selectors.ts';
import { firstView } from './store/state.ts';
import { showFullScreen } from './terminal/full-screen.tsx';
import { loadTheme } from './theme.ts';

/** Resolves, once the user has left, with what they should know of the run. */
export async function runTui(options: TuiOptions): Promise<string | null> {
  const cached = await loadHistory(options.project);
  const app = createApp(options, cached);
  const stopAnnouncing = announce(app, (text) => process.stdout.write(text));
  const shown = showFullScreen(<AppScreen app={app} />);
  const following = followProject(app, options, cached);
  try {
    await shown;
  } finally {
    app.closing.abort();
    stopAnnouncing();
    await (await following).close();
  }
  return app.farewell;
}

export function createApp({ project, flags, label, theme, controls }: TuiOptions, history: History): App {
  const data = readProjectData(project, flags, history);
  const view = firstView(loadTheme(theme ?? data.config.theme, project.root), flags, lastKeyAt(project));
  const app = new App(
    controls,
    createStore(() => ({ ...data, ...view, project, label })),
  );
  followFocus(app);
  // A project with nothing in it opens on the question of what to build.
  const isBlank = !data.state.run && !data.board?.features.length;
  if (isBlank && !agentProblemsOf(app.state, flags)) addWork(app);
  return app;
}

/** All that the first frame can do without is loaded here, after it. */
async function followProject(app: App, options: TuiOptions, cached: CachedState) {
  const { follow } = await import('./store/follow.ts');
  const follower = follow(options, app.store, cached);
  app.refresh = follower.refresh;
  if (options.start && nextMove(app.state) !== 'idea') void app.attempt(() => launch(app));
  else if (!app.state.alive) {
    void app.attempt(async () => {
      const { currentBranch } = await import('../workspace/repository.ts');
      app.set({ branch: await currentBranch(options.project.root) });
    });
  }
  return follower;
}
