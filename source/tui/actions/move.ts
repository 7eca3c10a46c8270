import type { Cockpit } from '../cockpit.ts';
import { scrollPage } from '../dialogs/pager.ts';
import type { Action } from '../keys.ts';
import { layoutOf } from '../layout.ts';
import { listingOf } from '../listing.ts';
import { pageOf } from '../panels/pages.ts';
import { inside } from '../panels/panel.tsx';
import { scrolledKey, transcriptOf } from '../panels/transcript.ts';
import { markedFeature, type Scene } from '../scene.ts';
import { PANELS } from '../stores/view.ts';
import { clamp } from '../text/line.ts';
import { findRow, scrollBy, TOP } from '../transcript/scroll.ts';

function distanceOf(action: Action, height: number): number | undefined {
  const page = Math.max(1, height - 1);
  const distances: Partial<Record<Action, number>> = { down: 1, up: -1, pageDown: page, pageUp: -page };
  return distances[action];
}

function mainRoom(scene: Scene) {
  const { panels, body } = layoutOf(scene);
  return inside(panels.main ?? body);
}

/** Moves in whichever panel has the keys. A board that fits has no pages, so paging then goes to its neighbour. */
export function move(cockpit: Cockpit, action: Action): void {
  const { scene } = cockpit;
  const { board, main } = layoutOf(scene).panels;
  const { rows } = listingOf(scene);
  const height = board ? inside(board).height : 0;
  const isForNeighbour = main && rows.length <= height && (action === 'pageUp' || action === 'pageDown');
  if (board && scene.focus === 'board' && rows.length > 0 && !isForNeighbour) select(cockpit, action, height);
  else scroll(cockpit, action);
}

function select(cockpit: Cockpit, action: Action, height: number): void {
  const { scene } = cockpit;
  const { shown, positions } = listingOf(scene);
  const from = positions.get(markedFeature(scene)?.key ?? '') ?? 0;
  const ends: Partial<Record<Action, number>> = { top: 0, bottom: shown.length };
  const feature = shown[clamp(ends[action] ?? from + (distanceOf(action, height) ?? 0), 0, shown.length - 1)];
  if (feature) cockpit.set({ selected: { key: feature.key, at: Date.now() }, transcriptTop: null, pageTop: 0 });
}

function scroll(cockpit: Cockpit, action: Action): void {
  const { scene } = cockpit;
  const room = mainRoom(scene);
  const page = pageOf(scene);
  const transcript = transcriptOf(scene, scrolledKey(scene), room.width);
  const distance = distanceOf(action, room.height);
  if (page) cockpit.set({ pageTop: scrollPage(page, action, scene.query, room) });
  else if (distance) cockpit.set({ transcriptTop: scrollBy(transcript, scene.transcriptTop, distance, room.height) });
  else if (action === 'top') cockpit.set({ transcriptTop: TOP });
  else if (action === 'bottom') cockpit.set({ transcriptTop: null });
}

export function nextPanel(cockpit: Cockpit): void {
  const focus = PANELS[(PANELS.indexOf(cockpit.scene.focus) + 1) % PANELS.length];
  cockpit.set({ focus, overlay: null });
}

/** Undoes one thing at a time, the latest first. */
export function back(cockpit: Cockpit): void {
  const { query, overlay, filter, zoomed } = cockpit.scene;
  if (query) cockpit.set({ query: '' });
  else if (overlay) cockpit.set({ overlay: null, pageTop: 0 });
  else if (filter) cockpit.set({ filter: '' });
  else if (zoomed) cockpit.set({ zoomed: false });
  else cockpit.set({ selected: null, transcriptTop: null, pageTop: 0, focus: 'board' });
}

export function search(cockpit: Cockpit): void {
  const { scene } = cockpit;
  const searchText = (query: string) => {
    cockpit.set({ query, ...(!scene.overlay && { focus: 'main' }) });
    return findMatch(cockpit, 'search');
  };
  if (scene.focus !== 'board' || !layoutOf(scene).panels.board) {
    cockpit.prompt({ title: 'Search', modes: [{ label: 'search', submit: searchText }] });
    return;
  }
  const onCancel = () => cockpit.set({ filter: '' });
  const searchInstead = (text: string) => {
    onCancel();
    return searchText(text);
  };
  cockpit.prompt({
    title: 'Search',
    modes: [
      {
        label: 'filter the board',
        placeholder: 'an id, a title or a status',
        submit: (text) => listingOf(cockpit.scene).shown.length === 0 && searchInstead(text),
      },
      { label: 'search the transcript', submit: searchInstead },
    ],
    onEdit: (filter) => cockpit.set({ filter: filter.trim() }),
    onCancel,
  });
}

/** A transcript is searched from its end, so its next match is an earlier one. Either way the search goes round. */
export async function findMatch(cockpit: Cockpit, action: 'search' | 'nextMatch' | 'previousMatch'): Promise<void> {
  const { scene } = cockpit;
  const { query } = scene;
  if (query === '') return;
  if (pageOf(scene)) return scroll(cockpit, action);
  const transcript = transcriptOf(scene, scrolledKey(scene), mainRoom(scene).width);
  const direction = action === 'previousMatch' ? 1 : -1;
  const isWanted = () => cockpit.view.getState().query === query && !cockpit.isClosed;
  const from = action === 'search' ? null : scene.transcriptTop;
  const found =
    (await findRow(transcript, query, from, direction, isWanted)) ??
    (from && (await findRow(transcript, query, null, direction, isWanted)));
  if (!isWanted()) return;
  if (found) cockpit.set({ transcriptTop: found });
  else cockpit.tell(`Nothing matches "${query}".`, 'warning');
}
