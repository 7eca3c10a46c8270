import { Box } from 'ink';
import { memo } from 'react';
import type { Feature, Sprint } from '../../model/board.ts';
import { Spread } from '../components/panel.tsx';
import { Row, Span } from '../components/text.tsx';
import { useSelector } from '../store/hooks.ts';
import { listingOf } from '../store/listing.ts';
import { rowStatusOf } from '../store/row-status.ts';
import type { AppState } from '../store/state.ts';
import { span, widthOf } from '../text/line.ts';

const FIGURES_FROM = 50;
const WHOLE_IDS_FROM = 72;
const LONGEST_ID = 14;
const MARKS_WIDTH = 3;
const FIGURE_WIDTH = 5;

export const SprintRow = memo(
  ({ sprint: { id, name }, done, total }: { sprint: Sprint; done: number; total: number }) => (
    <Spread end={`${done}/${total}`}>
      <Row as="accent">{name === id ? id : `${id} ${name}`}</Row>
    </Spread>
  ),
);

export const FeatureRow = memo(
  ({ feature, isMarked, width }: { feature: Feature; isMarked: boolean; width: number }) => {
    const { mark, markRole, words, role, reason, pull, lines, time, tokens } = useSelector((app) =>
      rowStatusOf(app, feature),
    );
    const id = useSelector((app) => idColumn(app, feature, width));
    // A reason that would cut the title is left to the desk and the details.
    const fitsReason = reason !== '' && widthOf([span(`${id} ${feature.title} ${reason}`)]) + MARKS_WIDTH <= width;
    const figures = width >= FIGURES_FROM && lines + time + tokens !== '' ? [lines || time, tokens] : [];
    return (
      <Box height={1} justifyContent="space-between">
        <Row as={isMarked ? 'selected' : 'text'}>
          {isMarked ? <Span as="key">▸</Span> : ' '}
          <Span as={markRole}>{mark}</Span>
          <Span> </Span>
          <Span as={isMarked ? 'selected' : 'muted'}>{id} </Span>
          {feature.title}
        </Row>
        <Box flexShrink={0} maxWidth={fitsReason ? width : Math.floor(width * 0.6)}>
          <Row as="muted">
            {words && <Span as={role}> {fitsReason ? reason : words}</Span>}
            {lines && figures.length === 0 && ` ${lines}`}
            {pull && <Span as="accent"> {pull}</Span>}
            {figures.map((figure) => ` ${figure.padStart(FIGURE_WIDTH - 1)}`).join('')}
          </Row>
        </Box>
      </Box>
    );
  },
);

function idColumn(app: AppState, feature: Feature, width: number): string {
  const { shortIds, idWidths } = listingOf(app);
  const isWhole = width >= WHOLE_IDS_FROM && idWidths.whole <= LONGEST_ID;
  const id = (isWhole ? feature.id : shortIds.get(feature.key)) ?? '';
  const shown = id.length > LONGEST_ID ? `…${id.slice(1 - LONGEST_ID)}` : id;
  return shown.padEnd(Math.min(LONGEST_ID, isWhole ? idWidths.whole : idWidths.short));
}
