import { setImmediate as nextTurn } from 'node:timers/promises';
import { createStore } from 'zustand';
import { readSnapshot, type Snapshot } from '../client/snapshot.ts';
import { lastKeyAt, readDeskMemory } from '../storage/seen.ts';
import { listTranscripts } from '../storage/transcripts.ts';
import { addWork } from './actions/add.tsx';
import { launch } from './actions/run.tsx';
import { announce } from './announce.ts';
import { App } from './app.ts';
import type { TuiOptions } from './controls.ts';
import { agentProblemsOf } from './dialogs/terms.tsx';
import { followFocus } from './focus.ts';
import { AppScreen } from './screen.tsx';
import { nextMove } from './store/selectors.ts';
import { firstView, type ProjectData } from './store/state.ts';
import { showFullScreen } from './terminal/full-screen.tsx';
import { loadTheme } from './theme.ts';

/** Resolves, once the user has left, with what they should know of the run. `back` leads to the list of projects. */
export async function runTui(options: TuiOptions, back?: () => void): Promise<string | null> {
  // The subscription brings a named branch's ticks just after the first frame.
  const snapshot = await readSnapshot(options.project, options.flags, { asksGit: false });
  const app = createApp(options, snapshot);
  if (back) app.set({ backToList: back });
  const stopAnnouncing = announce(app, (text) => process.stdout.write(text));
  const shown = showFullScreen(<AppScreen app={app} />);
  const following = followProject(app, options, snapshot);
  try {
    await shown;
  } finally {
    app.closing.abort();
    stopAnnouncing();
    await (await following).close();
  }
  return app.farewell;
}

export function createApp({ project, flags, label, theme, controls }: TuiOptions, snapshot: Snapshot): App {
  const data: ProjectData = {
    ...snapshot,
    faults: {},
    isCostNotional: false,
    deskMemory: readDeskMemory(project),
    transcripts: listTranscripts(project),
    streamStamp: '',
    now: Date.now(),
  };
  const view = firstView(loadTheme(theme ?? data.config.theme, project.root), flags, lastKeyAt(project));
  const app = new App(
    controls,
    createStore(() => ({ ...data, ...view, label })),
  );
  followFocus(app);
  // A project with nothing in it opens on the question of what to build.
  const isBlank = !data.state.run && !data.board?.features.length;
  if (isBlank && !agentProblemsOf(app.state, flags)) addWork(app);
  return app;
}

/** All that the first frame can do without is loaded here, after it. */
async function followProject(app: App, options: TuiOptions, snapshot: Snapshot) {
  await nextTurn();
  const { follow } = await import('./store/follow.ts');
  const follower = follow(snapshot, options.flags, app.store);
  app.refresh = follower.refresh;
  await app.refresh();
  if (options.start && nextMove(app.state) !== 'idea') void app.attempt(() => launch(app));
  else if (!app.state.alive) {
    void app.attempt(async () => {
      const { currentBranch } = await import('../workspace/repository.ts');
      app.set({ branch: await currentBranch(options.project.root) });
    });
  }
  return follower;
}
