import { Box } from 'ink';
import { memo } from 'react';
import { unfinishedRun } from '../../model/state.ts';
import { BORDER_ROWS, edgeOf, inside, Panel, Rows, useHeight } from '../components/panel.tsx';
import { Facts, Paragraph, Row, Span } from '../components/text.tsx';
import { usePanelKeys } from '../input/panel-keys.ts';
import { moveKeys } from '../input/scroll-keys.ts';
import { useApp, useSelector } from '../store/hooks.ts';
import { listingOf } from '../store/listing.ts';
import { provenOf } from '../store/progress.ts';
import { focusOf, markedFeature } from '../store/selectors.ts';
import { type Size, windowAround } from '../text/line.ts';
import { Aside } from './aside.tsx';
import { FeatureRow, SprintRow } from './board-row.tsx';

const LEAST_ASIDE_HEIGHT = 5;
const LONGEST_IDEA = 2000;

/** The board, and in the room that a short one leaves, the criteria of the marked feature. */
export const BoardColumn = memo(({ width, height }: Size) => {
  const [ref, room] = useHeight(height);
  const count = useSelector((app) => listingOf(app).rows.length);
  const hasAside = count > 0 && room - count - BORDER_ROWS >= LEAST_ASIDE_HEIGHT;
  return (
    <Box ref={ref} flexDirection="column" flexGrow={1} flexBasis={0} minHeight={BORDER_ROWS + 1}>
      <Board width={width} height={hasAside ? count + BORDER_ROWS : room} fills={!hasAside} />
      {hasAside && <Aside />}
    </Box>
  );
});

function Board({ fills, ...size }: Size & { fills: boolean }) {
  const app = useApp();
  const { width, height } = inside(size);
  const { listing, marked, filter, proven, isFocused } = useSelector((state) => ({
    listing: listingOf(state),
    marked: markedFeature(state)?.key ?? '',
    filter: state.filter,
    proven: provenOf(state),
    isFocused: focusOf(state) === 'board',
  }));
  const { rows, shown, positions, rowPositions } = listing;
  const at = positions.get(marked) ?? 0;
  const isLong = rows.length > height;

  function select(index: number): void {
    const key = shown[index]?.key;
    if (key) app.set({ selected: { key, at: Date.now() }, transcriptTop: null });
  }
  // A board that fits has no pages, so paging then goes to the text beside it.
  const { pageUp, pageDown, ...steps } = moveKeys({ at, last: shown.length - 1, height, go: select });
  usePanelKeys('list', isFocused && rows.length > 0 && { ...steps, ...(isLong && { pageUp, pageDown }) });

  const top = windowAround(rowPositions.get(marked) ?? 0, rows.length, height);
  const note = isLong && (isFocused || !proven) ? `${at + 1} of ${shown.length}` : proven;
  return (
    <Panel
      title="Board"
      note={
        (filter || note) && (
          <Facts>
            {filter !== '' && <Span as="accent">/{filter}</Span>}
            {note !== '' && <Span as="muted">{note}</Span>}
          </Facts>
        )
      }
      edge={edgeOf(isFocused)}
      flexGrow={Number(fills)}
      flexShrink={Number(fills)}
    >
      <Rows>
        {rows.length === 0 && <NoFeatures />}
        {rows
          .slice(top, top + height)
          .map((row) =>
            'sprint' in row ? (
              <SprintRow key={`sprint ${row.sprint.id}`} {...row} />
            ) : (
              <FeatureRow key={row.feature.key} {...row} isMarked={row.feature.key === marked} width={width} />
            ),
          )}
      </Rows>
    </Panel>
  );
}

/** While the first sprint is planned, the board shows what it will hold. */
function NoFeatures() {
  const { isFiltered, run } = useSelector((app) => ({
    isFiltered: listingOf(app).byKey.size > 0,
    run: unfinishedRun(app.state),
  }));
  if (isFiltered) return <Row as="muted">No feature matches.</Row>;
  if (run?.phase !== 'plan') return <Row as="muted">No features yet.</Row>;
  const drafted = run.plan.draft?.sprint.features ?? [];
  return (
    <>
      <Row as="muted">{drafted.length > 0 ? 'In the draft:' : 'Planning:'}</Row>
      {drafted.length === 0 && <Paragraph>{run.options.idea?.slice(0, LONGEST_IDEA) ?? ''}</Paragraph>}
      {drafted.map(({ title }, index) => (
        <Row key={index}>
          <Span as="muted">○</Span> {title}
        </Row>
      ))}
    </>
  );
}
