import { Box } from 'ink';
import { useEffect, useEffectEvent, useMemo } from 'react';
import { formatDuration, formatTokens } from '../../text/quantities.ts';
import { findInTranscript } from '../actions/search.ts';
import type { ReaderProps } from '../components/pager.tsx';
import { edgeOf, inside, Panel } from '../components/panel.tsx';
import { Facts, Span, StyledRows } from '../components/text.tsx';
import { usePanelKeys } from '../input/panel-keys.ts';
import { useApp, useSelector } from '../store/hooks.ts';
import { listingOf } from '../store/listing.ts';
import { runningSteps } from '../store/selectors.ts';
import { scrolledKey, shownKeys, transcriptOf, transcriptSourceOf } from '../store/transcripts.ts';
import { highlight, type Size } from '../text/line.ts';
import { scrollBy, TOP, visibleRows } from '../transcript/scroll.ts';

const TWO_COLUMNS_FROM = 130;
const LEAST_HEIGHT = 5;

/** The transcript of the run or of one feature, or one for each lane. */
export function Transcripts({ size, query, isFocused }: ReaderProps) {
  const keys = useSelector(shownKeys);
  useTranscriptKeys(inside(size), query);

  const count = size.width >= TWO_COLUMNS_FROM && keys.length > 2 ? 2 : 1;
  const perColumn = Math.min(Math.ceil(keys.length / count), Math.max(1, Math.floor(size.height / LEAST_HEIGHT)));
  const columns = Array.from({ length: count }, (_, index) => keys.slice(index * perColumn, (index + 1) * perColumn));
  return columns.map((column, across) => (
    <Box key={across} flexDirection="column" flexShrink={0} width={shareOf(size.width, count, across)}>
      {column.map((key, down) => (
        <Transcript
          key={key}
          feature={key}
          size={{ width: shareOf(size.width, count, across), height: shareOf(size.height, column.length, down) }}
          query={query}
          isFocused={isFocused}
        />
      ))}
    </Box>
  ));
}

/** Splits a length into `count` whole numbers that add up to it, and gives the one at `index`. */
const shareOf = (length: number, count: number, index: number) => Math.floor((length + index) / count);

function useTranscriptKeys({ width, height }: Size, query: string): void {
  const app = useApp();
  const current = () => transcriptOf(app.state, scrolledKey(app.state), width);
  const by = (distance: number) => () =>
    app.set({ transcriptTop: scrollBy(current(), app.state.transcriptTop, distance, height) });
  const page = Math.max(1, height - 1);
  // A transcript is searched from its end, so its next match is an earlier one.
  usePanelKeys('reader', {
    down: by(1),
    up: by(-1),
    pageDown: by(page),
    pageUp: by(-page),
    top: () => app.set({ transcriptTop: TOP }),
    bottom: () => app.set({ transcriptTop: null }),
    nextMatch: () => findInTranscript(app, current(), app.state.transcriptTop, -1),
    previousMatch: () => findInTranscript(app, current(), app.state.transcriptTop, 1),
  });
  const showMatch = useEffectEvent(() => app.attempt(() => findInTranscript(app, current(), null, -1)));
  useEffect(() => void (query && showMatch()), [query]);
}

function Transcript({ feature, size, query, isFocused }: ReaderProps & { feature: string | null }) {
  const { width, height } = inside(size);
  const source = useSelector(transcriptSourceOf);
  const top = useSelector((app) => app.transcriptTop);
  const { title, progress } = useSelector((app) => {
    const own = listingOf(app).byKey.get(feature ?? '');
    const step = runningSteps(app).find((running) => feature === null || running.feature === feature);
    const figures = step ? [formatDuration(app.now - step.since), step.tokens > 0 && formatTokens(step.tokens)] : [];
    return { title: own ? `${own.id} ${own.title}` : 'Transcript', progress: figures.filter(Boolean).join(' · ') };
  });
  const lines = useMemo(() => {
    const rows = visibleRows(transcriptOf(source, feature, width), top, height);
    return rows.slice(Number(rows[0]?.line.length === 0)).map(({ line }) => highlight(line, query));
  }, [source, feature, width, height, top, query]);

  const note = (query || top || progress) && (
    <Facts>
      {query !== '' && <Span as="accent">/{query}</Span>}
      {top ? <Span as="warning">G follows</Span> : progress !== '' && <Span as="muted">{progress}</Span>}
    </Facts>
  );
  return (
    <Panel title={title} note={note} edge={edgeOf(isFocused)} height={size.height}>
      <StyledRows lines={lines} />
    </Panel>
  );
}
