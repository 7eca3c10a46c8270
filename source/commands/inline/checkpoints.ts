import { spawnSync } from 'node:child_process';
import { respond } from '../../engine/respond.ts';
import type { Runner } from '../../engine/runner.ts';
import { type Checkpoint, type Choice, choicesAt, takesText } from '../../model/checkpoints.ts';
import type { Request } from '../../model/requests.ts';
import { describeSprint } from '../../reports/artifact-text.ts';
import { receiptMarkdown } from '../../reports/receipt.ts';
import { dataPaths } from '../../storage/data-folder.ts';
import { postRequest } from '../../storage/inbox.ts';
import { openCheckpoints } from '../../workflow/standing.ts';
import { tell } from '../terminal.ts';
import { discardTypeAhead, readChunk, readEntry, releaseKeyboard } from './keyboard.ts';

const KEYS: Record<string, Choice> = { a: 'approve', A: 'approve', s: 'skip', r: 'revise' };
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
    if (asking || !oldest || leaving || ended.aborted || !runner.state.run?.active) return;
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
  runner.listeners.add(() => queueMicrotask(look));
}

async function prompt(runner: Runner, checkpoint: Checkpoint, signal: AbortSignal): Promise<Request | null> {
  await discardTypeAhead(signal);
  if (signal.aborted) return null;
  tell(describe(runner, checkpoint));
  if (runner.config.notify.bell) process.stderr.write(BELL);
  const isQuestion = checkpoint.kind === 'question';
  const answer = (choice: Choice, text: string, unattended = false): Request => ({
    type: 'answer',
    id: checkpoint.id,
    choice,
    text,
    unattended,
  });

  for (;;) {
    let key = await readChunk(signal);
    if (key === null) return null;
    if (key === CTRL_C) process.kill(process.pid, 'SIGINT');
    if (isQuestion && /^[sxA\d]$/.test(key)) key += (await readChunk(signal, TYPING_MILLISECONDS)) ?? '';
    const pressed = key.replace(/^(.)[\r\n]$/, '$1');
    const option = /^\d$/.test(pressed) ? checkpoint.options[Number(pressed) - 1] : undefined;
    const choice = KEYS[pressed];

    if (pressed === 'x') return { type: 'stop' };
    if (pressed === 'A') return answer('approve', checkpoint.options[0] ?? '', true);
    if (option !== undefined) return answer('approve', option);
    if (pressed === 'e' && checkpoint.kind === 'plan') editPlan(runner);
    const isOffered = choice !== undefined && choicesAt(checkpoint).some((offer) => offer.choice === choice);
    if (isOffered && !takesText(checkpoint, choice)) return answer(choice, '');
    if (isOffered || (isQuestion && /^\P{Cc}/u.test(key))) {
      const text = await readEntry('> ', isOffered ? '' : key, signal);
      return text
        ? answer(isOffered ? choice : 'approve', (/^\d$/.test(text) && checkpoint.options[Number(text) - 1]) || text)
        : null;
    }
  }
}

function editPlan({ project }: Runner): void {
  releaseKeyboard();
  const editor = process.env.VISUAL || process.env.EDITOR || 'vi';
  spawnSync('/bin/sh', ['-c', `${editor} "$1"`, 'sh', dataPaths(project).finalPlan], { stdio: 'inherit' });
  tell('If you changed the plan, Robin fits the sprint to it when you approve.');
}

function describe({ state }: Runner, checkpoint: Checkpoint): string {
  const { kind, feature, title, detail, options } = checkpoint;
  const draft = kind === 'plan' ? state.run?.plan.draft : null;
  const record = kind === 'feature' && feature !== null ? state.features[feature] : undefined;
  const keys = [
    ...options.slice(0, 9).map((option, index) => `${index + 1}  ${option}`),
    ...choicesAt(checkpoint).map(({ choice, label }) => `${choice.charAt(0)}  ${label}`),
    ...(draft ? ['e  Edit the plan'] : []),
    ...(['budget', 'problem'].includes(kind) ? [] : ['A  Approve, and do not ask again']),
    'x  Save and exit',
  ];
  const evidence = [draft?.plan, draft && describeSprint(draft), record && receiptMarkdown(record)];
  return `\n${[...evidence, `── ${title}`, detail, keys.map((line) => `  ${line}`).join('\n')].filter(Boolean).join('\n\n')}\n`;
}
