import { posix } from 'node:path';
import { memo } from 'react';
import { BORDER_ROWS, edgeOf, inside, Panel, Rows } from '../components/panel.tsx';
import { Row, Span } from '../components/text.tsx';
import { usePanelKeys } from '../input/panel-keys.ts';
import { moveKeys } from '../input/scroll-keys.ts';
import { budgetOf } from '../store/budget.ts';
import { type DeskItem, deskOf, ITEM_NAMES } from '../store/desk.ts';
import { useApp, useSelector } from '../store/hooks.ts';
import { listingOf } from '../store/listing.ts';
import { focusOf } from '../store/selectors.ts';
import { type Size, windowAround } from '../text/line.ts';
import type { ThemeRole } from '../theme.ts';
import { budgetRows } from './budget.tsx';

/** The desk takes at most this share of the column that it shares with the board. */
const SHARE = 0.4;
const PANELS_IN_COLUMN = 3;
const LONGEST_ROW = 300;

/** What a person should look at, worst first. The main panel shows the item under the cursor. */
export const DeskPanel = memo(({ isAlone, ...size }: Size & { isAlone: boolean }) => {
  const app = useApp();
  const { items, cursor, isFocused, rowsBelow } = useSelector((state) => ({
    items: deskOf(state),
    cursor: Math.min(state.deskCursor, deskOf(state).length - 1),
    isFocused: focusOf(state) === 'desk',
    rowsBelow: Math.max(1, listingOf(state).rows.length) + budgetRows(size.height, budgetOf(state).isCappedLate),
  }));
  const share = Math.max(1, Math.floor(size.height * SHARE) - BORDER_ROWS);
  // While it is in use, it also takes the rows that a short board does not need.
  const spare = isFocused ? size.height - rowsBelow - PANELS_IN_COLUMN * BORDER_ROWS : 0;
  const room = isAlone ? inside(size).height : Math.max(share, spare);
  const go = (deskCursor: number) => app.set({ deskCursor });
  usePanelKeys('list', isFocused && moveKeys({ at: cursor, last: items.length - 1, height: room, go }));
  if (items.length === 0) return null;

  const unseen = items.filter(({ isSeen }) => !isSeen).length;
  // Once every item is seen, the desk shows no rows until it has the focus.
  const shown = unseen === 0 && !isFocused ? 0 : room;
  const top = isFocused ? windowAround(cursor, items.length, room) : 0;
  return (
    <Panel
      title="Needs your eyes"
      note={unseen > 0 ? <Span as="warning">{unseen}</Span> : 'all seen'}
      edge={edgeOf(isFocused)}
      flexGrow={Number(isAlone)}
    >
      <Rows>
        {items.slice(top, top + shown).map((item, index) => (
          <DeskRow key={item.id} item={item} hasCursor={isFocused && top + index === cursor} />
        ))}
      </Rows>
    </Panel>
  );
});

const DeskRow = memo(({ item, hasCursor }: { item: DeskItem; hasCursor: boolean }) => {
  const id = useSelector((app) => listingOf(app).shortIds.get(item.key ?? '') ?? item.feature);
  const { mark, role } = markOf(item);
  const textRole = item.isSeen ? 'muted' : 'text';
  return (
    <Row as={hasCursor ? 'selected' : textRole}>
      {hasCursor ? <Span as="key">▸</Span> : ' '}
      <Span as={role}>{mark}</Span>
      <Span> </Span>
      {id && `${id} `}
      {headlineOf(item)}
    </Row>
  );
});

function markOf({ kind, isSeen }: DeskItem): { mark: string; role: ThemeRole } {
  if (isSeen) return { mark: '✓', role: 'muted' };
  if (kind === 'tried') return { mark: '•', role: 'accent' };
  if (kind === 'blocked') return { mark: '✗', role: 'bad' };
  return ['finding', 'observation', 'other_reading'].includes(kind)
    ? { mark: '?', role: 'accent' }
    : { mark: '!', role: 'warning' };
}

/** These kinds are listed by their file and line, since the diff beside the list shows their text. */
const BY_PLACE: Partial<Record<DeskItem['kind'], string>> = {
  not_run: 'Not run',
  unnoticed_break: 'Untested',
  not_measured: 'Not measured',
};

function headlineOf({ kind, text, path, line }: DeskItem): string {
  const words = text.slice(0, LONGEST_ROW);
  if (kind in BY_PLACE && path) return `${BY_PLACE[kind]}: ${posix.basename(path)}:${line}`;
  return ['observation', 'other_reading', 'tried'].includes(kind) ? words : `${ITEM_NAMES[kind]}: ${words}`;
}
