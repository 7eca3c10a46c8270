import { READING_QUESTION } from '../../model/meaning.ts';
import { answerReading } from '../actions/review.tsx';
import type { ReaderProps } from '../components/pager.tsx';
import { edgeOf, inside, Panel } from '../components/panel.tsx';
import { Span, StyledRows } from '../components/text.tsx';
import { usePanelKeys } from '../input/panel-keys.ts';
import { keyOf } from '../keys.ts';
import { useApp, useSelector } from '../store/hooks.ts';
import { listingOf } from '../store/listing.ts';
import { type Line, linesOf, muted, span, wrapAll } from '../text/line.ts';

const LABEL_WIDTH = 5;

/** One example on which two readings of a criterion differ, and a key for each. */
export function ReadingCard({ feature, number, size, isFocused }: ReaderProps & { feature: string; number: number }) {
  const app = useApp();
  const { id, receipt } = useSelector((state) => ({
    id: listingOf(state).shortIds.get(feature),
    receipt: state.receipts.get(feature),
  }));
  usePanelKeys('reader', {
    seen: () => answerReading(app, feature, number, true),
    comment: () => answerReading(app, feature, number, false),
  });
  const reading = receipt?.readings[number - 1];
  if (!receipt || !reading) return null;

  const { width, height } = inside(size);
  const labelled = (label: string, text: string): Line[] =>
    wrapAll(linesOf(text), width - LABEL_WIDTH).map((line, row) => [
      span((row === 0 ? label : '').padEnd(LABEL_WIDTH), 'strong'),
      ...line,
    ]);
  const keys = [span(keyOf('seen'), 'key'), span(' yes, as it is    '), span(keyOf('comment'), 'key')];
  const lines = [
    ...wrapAll([[span(`${id ?? receipt.id} ${receipt.title}`, 'accent')], [], ...linesOf(reading.example), []], width),
    ...labelled('Now:', reading.does),
    ...labelled('Or:', reading.couldMean),
    ...wrapAll([[], [...keys, span(' no, the other')], [], [muted(`The criterion: ${reading.criterion}`)]], width),
  ];
  return (
    <Panel title={<Span as="strong">{READING_QUESTION}</Span>} edge={edgeOf(isFocused)} flexGrow={1} flexShrink={1}>
      <StyledRows lines={lines.slice(0, height)} />
    </Panel>
  );
}
