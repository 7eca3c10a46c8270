import { type Checkpoint, openCheckpoints } from '../../model/checkpoints.ts';
import { unfinishedRun } from '../../model/state.ts';
import { type AnswerKey, answerRequest, findAnswerKey } from '../../reports/checkpoint-prompt.ts';
import type { App } from '../app.ts';
import { Paragraph } from '../components/text.tsx';
import { isTooSoon, TOO_SOON } from '../input/keypress.ts';
import { launch } from './run.tsx';

const DETAIL_LINES = 8;

/** What a key does at this checkpoint; null if it is no answer to it. */
export function answerFor(app: App, checkpoint: Checkpoint, key: string): (() => unknown) | null {
  const answer = findAnswerKey(checkpoint, key);
  if (!answer) return null;
  // Opening a field decides nothing, and what is typed next must land in it.
  if (answer.text === null) return () => typeAnswer(app, checkpoint, answer);
  if (app.shown.id !== checkpoint.id || isTooSoon(app.shown.at)) return () => app.tell(TOO_SOON, 'warning');
  if (answer.unattended && checkpoint.kind === 'question') return () => confirmUnattended(app, checkpoint, answer);
  return () => send(app, checkpoint, answer);
}

function typeAnswer(app: App, checkpoint: Checkpoint, answer: AnswerKey): void {
  const { kind, title, detail, options } = checkpoint;
  const isQuestion = kind === 'question';
  const mode = {
    label: answer.choice === 'revise' ? 'send the note' : 'answer',
    body: (
      <>
        {detail && (
          <Paragraph as={isQuestion ? 'strong' : 'text'}>{detail.split('\n', DETAIL_LINES).join('\n')}</Paragraph>
        )}
        {options.map((option, index) => (
          <Paragraph key={index} as="muted">{`${index + 1}  ${option}`}</Paragraph>
        ))}
      </>
    ),
    placeholder: isQuestion ? 'Your answer' : answer.label,
    submit: (text: string) => send(app, checkpoint, answer, text),
  };
  app.prompt({ title, modes: [mode], isOneLine: kind === 'budget' });
}

/** At a question, this key is easily taken for "stop asking me questions", but it approves all later work too. */
async function confirmUnattended(app: App, checkpoint: Checkpoint, answer: AnswerKey): Promise<void> {
  const body = (
    <Paragraph>Open questions are assumed, and the plan and each feature are approved without you.</Paragraph>
  );
  if (await app.confirm('Leave the rest of the run unattended?', body, 'ask me nothing more'))
    await send(app, checkpoint, answer);
}

async function send(app: App, checkpoint: Checkpoint, answer: AnswerKey, typed = ''): Promise<void> {
  const { id } = checkpoint;
  if (app.answered.has(id)) return;
  app.answered.add(id);
  try {
    await app.send(answerRequest(checkpoint, answer, typed));
  } finally {
    // A refused answer leaves it open, and so does going unattended where nothing can be approved.
    if (openCheckpoints(app.state.state).some((open) => open.id === id)) app.answered.delete(id);
  }
  app.set({ overlay: null });
  // An answer to a saved run means that it should go on. A finished one needs no runner.
  if (unfinishedRun(app.state.state)) await launch(app);
}
