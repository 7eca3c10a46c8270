import { memo, useMemo } from 'react';
import { Pager, type ReaderProps } from '../components/pager.tsx';
import { inside } from '../components/panel.tsx';
import { detailsOf } from '../documents/details.ts';
import { evidenceOf } from '../documents/evidence.ts';
import { helpLines, WELCOME } from '../documents/help.ts';
import { useSelector } from '../store/hooks.ts';
import { mainContentOf } from '../store/main-content.ts';
import { checkpointOf, focusOf } from '../store/selectors.ts';
import type { Size } from '../text/line.ts';
import { markdownLines } from '../text/markdown.ts';
import { FeatureDiff } from './feature-diff.tsx';
import { ReadingCard } from './reading-card.tsx';
import { Transcripts } from './transcript.tsx';

/** Each view has a key of its own, so that another feature or document starts at its top. */
export const MainPanel = memo((size: Size) => {
  const content = useSelector(mainContentOf);
  const look = useSelector((app) => ({ query: app.query, isFocused: app.overlay !== null || focusOf(app) === 'main' }));
  const reader = { ...look, size };
  switch (content.type) {
    case 'transcript':
      return <Transcripts {...reader} />;
    case 'diff':
      return <FeatureDiff key={content.key} feature={content.key} start={content.start} {...reader} />;
    case 'details':
      return <Details key={content.key} feature={content.key} {...reader} />;
    case 'reading':
      return (
        <ReadingCard
          key={`${content.key} ${content.number}`}
          feature={content.key}
          number={content.number}
          {...reader}
        />
      );
    case 'evidence':
      return <Evidence {...reader} />;
    case 'text':
      return <Markdown key={content.markdown} title={content.title} text={content.markdown} {...reader} />;
    case 'help':
      return <Pager key="help" title="Help: keys" lines={helpLines(inside(size).width)} {...reader} />;
    case 'welcome':
      return <Pager key="welcome" title="harness" lines={WELCOME} {...reader} />;
  }
});

function Details({ feature, ...reader }: ReaderProps & { feature: string }) {
  return <Pager {...useSelector((app) => detailsOf(app, feature))} {...reader} />;
}

function Evidence(reader: ReaderProps) {
  return <Pager key={useSelector((app) => checkpointOf(app)?.id)} {...useSelector(evidenceOf)} {...reader} />;
}

function Markdown({ title, text, ...reader }: ReaderProps & { title: string; text: string }) {
  return <Pager title={title} lines={useMemo(() => markdownLines(text), [text])} {...reader} />;
}
