import type { App } from '../app.ts';
import { scrollPage } from '../dialogs/pager.ts';
import type { KeyAction } from '../keys.ts';
import { layoutOf } from '../layout.ts';
import { listingOf } from '../listing.ts';
import { pageOf } from '../panels/pages.ts';
import { inside } from '../panels/panel.tsx';
import { scrolledKey, transcriptOf } from '../panels/transcript.ts';
import { markedFeature, type Scene } from '../scene.ts';
import { PANELS } from '../stores/view.ts';
import { clamp } from '../text/line.ts';
import { findRow, scrollBy, TOP } from '../transcript/scroll.ts';

function distanceOf(action: KeyAction, height: number): number | undefined {
  const page = Math.max(1, height - 1);
  const distances: Partial<Record<KeyAction, number>> = { down: 1, up: -1, pageDown: page, pageUp: -page };
  return distances[action];
}

function mainRoom(scene: Scene) {
  const { panels, body } = layoutOf(scene);
  return inside(panels.main ?? body);
}

/** Moves in whichever panel has the keys. A board that fits has no pages, so paging then goes to its neighbour. */
export function move(app: App, action: KeyAction): void {
  const { scene } = app;
  const { board, main } = layoutOf(scene).panels;
  const { rows } = listingOf(scene);
  const height = board ? inside(board).height : 0;
  const isForNeighbour = main && rows.length <= height && (action === 'pageUp' || action === 'pageDown');
  if (board && scene.focus === 'board' && rows.length > 0 && !isForNeighbour) select(app, action, height);
  else scroll(app, action);
}

function select(app: App, action: KeyAction, height: number): void {
  const { scene } = app;
  const { shown, positions } = listingOf(scene);
  const from = positions.get(markedFeature(scene)?.key ?? '') ?? 0;
  const ends: Partial<Record<KeyAction, number>> = { top: 0, bottom: shown.length };
  const feature = shown[clamp(ends[action] ?? from + (distanceOf(action, height) ?? 0), 0, shown.length - 1)];
  if (feature) app.set({ selected: { key: feature.key, at: Date.now() }, transcriptTop: null, pageTop: 0 });
}

function scroll(app: App, action: KeyAction): void {
  const { scene } = app;
  const room = mainRoom(scene);
  const page = pageOf(scene);
  const transcript = transcriptOf(scene, scrolledKey(scene), room.width);
  const distance = distanceOf(action, room.height);
  if (page) app.set({ pageTop: scrollPage(page, action, scene.query, room) });
  else if (distance) app.set({ transcriptTop: scrollBy(transcript, scene.transcriptTop, distance, room.height) });
  else if (action === 'top') app.set({ transcriptTop: TOP });
  else if (action === 'bottom') app.set({ transcriptTop: null });
}

export function nextPanel(app: App): void {
  const focus = PANELS[(PANELS.indexOf(app.scene.focus) + 1) % PANELS.length];
  app.set({ focus, overlay: null });
}

/** Undoes one thing at a time, the latest first. */
export function back(app: App): void {
  const { query, overlay, filter, zoomed } = app.scene;
  if (query) app.set({ query: '' });
  else if (overlay) app.set({ overlay: null, pageTop: 0 });
  else if (filter) app.set({ filter: '' });
  else if (zoomed) app.set({ zoomed: false });
  else app.set({ selected: null, transcriptTop: null, pageTop: 0, focus: 'board' });
}

export function search(app: App): void {
  const { scene } = app;
  const searchText = (query: string) => {
    app.set({ query, ...(!scene.overlay && { focus: 'main' }) });
    return findMatch(app, 'search');
  };
  if (scene.focus !== 'board' || !layoutOf(scene).panels.board) {
    app.prompt({ title: 'Search', modes: [{ label: 'search', submit: searchText }] });
    return;
  }
  const onCancel = () => app.set({ filter: '' });
  const searchInstead = (text: string) => {
    onCancel();
    return searchText(text);
  };
  app.prompt({
    title: 'Search',
    modes: [
      {
        label: 'filter the board',
        placeholder: 'an id, a title or a status',
        submit: (text) => listingOf(app.scene).shown.length === 0 && searchInstead(text),
      },
      { label: 'search the transcript', submit: searchInstead },
    ],
    onEdit: (filter) => app.set({ filter: filter.trim() }),
    onCancel,
  });
}

/** A transcript is searched from its end, so its next match is an earlier one. Either way the search goes round. */
export async function findMatch(app: App, action: 'search' | 'nextMatch' | 'previousMatch'): Promise<void> {
  const { scene } = app;
  const { query } = scene;
  if (query === '') return;
  if (pageOf(scene)) return scroll(app, action);
  const transcript = transcriptOf(scene, scrolledKey(scene), mainRoom(scene).width);
  const direction = action === 'previousMatch' ? 1 : -1;
  const isWanted = () => app.view.getState().query === query && !app.isClosed;
  const from = action === 'search' ? null : scene.transcriptTop;
  const found =
    (await findRow(transcript, query, from, direction, isWanted)) ??
    (from && (await findRow(transcript, query, null, direction, isWanted)));
  if (!isWanted()) return;
  if (found) app.set({ transcriptTop: found });
  else app.tell(`Nothing matches "${query}".`, 'warning');
}
