import { Box } from 'ink';
import { memo } from 'react';
import { workOn } from '../../model/features.ts';
import { Panel, Rows } from '../components/panel.tsx';
import { Paragraph, Row, Span } from '../components/text.tsx';
import { criterionMark } from '../documents/details.ts';
import { useSelector } from '../store/hooks.ts';
import { mainContentOf } from '../store/main-content.ts';
import { markedFeature } from '../store/selectors.ts';
import { muted } from '../text/line.ts';

const MOST_CRITERIA = 30;
const LONGEST_CRITERION = 400;

/** Fills the room under a short board, with what the main panel is not showing already. */
export const Aside = memo(() => {
  const { feature, judged } = useSelector((app) => {
    const marked = mainContentOf(app).type === 'details' ? undefined : markedFeature(app);
    return { feature: marked, judged: marked && workOn(app, marked.key)?.review?.criteria };
  });
  const criteria =
    judged?.map((criterion) => ({ text: criterion.text, mark: criterionMark(criterion) })) ??
    feature?.criteria.map((text) => ({ text, mark: muted('○') })) ??
    [];
  return (
    <Panel title={criteria.length > 0 ? `Criteria of ${feature?.id}` : 'Who does what'} flexGrow={1} flexShrink={1}>
      <Rows>
        {criteria.length === 0 && <Personas />}
        {criteria.slice(0, MOST_CRITERIA).map(({ text, mark }, index) => (
          <Box key={index}>
            <Box width={2} flexShrink={0}>
              <Row as={mark.role}>{mark.text}</Row>
            </Box>
            <Paragraph>{text.slice(0, LONGEST_CRITERION)}</Paragraph>
          </Box>
        ))}
      </Rows>
    </Panel>
  );
});

function Personas() {
  return (
    <>
      <Row as="muted">
        <Span as="lucy">Lucy</Span> writes each feature.
      </Row>
      <Row as="muted">
        <Span as="gates">Gates</Span> are your own checks.
      </Row>
      <Row as="muted">
        <Span as="gates">The proof</Span> tests the tests.
      </Row>
      <Row as="muted">
        <Span as="peter">Peter</Span> reviews, and it lands.
      </Row>
      <Row as="muted">
        <Span as="amy">Amy</Span> tries it as a user would.
      </Row>
    </>
  );
}
