import { randomUUID } from 'node:crypto';
import type { Command } from 'commander';
import { playAlone, StoppedAtCap } from '../agents/play-alone.ts';
import type { Caps, SpendCap, SpendTotal } from '../agents/spend-cap.ts';
import { send } from '../client/send.ts';
import { configToRunUnder, readStanding } from '../client/snapshot.ts';
import { limitsOf } from '../config/limits.ts';
import type { Config } from '../config/schema.ts';
import { redactorOutsideRun } from '../engine/project-secrets.ts';
import { EXIT, HarnessError, UsageError } from '../errors.ts';
import type { Work } from '../model/attempt.ts';
import type { Board } from '../model/board.ts';
import { workOn } from '../model/features.ts';
import { replySchemas } from '../model/replies.ts';
import type { State } from '../model/state.ts';
import { unfinishedRun } from '../model/state.ts';
import { counted, NO_USAGE, subtractUsage } from '../model/usage.ts';
import { oneFeature } from '../pipeline/requests.ts';
import { QUESTION_INSTRUCTIONS, questionBrief } from '../pipeline/steer/question.ts';
import { capOnQuestions, runTokenCap } from '../pipeline/turns/budget.ts';
import type { Project } from '../storage/project.ts';
import { requireText } from '../text/own-words.ts';
import { formatCounted } from '../text/quantities.ts';
import { execInFolder } from '../workspace/own-folder.ts';
import { example, projectOf } from './command-line.ts';
import { routeForLucy } from './lucy-route.ts';
import { refuseInsideTurn } from './send.ts';
import { openSideWorkspace } from './side-workspace.ts';
import { interruptibly, print, tell } from './terminal.ts';

export const commands = { ask: defineAsk };

const answerSchema = replySchemas.lucy.refine(({ summary }) => summary?.trim(), 'Put the answer in `summary`');

class CapError extends HarnessError {
  override readonly exitCode = EXIT.needsPerson;
}

function defineAsk(command: Command): void {
  command
    .argument('<id>', 'the feature')
    .argument('<question>', 'what you want to know')
    .addHelpText('after', example('harness ask s1-feat-004 "Why is the last day left out?"'))
    .action(async (id: string, question: string) => {
      refuseInsideTurn();
      const { answer, usage, isHeld } = await interruptibly((signal) =>
        askLucy(projectOf(command), id, question, signal),
      );
      print(answer);
      if (isHeld) tell('A change to the terms waits for your approval, so she ran under the old ones.');
      tell(`Lucy used ${formatCounted(usage)} tokens.`);
    });
}

/** The turn is this process's own, in a lane of its own, so it neither waits for a run nor holds one up. */
export async function askLucy(project: Project, reference: string, given: string, signal?: AbortSignal) {
  const question = requireText(given, 'question');
  const history = await readStanding(project);
  const { state, board } = history;
  const config = await configToRunUnder(history);
  if (!board) throw new UsageError('There is no board here, so there is no feature to ask about.');
  const feature = oneFeature(board, reference);
  const route = routeForLucy(state, config);
  const budget = capsLeft(state, config);

  const known = workOn(history, feature.key);
  const work = known?.title === feature.title ? known : undefined;
  const code = await checkOut(project, state, board, config, work?.work ?? null);
  const meter = meterFor(project, state);
  const redactor = redactorOutsideRun(project.root, config);
  try {
    const { reply, usage } = await playAlone({
      project,
      config,
      persona: 'lucy',
      feature: feature.id,
      route,
      instructions: QUESTION_INSTRUCTIONS,
      prompt: questionBrief(feature, work, redactor.text(code.diff), question),
      schema: answerSchema,
      cwd: code.directory,
      exec: code.exec,
      redactor,
      signal,
      budget,
      onSpend: meter.report,
    });
    return { answer: reply.summary?.trim() ?? '', usage, isHeld: Boolean(state.terms?.waiting.length) };
  } catch (error) {
    throw error instanceof StoppedAtCap ? new CapError(error.message) : error;
  } finally {
    await code.remove();
    await meter.settled();
  }
}

/** A question may spend what an unfinished run has left. Otherwise it has the caps of any turn outside a run. */
function capsLeft(state: State, config: Config): Caps | undefined {
  const run = unfinishedRun(state);
  if (!run) return undefined;
  const cap = capOnQuestions(state, config);
  if (cap) throw new CapError(`${cap.title}, and a question counts toward it. \`harness status\` says how to go on.`);
  const { tokens, usd } = limitsOf(run.options, config);
  return {
    tokens: Math.min(runTokenCap(run.spend, tokens) - counted(run.spend), config.budget.feature_tokens),
    usd: usd === null ? undefined : usd - run.spend.usd,
  };
}

/** Counts the turn toward the latest run as it goes, so that it and a live run stop at the same cap. */
function meterFor(project: Project, { run }: State) {
  let sent: SpendTotal = { usage: NO_USAGE, usd: 0 };
  let sending = Promise.resolve();
  const sendNews = async (cap: Pick<SpendCap, 'total' | 'stop'>) => {
    const total = cap.total();
    if (total.usage === sent.usage) return;
    const usage = subtractUsage(total.usage, sent.usage);
    const usd = total.usd === null ? null : total.usd - (sent.usd ?? 0);
    sent = total;
    if (!(await send(project, { type: 'spend', usage, usd })).ok) cap.stop('the run');
  };
  return {
    /** Rejects if something could not be counted. */
    settled: () => sending,
    report(cap: Pick<SpendCap, 'total' | 'stop'>) {
      if (!run) return;
      sending = sending.then(() => sendNews(cap));
      sending.catch(() => cap.stop('the run'));
    },
  };
}

/** The feature's code, or the target's if it has none. */
async function checkOut(project: Project, state: State, board: Board, config: Config, work: Work | null) {
  const workspace = await openSideWorkspace(project, state, board, config);
  const own = work && (await workspace.hasCommit(work.commit)) ? work : null;
  const diff = own ? await workspace.diff(own.base, own.commit) : '';
  // Without git, finding the target's tip takes a snapshot, which only the lock's holder may do.
  if (workspace.vcs === 'off' || (!own && workspace.vcs === 'snapshot'))
    return { directory: project.root, exec: execInFolder(project.root, config), diff, remove: async () => {} };
  const name = `question-${randomUUID().slice(0, 8)}`;
  const lane = workspace.lane(name);
  await lane.checkOut(own?.commit ?? (await workspace.head()));
  return { directory: lane.directory, exec: lane.exec, diff, remove: () => workspace.removeLanes(name) };
}
