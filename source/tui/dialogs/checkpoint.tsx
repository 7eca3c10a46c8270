import { Box } from 'ink';
import { type Checkpoint, openCheckpoints } from '../../model/checkpoints.ts';
import { answerKeys, findAnswerKey } from '../../reports/checkpoint-prompt.ts';
import { answerFor } from '../actions/answer.tsx';
import { Choices } from '../components/choices.tsx';
import { Hint, Hints, KeyHint } from '../components/hints.tsx';
import { BORDER_ROWS, Clipped, Panel } from '../components/panel.tsx';
import { Paragraph, StyledParagraph } from '../components/text.tsx';
import { evidenceSummary } from '../documents/details.ts';
import { keyOf } from '../keys.ts';
import { useApp, useSelector } from '../store/hooks.ts';
import { isChoosing } from '../store/selectors.ts';

/** The dialog shows this much of the detail, and the key for the evidence shows the rest. */
const DETAIL_LINES = 40;
const DETAIL_CHARACTERS = 6000;

/** The answers that the cursor can reach. Going unattended is only a hint, so that Enter never takes it. */
const choicesOf = (checkpoint: Checkpoint) => answerKeys(checkpoint).filter(({ unattended }) => !unattended);

export function CheckpointDialog({ checkpoint, maxHeight }: { checkpoint: Checkpoint; maxHeight: number }) {
  const app = useApp();
  const { kind, feature, title, detail } = checkpoint;
  const { attempt, others, alive, isFocused } = useSelector((state) => ({
    attempt: feature === null ? undefined : state.state.attempts[feature],
    others: openCheckpoints(state.state).length - 1,
    alive: state.alive,
    isFocused: isChoosing(state),
  }));
  const choices = choicesOf(checkpoint);
  const room = maxHeight - BORDER_ROWS;
  const text = detail.slice(0, DETAIL_CHARACTERS).split('\n', DETAIL_LINES).join('\n');
  const unattended = kind !== 'question' && findAnswerKey(checkpoint, keyOf('unattended'));

  return (
    <Panel title={title} note={others > 0 && `${others} more waiting`} edge="warning" maxHeight={maxHeight}>
      <Clipped>
        {attempt && (kind === 'feature' || kind === 'exhausted') && <StyledParagraph line={evidenceSummary(attempt)} />}
        {text.trim() !== '' && <Paragraph as={kind === 'question' ? 'strong' : 'text'}>{text}</Paragraph>}
      </Clipped>
      <Choices
        choices={choices}
        isFocused={isFocused}
        sharesKeys
        limit={Math.max(Math.ceil(room / 2), room - 3)}
        onChoose={(key) => app.attempt(() => answerFor(app, checkpoint, key)?.())}
      />
      {room > choices.length + 2 && (kind !== 'question' || !alive) && (
        <Box paddingLeft={2} flexShrink={0}>
          <Hints>
            {!alive && <Hint action="enter">resume</Hint>}
            {Boolean(attempt?.files.length) && <Hint action="diff">view the diff</Hint>}
            {kind === 'plan' && <Hint action="edit">edit the plan</Hint>}
            <Hint action="evidence">{kind === 'feature' ? 'evidence' : 'read it in full'}</Hint>
            {unattended && <Hint action="unattended">{unattended.label.toLowerCase()}</Hint>}
          </Hints>
        </Box>
      )}
    </Panel>
  );
}

/** Under a diff or a document, the checkpoint keeps one row. */
export function CheckpointReminder({ checkpoint }: { checkpoint: Checkpoint }) {
  return (
    <Panel title={checkpoint.title} edge="warning" height={BORDER_ROWS + 1}>
      <Hints>
        {choicesOf(checkpoint).map(({ key, label }) => (
          <KeyHint key={key} name={key}>
            {label.split(':')[0] ?? ''}
          </KeyHint>
        ))}
      </Hints>
    </Panel>
  );
}
