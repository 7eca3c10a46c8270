import { READING_QUESTION } from '../../model/meaning.ts';
import { answerReading } from '../actions/review.tsx';
import { Pager, type ReaderProps } from '../components/pager.tsx';
import { inside } from '../components/panel.tsx';
import { keyOf } from '../keys.ts';
import { useApp, useSelector } from '../store/hooks.ts';
import { listingOf } from '../store/listing.ts';
import { type Line, linesOf, span, wrapAll } from '../text/line.ts';

const LABEL_WIDTH = 5;

/** One example on which two readings of a criterion differ, and a key for each. */
export function ReadingCard({ feature, number, ...reader }: ReaderProps & { feature: string; number: number }) {
  const app = useApp();
  const { id, title, reading } = useSelector((state) => {
    const receipt = state.receipts.get(feature);
    const id = listingOf(state).shortIds.get(feature) ?? receipt?.id;
    return { id, title: receipt?.title, reading: receipt?.readings[number - 1] };
  });
  if (!reading) return <Pager title={READING_QUESTION} lines={linesOf('That work was undone.', 'muted')} {...reader} />;

  const labelled = (label: string, text: string): Line[] =>
    wrapAll(linesOf(text), inside(reader.size).width - LABEL_WIDTH).map((line, row) => [
      span((row === 0 ? label : '').padEnd(LABEL_WIDTH), 'strong'),
      ...line,
    ]);
  const lines = [
    [span(`${id} ${title}`, 'accent')],
    [],
    ...linesOf(reading.example),
    [],
    ...labelled('Now:', reading.does),
    ...labelled('Or:', reading.couldMean),
    [],
    [span(keyOf('seen'), 'key'), span(' yes, as it is    '), span(keyOf('comment'), 'key'), span(' no, the other')],
    [],
    ...linesOf(`The criterion: ${reading.criterion}`, 'muted'),
  ];
  const keys = {
    seen: () => answerReading(app, feature, number, true),
    comment: () => answerReading(app, feature, number, false),
  };
  return <Pager title={READING_QUESTION} lines={lines} keys={keys} {...reader} />;
}
