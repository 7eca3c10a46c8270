import { z } from 'zod';
import type { WatchedOutcome } from '../../agents/watched-turn.ts';
import { HarnessError } from '../../errors.ts';
import { workOf } from '../../model/attempt.ts';
import type { EventOf, TurnResult } from '../../model/events.ts';
import { workInRun } from '../../model/features.ts';
import { draftAfter } from '../../model/plan-phase.ts';
import type { Persona } from '../../model/replies.ts';
import type { Conversation, Step } from '../../model/state.ts';
import { attemptOf, conversationName, runOf } from '../../model/state.ts';
import { joinParts, section } from '../../text/markdown.ts';
import { clip } from '../../text/printable.ts';
import type { Lane } from '../../workspace/workspace.ts';
import { guideLine } from '../briefs/agent-guide.ts';
import { planFileText } from '../briefs/plan-file.ts';
import { saveWork } from '../commits/work.ts';
import type { GateNeeds } from '../gates/run-gates.ts';
import { setUpWorkLane } from '../gates/run-gates.ts';
import type { JobContext, Needs, TranscriptSink } from '../job-context.ts';
import { chooseProvider } from './failures.ts';
import { messagesSection } from './messages.ts';
import { gistOf, isGoodNews } from './reply-gist.ts';
import { inStep, stepOf } from './step.ts';

export interface Turn {
  persona: Persona;
  feature: string | null;
  round: number;
  lane: number;
  /** Lucy's `stronger` route is to play it. */
  isStronger?: boolean;
  /** A change of this stops the turn under way, and starts it again. */
  variant?: string;
  /** `continuing`: the agent is in its own conversation, which already holds the background. */
  brief(context: BriefNeeds, continuing: boolean): Brief | Promise<Brief>;
}

export type BriefNeeds = Needs<'journal' | 'tasks' | 'settings' | 'planFile' | 'openWorkspace'>;

/** What a persona is told, and what the harness makes of its reply. */
export interface Brief {
  text: string;
  /** If it is not the persona's usual one. */
  replySchema?: z.ZodType;
  /** Throws a ZodError to refuse the reply. */
  accept(reply: unknown): TurnResult;
}

type Ending = EventOf<'turn_replied' | 'turn_failed' | 'step_ended'>;
type FinishNeeds = Needs<'journal' | 'settings' | 'planFile' | 'openWorkspace' | 'lackOfRoom'>;

function isReadOnly(actor: Step['actor']): boolean {
  return actor !== 'lucy' && actor !== 'amy';
}

export async function playTurn(context: JobContext, turn: Turn): Promise<void> {
  const { journal, settings, signal } = context;
  const { persona, feature, round, isStronger = false } = turn;
  const lack = context.lackOfRoom();
  if (lack) throw new HarnessError(lack);
  const { lane, base } = await prepareLane(context, turn);

  const provider = chooseProvider(journal.state, settings.config, turn)?.provider;
  const conversation = journal.state.conversations[conversationName(persona, feature)];
  const earlier = conversation?.session;
  // Agents keep their conversations by folder, so one cannot follow a feature to another lane.
  const isSame = earlier?.provider === provider && earlier?.lane === turn.lane && earlier.isStronger === isStronger;
  const session = isSame ? earlier.id : null;
  const brief = await turn.brief(context, session !== null);
  // Another lane may have spent the last of the budget while this one was being readied.
  if (provider === undefined || !context.isWanted()) return;

  const agent = context.agents.prepare(persona, provider, isStronger);
  const readOnly = isReadOnly(persona);
  const messages = messagesSection(journal.state, persona, feature);
  const guide = session === null && persona !== 'scout' && guideLine(lane.directory);
  const prompt = joinParts(guide, brief.text, messages, reminder(conversation, readOnly));
  const start = { actor: persona, feature, round, lane: turn.lane, provider, model: agent.model, isStronger };
  await inStep(context, start, async (step, transcript) => {
    let ending: Ending = { type: 'step_ended', step: step.id };
    await agent.run(
      { readOnly, prompt, session, replySchema: brief.replySchema },
      { step, lane, base, transcript, signal },
      {
        spend: (spending) => journal.record({ type: 'usage_reported', step: step.id, ...spending }),
        openSession: (id) => journal.record({ type: 'session_opened', step: step.id, session: id }),
        end(outcome) {
          ending = endingOf(step.id, outcome, brief);
          if (ending.type === 'turn_replied') journal.record({ ...ending, type: 'reply_received' });
        },
      },
    );
    await finishTurn(context, step, ending, transcript);
  });
}

async function prepareLane(context: GateNeeds, turn: Turn): Promise<{ lane: Lane; base: string }> {
  const { journal, settings } = context;
  const { persona, feature, round } = turn;
  const workspace = await context.openWorkspace();
  const lane = workspace.lane(turn.lane);
  const head = feature === null ? await workspace.head() : '';
  const { base, commit } = feature === null ? { base: head, commit: head } : workOf(attemptOf(journal.state, feature));
  await lane.checkOut(commit);

  const { setup } = settings.checks;
  if (isReadOnly(persona) || setup === null || !(await lane.needsSetup(setup))) return { lane, base };
  // A set-up that the plan brought in cannot work until its first feature exists.
  const isPlanned = runOf(journal.state).plan.adoptsGates && round === 1 && workInRun(journal).length <= 1;
  // Even with no code yet, set-up may have a copied .env to point at the lane's own database.
  if (!isPlanned && (settings.config.copy.length > 0 || !(await workspace.isNewProject(commit)))) {
    await setUpWorkLane(context, { feature, round, lane: turn.lane, base, commit });
    await lane.checkOut(commit);
  }
  return { lane, base };
}

function reminder(conversation: Conversation | undefined, readOnly: boolean): string {
  if (conversation?.complaint)
    return section(
      'Your last reply was refused',
      conversation.complaint,
      'Reply again, in the form that was asked for.',
    );
  const kept = readOnly ? '' : ' Any edits that were made are in the folder.';
  return conversation?.unfinished
    ? section('An earlier turn on this was cut short', `Go on from where it stopped.${kept}`)
    : '';
}

function unusable(step: number, message: string): Ending {
  return { type: 'turn_failed', step, failure: 'unusable', message, resetsAt: null };
}

function endingOf(step: number, outcome: WatchedOutcome, brief: Brief): Ending {
  if (outcome.kind === 'stopped') return { type: 'step_ended', step };
  if (outcome.kind === 'failed') {
    const { failure, message, resetsAt } = outcome;
    return { type: 'turn_failed', step, failure, message: clip(message, 4000), resetsAt };
  }
  if (outcome.reply == null) return unusable(step, 'The turn ended with no structured reply.');
  try {
    return { type: 'turn_replied', step, result: brief.accept(outcome.reply) };
  } catch (error) {
    if (!(error instanceof z.ZodError)) throw error;
    return unusable(step, `The reply does not match its schema:\n${clip(z.prettifyError(error), 2000)}`);
  }
}

/** Does for a turn that a crash cut off what its job would have done next. A reply that had arrived counts. */
export async function recoverTurn(context: FinishNeeds & Needs<'openTranscript'>, step: Step): Promise<void> {
  const { id, actor, feature, lane, result } = step;
  const isSaved = actor !== 'lucy' || feature === null || (await saveWork(context, feature, lane));
  // Without her lane, Lucy's reply speaks of work that is gone.
  if (result === null || !isSaved) return;
  await endTurn(context, step, { type: 'turn_replied', step: id, result }, context.openTranscript(step));
}

async function finishTurn(context: FinishNeeds, step: Step, ending: Ending, transcript: TranscriptSink): Promise<void> {
  if (step.actor === 'lucy' && step.feature !== null) await saveWork(context, step.feature, step.lane);
  await endTurn(context, step, ending, transcript);
}

async function endTurn(context: FinishNeeds, step: Step, given: Ending, transcript: TranscriptSink): Promise<void> {
  const { journal } = context;
  const lane = (await context.openWorkspace()).lane(step.lane);
  // Whatever a reader wrote goes when the lane is next checked out.
  const wrote = given.type === 'turn_replied' && isReadOnly(step.actor) && (await lane.isTouched());
  const ending = wrote ? unusable(step.id, 'Files changed during a turn that may only read. Change nothing.') : given;
  if (ending.type === 'turn_replied') saveReply(context, ending.result, step);
  const { tokens } = stepOf(journal.state, step.id);
  transcript.end({
    ok: ending.type === 'turn_replied' && isGoodNews(ending.result),
    summary: describeEnding(ending),
    tokens,
  });
  journal.record(ending);
}

/** Two replies are kept in files that the user may edit. */
function saveReply({ journal, settings, planFile }: FinishNeeds, result: TurnResult, { feature }: Step): void {
  if (result.persona === 'scout') settings.saveSurvey(result.reply);
  if (result.persona === 'robin' && feature === null)
    planFile.write(planFileText(draftAfter(runOf(journal.state).plan, result.reply)));
}

function describeEnding(ending: Ending): string {
  if (ending.type === 'turn_replied') return gistOf(ending.result);
  return ending.type === 'turn_failed' ? ending.message : 'Stopped.';
}
