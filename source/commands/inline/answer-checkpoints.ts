import { respond } from '../../engine/respond.ts';
import type { Runner } from '../../engine/runner.ts';
import { messageOf } from '../../errors.ts';
import type { Checkpoint } from '../../model/checkpoints.ts';
import { openCheckpoints } from '../../model/checkpoints.ts';
import type { RunRequest } from '../../model/requests.ts';
import { editFile } from '../../processes/editor.ts';
import { describeSprint } from '../../reports/artifact-text.ts';
import {
  answerKeys,
  answerRequest,
  CHECKPOINT_KEYS,
  describeOpenPoints,
  findAnswerKey,
} from '../../reports/checkpoint-prompt.ts';
import { receiptMarkdown } from '../../reports/receipt-text.ts';
import { dataPaths } from '../../storage/data-folder.ts';
import { postRequest } from '../../storage/inbox.ts';
import { tell } from '../terminal.ts';
import { discardTypeAhead, readChunk, readEntry, releaseKeyboard } from './keyboard.ts';

const BELL = '\u0007';
const CTRL_C = '\u0003';
/** At a question, a letter that others follow this soon begins an answer and is not a key. */
const TYPING_MILLISECONDS = 500;

/** Puts each checkpoint to the user on a plain terminal, while the run goes on. */
export function answerInline(runner: Runner, ended: AbortSignal): void {
  let asking: { id: string; controller: AbortController } | null = null;
  let leaving = false;

  const look = () => {
    const [oldest] = openCheckpoints(runner.state);
    if (asking && asking.id !== oldest?.id) asking.controller.abort();
    if (asking || !oldest || leaving || ended.aborted || !runner.state.runner) return;
    asking = { id: oldest.id, controller: new AbortController() };
    void prompt(runner, oldest, AbortSignal.any([ended, asking.controller.signal])).then((request) => {
      releaseKeyboard();
      asking = null;
      leaving = request?.type === 'stop';
      if (request?.type === 'stop') void postRequest(runner.project, request);
      else if (request) tell(respond(runner, request).message);
      look();
    });
  };
  runner.journal.listeners.add(() => queueMicrotask(look));
}

async function prompt(runner: Runner, checkpoint: Checkpoint, signal: AbortSignal): Promise<RunRequest | null> {
  await discardTypeAhead(signal);
  if (signal.aborted) return null;
  tell(describe(runner, checkpoint));
  if (runner.settings.config.notify.bell) process.stderr.write(BELL);
  const isQuestion = checkpoint.kind === 'question';

  for (;;) {
    let key = await readChunk(signal);
    if (key === null) return null;
    if (key === CTRL_C) process.kill(process.pid, 'SIGINT');
    if (isQuestion && /^[sxA\d]$/.test(key)) key += (await readChunk(signal, TYPING_MILLISECONDS)) ?? '';
    const pressed = key.replace(/^(.)[\r\n]$/, '$1');
    if (pressed === 'x') return { type: 'stop' };
    if (pressed === 'e' && checkpoint.kind === 'plan') editPlan(runner);

    const chosen = findAnswerKey(checkpoint, pressed);
    const beginsAnswer = isQuestion && /^\P{Cc}/u.test(key);
    const answer = chosen ?? (beginsAnswer ? findAnswerKey(checkpoint, CHECKPOINT_KEYS.approve) : undefined);
    if (!answer) continue;
    if (answer.text !== null) return answerRequest(checkpoint, answer);
    const typed = await readEntry('> ', chosen ? '' : key, signal);
    return typed ? answerRequest(checkpoint, answer, typed) : null;
  }
}

function editPlan({ project }: Runner): void {
  releaseKeyboard();
  try {
    editFile(dataPaths(project).finalPlan);
    tell('If you changed the plan or its features, approving has Robin redraw the sprint, which you then see again.');
  } catch (error) {
    tell(messageOf(error));
  }
}

function describe({ state }: Runner, checkpoint: Checkpoint): string {
  const { kind, feature, title, detail } = checkpoint;
  const plan = kind === 'plan' ? state.run?.plan : null;
  const draft = plan?.draft;
  const attempt = kind === 'feature' && feature !== null ? state.attempts[feature] : undefined;
  const keys = [
    ...answerKeys(checkpoint).map(({ key, label }) => `${key}  ${label}`),
    ...(draft ? ['e  Edit the plan'] : []),
    'x  Save and exit',
  ];
  const evidence = [
    draft?.plan,
    draft && describeSprint(draft),
    plan && describeOpenPoints(plan),
    attempt && receiptMarkdown(attempt),
  ];
  return `\n${[...evidence, `── ${title}`, detail, keys.map((line) => `  ${line}`).join('\n')].filter(Boolean).join('\n\n')}\n`;
}
