import type { Checkpoint } from '../../model/checkpoints.ts';
import type { AnswerKey } from '../../reports/checkpoint-prompt.ts';
import { answerRequest, findAnswerKey } from '../../reports/checkpoint-prompt.ts';
import type { App } from '../app.ts';
import { isTooSoon, TOO_SOON } from '../input/guard.ts';
import { linesOf } from '../text/line.ts';
import { launch } from './run.ts';

/** What a key does at this checkpoint; null if it is no answer to it. */
export function answerFor(app: App, checkpoint: Checkpoint, key: string): (() => unknown) | null {
  const answer = findAnswerKey(checkpoint, key);
  if (!answer) return null;
  // Opening a field decides nothing, and what is typed next must land in it.
  if (answer.text === null) return () => typeAnswer(app, checkpoint, answer);
  const isUnread = app.shown.id !== checkpoint.id || isTooSoon(app.shown.at);
  return isUnread ? () => app.tell(TOO_SOON, 'warning') : () => send(app, checkpoint, answer);
}

function typeAnswer(app: App, checkpoint: Checkpoint, answer: AnswerKey): void {
  const { kind, title, detail, options } = checkpoint;
  const isQuestion = kind === 'question';
  const numbered = options.map((option, index) => `${index + 1}  ${option}`).join('\n');
  const mode = {
    label: answer.choice === 'revise' ? 'send the note' : 'answer',
    lines: [...linesOf(detail, isQuestion ? 'strong' : 'text').slice(0, 8), ...linesOf(numbered, 'muted')],
    placeholder: isQuestion ? 'Your answer' : answer.label,
    submit: (text: string) => send(app, checkpoint, answer, text),
  };
  app.prompt({ title, modes: [mode] });
}

async function send(app: App, checkpoint: Checkpoint, answer: AnswerKey, typed = '') {
  const { id, kind } = checkpoint;
  if (app.answered.has(id)) return;
  app.answered.add(id);
  const isAnswer = kind === 'question' && answer.choice === 'approve' && !answer.unattended;
  try {
    await app.send(answerRequest(checkpoint, answer, typed), isAnswer ? 'Answered.' : undefined);
  } catch (error) {
    app.answered.delete(id);
    throw error;
  }
  app.set({ overlay: null });
  // An answer to a saved run means that it should go on. A finished one needs no runner.
  if (app.scene.state.run?.finishedAt === null) await launch(app);
}
