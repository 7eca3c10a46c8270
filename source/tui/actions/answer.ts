import { type Checkpoint, type Choice, choicesAt, takesText } from '../../model/checkpoints.ts';
import type { Cockpit } from '../cockpit.ts';
import { offersUnattended } from '../dialogs/checkpoint.ts';
import { isTooSoon, TOO_SOON } from '../input/guard.ts';
import { actionOf } from '../keys.ts';
import { linesOf } from '../text/line.ts';
import { launch } from './run.ts';

/** What a key does at this checkpoint; null if it is no answer to it. */
export function answerFor(cockpit: Cockpit, checkpoint: Checkpoint, key: string): (() => unknown) | null {
  const action = actionOf(key);
  const option = /^[1-9]$/.test(key) ? checkpoint.options[Number(key) - 1] : undefined;
  const choice = choicesAt(checkpoint).find((offer) => offer.choice === action)?.choice;
  const act = (answer: () => unknown) => {
    const isUnread = cockpit.shown.id !== checkpoint.id || isTooSoon(cockpit.shown.at);
    return isUnread ? () => cockpit.tell(TOO_SOON, 'warning') : answer;
  };
  if (option !== undefined) return act(() => send(cockpit, checkpoint, 'approve', option));
  if (action === 'unattended' && offersUnattended(checkpoint)) {
    return act(() => send(cockpit, checkpoint, 'approve', checkpoint.options[0] ?? '', true));
  }
  if (!choice) return null;
  // Opening a field decides nothing, and what is typed next must land in it.
  if (takesText(checkpoint, choice)) return () => typeAnswer(cockpit, checkpoint, choice);
  return act(() => send(cockpit, checkpoint, choice, ''));
}

export function typeAnswer(cockpit: Cockpit, checkpoint: Checkpoint, choice: Choice, start = ''): void {
  const { kind, title, detail, options } = checkpoint;
  const isQuestion = kind === 'question';
  const numbered = options.map((option, index) => `${index + 1}  ${option}`).join('\n');
  const mode = {
    label: choice === 'revise' ? 'send the note' : 'answer',
    lines: [...linesOf(detail, isQuestion ? 'strong' : 'text').slice(0, 8), ...linesOf(numbered, 'muted')],
    placeholder: isQuestion ? 'Your answer' : choicesAt(checkpoint).find((offer) => offer.choice === choice)?.label,
    submit: (text: string) =>
      send(cockpit, checkpoint, choice, (/^\d$/.test(text) && options[Number(text) - 1]) || text),
  };
  cockpit.prompt({ title, modes: [mode] }, start);
}

async function send(cockpit: Cockpit, { id, kind }: Checkpoint, choice: Choice, text: string, unattended = false) {
  if (cockpit.answered.has(id)) return;
  cockpit.answered.add(id);
  const isAnswer = kind === 'question' && choice === 'approve' && !unattended;
  try {
    await cockpit.send({ type: 'answer', id, choice, text, unattended }, isAnswer ? 'Answered.' : undefined);
  } catch (error) {
    cockpit.answered.delete(id);
    throw error;
  }
  cockpit.set({ overlay: null });
  // An answer to a saved run means that it should go on. A finished one needs no runner.
  if (cockpit.scene.state.run?.finishedAt === null) await launch(cockpit);
}
