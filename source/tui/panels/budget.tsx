import { memo } from 'react';
import { personaName } from '../../model/replies.ts';
import { counted } from '../../model/usage.ts';
import { WARNING_SHARE } from '../../pipeline/turns/budget.ts';
import { formatClock, formatTokens } from '../../text/quantities.ts';
import { BORDER_ROWS, edgeOf, inside, Panel, Rows, Spread } from '../components/panel.tsx';
import { Row, Span } from '../components/text.tsx';
import { budgetOf, burnOf, contextFillOf, outlookOf } from '../store/budget.ts';
import { useSelector } from '../store/hooks.ts';
import { clamp, type Size } from '../text/line.ts';
import { roleOf } from '../theme.ts';

const BARS = '▁▂▃▄▅▆▇█';
const FIGURES_WIDTH = 11;
const MOST_ROWS = 7;
/** Under the board, the panel gets one row for each of this many rows of the column. */
const COLUMN_ROWS_PER_ROW = 6;

/** The most rows that it has beside the board, in a column of this height. */
export function budgetRows(height: number, isCappedLate: boolean): number {
  return clamp(Math.floor(height / COLUMN_ROWS_PER_ROW) - 1, isCappedLate ? 3 : 2, MOST_ROWS);
}

/** The most useful rows come first, since a small panel shows only the first rows. */
export const BudgetPanel = memo(({ isAlone, ...size }: Size & { isAlone: boolean }) => {
  const { share, tokens, cost, uncounted, cached, until, isCappedLate } = useSelector(budgetOf);
  const isFocused = useSelector((app) => app.focus === 'budget');
  const rows = budgetRows(size.height, isCappedLate);
  return (
    <Panel
      title="Budget"
      note={share >= WARNING_SHARE && <Span as="warning">{Math.floor(share * 100)}% spent!</Span>}
      edge={edgeOf(isFocused)}
      flexGrow={Number(isAlone)}
      maxHeight={isAlone ? size.height : rows + BORDER_ROWS}
    >
      <Rows>
        <Gauge share={share} figures={tokens} width={inside(size).width} />
        <Row as={cost ? 'text' : 'muted'}>
          {cost || 'Nothing is spent yet.'}
          {uncounted && <Span as="warning"> · {uncounted}</Span>}
          {cached && <Span as="muted"> · {cached}</Span>}
        </Row>
        {isCappedLate && <Row as="warning">the cap applies between turns</Row>}
        {(isAlone || rows > 2) && (
          <>
            <Burn />
            <Forecast />
            <Shares />
            {until !== null && <Row as="muted">until {formatClock(until)}</Row>}
            <ContextFill />
          </>
        )}
        {isAlone && <Costliest count={size.height} />}
      </Rows>
    </Panel>
  );
});

function Gauge({ share, figures, width }: { share: number; figures: string; width: number }) {
  const length = Math.max(0, width - Math.max(figures.length, FIGURES_WIDTH) - 2);
  const filled = clamp(Math.ceil(share * length), 0, length);
  return (
    <Row as="strong">
      <Span as={share >= WARNING_SHARE ? 'warning' : 'good'}>{'█'.repeat(filled)}</Span>
      <Span as="muted">{'░'.repeat(length - filled)}</Span>
      {figures.padStart(width - length)}
    </Row>
  );
}

function Burn() {
  const [rate, ...amounts] = useSelector(burnOf);
  if (rate === undefined) return null;
  const most = Math.max(1, ...amounts);
  const bars = amounts.map((tokens) => BARS.charAt(Math.ceil((tokens / most) * (BARS.length - 1))));
  return (
    <Row>
      <Span as="accent">{bars.join('')}</Span> {formatTokens(rate)}
      <Span as="muted"> a minute</Span>
    </Row>
  );
}

function Forecast() {
  const toFinish = useSelector((app) => outlookOf(app).toFinish);
  if (!toFinish?.tokens) return null;
  return (
    <Row as="muted">
      to finish: about <Span>{formatTokens(toFinish.tokens)}, </Span>
      {toFinish.fits ? <Span as="good">fits</Span> : <Span as="warning">over the cap</Span>}
    </Row>
  );
}

function Shares() {
  const total = useSelector(({ state: { run } }) => (run ? counted(run.spend) : 0));
  const byPersona = useSelector(({ state: { run } }) => run?.tokensByPersona ?? {});
  const shares = Object.entries<number>(byPersona)
    .filter(([, tokens]) => tokens > 0)
    .sort(([, one], [, other]) => other - one);
  if (shares.length === 0) return null;
  return (
    <Row>
      {shares.map(([persona, tokens]) => (
        <Span key={persona} as="muted">
          <Span as={roleOf(persona)}>{personaName(persona)}</Span> {Math.round((100 * tokens) / total)}%{' '}
        </Span>
      ))}
    </Row>
  );
}

function ContextFill() {
  const fills = useSelector(contextFillOf);
  if (fills.length === 0) return null;
  return (
    <Row>
      <Span as="muted">context:</Span> {fills.join(' · ')}
    </Row>
  );
}

function Costliest({ count }: { count: number }) {
  return useSelector((app) => outlookOf(app).costliest.slice(0, count)).map(
    ({ key, id, title, tokens, isEstimate }) => (
      <Spread key={key} end={`${isEstimate ? '~' : ''}${formatTokens(tokens)}`}>
        <Row as="muted">
          {id} {title}
        </Row>
      </Spread>
    ),
  );
}
