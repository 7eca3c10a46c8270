// Keys that change what is shown, and nothing else.

import type { App } from '../app.ts';
import { deskOf } from '../store/desk.ts';
import { checkpointOf, deskItemOf, featureAtHand, focusOf, hasChanges } from '../store/selectors.ts';
import { type Overlay, PANELS } from '../store/state.ts';
import { loadTheme, themeNames } from '../theme.ts';

/** The key that opened an overlay closes it too. */
export function toggle(app: App, overlay: Overlay): void {
  app.set({ overlay: app.state.overlay?.type === overlay.type ? null : overlay, query: '' });
}

export function showDetails(app: App): void {
  const feature = featureAtHand(app.state);
  if (feature) toggle(app, { type: 'details', key: feature.key });
}

export function showDiff(app: App): void {
  const feature = featureAtHand(app.state);
  if (feature && hasChanges(app.state, feature.key)) toggle(app, { type: 'diff', key: feature.key, start: null });
  else app.tell(`${feature?.id ?? 'The board'} has no changes to show yet.`);
}

export function showEvidence(app: App): void {
  if (checkpointOf(app.state) || app.state.state.plan) toggle(app, { type: 'evidence' });
  else app.tell('There is no plan yet.');
}

export function nextPanel(app: App): void {
  const panels = PANELS.filter((panel) => panel !== 'desk' || deskOf(app.state).length > 0);
  const key = deskItemOf(app.state)?.key;
  if (key) app.set({ selected: { key, at: Date.now() } });
  app.set({ focus: panels[(panels.indexOf(focusOf(app.state)) + 1) % panels.length], overlay: null });
}

/** Undoes one thing at a time, the latest first. */
export function back(app: App): void {
  const { query, overlay, filter, zoomed } = app.state;
  if (query) app.set({ query: '' });
  else if (overlay) app.set({ overlay: null });
  else if (filter) app.set({ filter: '' });
  else if (zoomed) app.set({ zoomed: false });
  else app.set({ selected: null, transcriptTop: null, focus: 'board' });
}

export function nextTheme(app: App): void {
  const { theme, project } = app.state;
  const names = themeNames();
  const name = names[(names.indexOf(theme.name) + 1) % names.length] ?? theme.name;
  // The name moves on even if the file is broken, so that the next press gets past it.
  app.set({ theme: { ...theme, name } });
  app.set({ theme: loadTheme(name, project.root) });
  app.tell(`Theme: ${name}. To keep it: harness config set theme ${name}`);
}
