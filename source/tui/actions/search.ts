import type { App } from '../app.ts';
import { listingOf } from '../store/listing.ts';
import { focusOf } from '../store/selectors.ts';
import { findRow, type ScrollPosition, type Transcript } from '../transcript/scroll.ts';

/** Sets the query. The view in the main panel then goes to its first match. */
export function search(app: App): void {
  const { overlay, board } = app.state;
  const focus = focusOf(app.state);
  const searchText = (query: string) => app.set({ query, ...(!overlay && focus !== 'desk' && { focus: 'main' }) });
  app.set({ query: '' });
  if (overlay || !board || focus !== 'board') {
    app.prompt({ title: 'Search', isOneLine: true, modes: [{ label: 'search', submit: searchText }] });
    return;
  }
  const onCancel = () => app.set({ filter: '' });
  const searchInstead = (text: string) => {
    onCancel();
    searchText(text);
  };
  app.prompt({
    title: 'Search',
    isOneLine: true,
    modes: [
      {
        label: 'filter the board',
        placeholder: 'an id, a title or a status',
        submit: (text) => listingOf(app.state).shown.length === 0 && searchInstead(text),
      },
      { label: 'search the transcript', submit: searchInstead },
    ],
    onEdit: (filter) => app.set({ filter: filter.trim() }),
    onCancel,
  });
}

/** Scrolls to the nearest match past `from`, going round. */
export async function findInTranscript(
  app: App,
  transcript: Transcript,
  from: ScrollPosition | null,
  direction: 1 | -1,
): Promise<void> {
  const { query } = app.state;
  if (query === '') return;
  const isWanted = () => app.state.query === query && !app.closing.signal.aborted;
  const found =
    (await findRow(transcript, query, from, direction, isWanted)) ??
    (from && (await findRow(transcript, query, null, direction, isWanted)));
  if (!isWanted()) return;
  if (found) app.set({ transcriptTop: found });
  else app.tell(`Nothing matches "${query}".`, 'warning');
}
