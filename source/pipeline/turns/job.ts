// What a run adds to a turn: a lane before it, the journal during it, and the saving of its work after it.

import { type Ending, playTurn, type TurnBrief, unusable } from '../../agents/turn.ts';
import { HarnessError } from '../../errors.ts';
import { workOf } from '../../model/attempt.ts';
import type { Writer } from '../../model/cast.ts';
import type { TurnResult } from '../../model/events.ts';
import { workInRun } from '../../model/features.ts';
import { draftAfter } from '../../model/plan-phase.ts';
import type { Persona } from '../../model/replies.ts';
import type { Step } from '../../model/state.ts';
import { attemptOf, conversationName, runOf } from '../../model/state.ts';
import { joinParts } from '../../text/markdown.ts';
import type { Lane } from '../../workspace/workspace.ts';
import { planFileText } from '../briefs/plan-file.ts';
import { guideLine } from '../briefs/sections.ts';
import { saveWork } from '../commits/work.ts';
import type { GateNeeds } from '../gates/run-gates.ts';
import { setUpWorkLane } from '../gates/run-gates.ts';
import type { JobContext, Needs, TranscriptSink } from '../job-context.ts';
import { chooseProvider } from './failures.ts';
import { messagesSection } from './messages.ts';
import { gistOf, isGoodNews } from './reply-gist.ts';
import { inStep, stepOf } from './step.ts';

/** What a turn may do in its lane. A reply is refused if a turn that does not write has changed a file. */
type Rights =
  | { persona: Persona; writes?: false; savesWork?: false }
  /** `savesWork`: what it leaves in the lane becomes the feature's work, however it ends. Otherwise that is dropped. */
  | { persona: Writer; writes: true; savesWork: boolean };

export type StageTurn = Rights & {
  /** Its next turn on this subject goes on in the agent's conversation. Otherwise that ends with the reply. */
  keepsConversation?: boolean;
  feature: string | null;
  round: number;
  lane: number;
  /** The code for a turn on no feature. Unset, it is the target's. */
  commit?: string | undefined;
  /** Lucy's `stronger` route is to play it. */
  isStronger?: boolean;
  /** A change of this stops the turn under way, and starts it again. */
  variant?: string;
  /** `continuing`: the agent is in its own conversation, which already holds the background. */
  brief(context: BriefNeeds, continuing: boolean): Brief | Promise<Brief>;
};

export type BriefNeeds = Needs<'journal' | 'tasks' | 'settings' | 'planFile' | 'openWorkspace'>;

export type Brief<Reply = unknown> = TurnBrief<TurnResult, Reply>;

type FinishNeeds = Needs<'journal' | 'settings' | 'planFile' | 'openWorkspace' | 'lackOfRoom'>;

export async function playInRun(context: JobContext, turn: StageTurn): Promise<void> {
  const { journal, settings, signal } = context;
  const { persona, feature, round, isStronger = false, writes = false, savesWork, keepsConversation } = turn;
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
  const messages = messagesSection(journal.state, persona, feature);
  const guide = session === null && persona !== 'scout' && guideLine(lane.directory);
  const text = joinParts(guide, brief.text, messages);
  const { complaint = null, unfinished = false } = conversation ?? {};
  const start = { actor: persona, feature, round, lane: turn.lane, provider, model: agent.model, isStronger };
  await inStep(context, { ...start, writes, savesWork, keepsConversation }, async (step, transcript) => {
    const ending = await playTurn(
      { brief: { ...brief, text }, writes, session, complaint, unfinished },
      (call, end) =>
        agent.run(
          call,
          { step, lane, base, transcript, signal },
          {
            spend: (spending) => journal.record({ type: 'usage_reported', step: step.id, ...spending }),
            openSession: (id) => journal.record({ type: 'session_opened', step: step.id, session: id }),
            end,
          },
        ),
      (result) => journal.record({ type: 'reply_received', step: step.id, result }),
    );
    await saveIfDeclared(context, step);
    await endTurn(context, step, ending, transcript);
  });
}

async function prepareLane(context: GateNeeds, turn: StageTurn): Promise<{ lane: Lane; base: string }> {
  const { journal, settings } = context;
  const { feature, round } = turn;
  const workspace = await context.openWorkspace();
  const lane = workspace.lane(turn.lane);
  const head = feature === null ? (turn.commit ?? (await workspace.head())) : '';
  const { base, commit } = feature === null ? { base: head, commit: head } : workOf(attemptOf(journal.state, feature));
  await lane.checkOut(commit);

  const { setup } = settings.checks;
  if (!turn.writes || setup === null || !(await lane.needsSetup(setup))) return { lane, base };
  // A set-up that the plan brought in cannot work until its first feature exists.
  const isPlanned = runOf(journal.state).plan.adoptsGates && round === 1 && workInRun(journal).length <= 1;
  // Even with no code yet, set-up may have a copied .env to point at the lane's own database.
  if (!isPlanned && (settings.config.copy.length > 0 || !(await workspace.isNewProject(commit)))) {
    await setUpWorkLane(context, { feature, round, lane: turn.lane, base, commit });
    await lane.checkOut(commit);
  }
  return { lane, base };
}

/** Does for a turn that a crash cut off what its job would have done next. A reply that had arrived counts. */
export async function recoverTurn(context: FinishNeeds & Needs<'openTranscript'>, step: Step): Promise<void> {
  const { result } = step;
  // Without its lane, the reply speaks of work that is gone.
  if ((await saveIfDeclared(context, step)) && result !== null)
    await endTurn(context, step, { kind: 'replied', result }, context.openTranscript(step));
}

/** False if there was work to save, and its lane is gone. */
async function saveIfDeclared(context: FinishNeeds, { savesWork, feature, lane }: Step): Promise<boolean> {
  return !savesWork || feature === null || saveWork(context, feature, lane);
}

async function endTurn(
  context: FinishNeeds,
  step: Step,
  given: Ending<TurnResult>,
  transcript: TranscriptSink,
): Promise<void> {
  const { journal } = context;
  const lane = (await context.openWorkspace()).lane(step.lane);
  // Whatever a reader wrote goes when the lane is next checked out.
  const wrote = given.kind === 'replied' && !step.writes && (await lane.isTouched());
  const ending = wrote ? unusable('Files changed during a turn that may only read. Change nothing.') : given;
  const { tokens } = stepOf(journal.state, step.id);
  if (ending.kind === 'replied') {
    const { result } = ending;
    saveReply(context, result, step);
    transcript.end({ ok: isGoodNews(result), summary: gistOf(result), tokens });
    journal.record({ type: 'turn_replied', step: step.id, result });
  } else if (ending.kind === 'failed') {
    const { failure, message, resetsAt } = ending;
    transcript.end({ ok: false, summary: message, tokens });
    journal.record({ type: 'turn_failed', step: step.id, failure, message, resetsAt });
  } else {
    transcript.end({ ok: false, summary: 'Stopped.', tokens });
    journal.record({ type: 'step_ended', step: step.id });
  }
}

/** Two replies are kept in files that the user may edit. */
function saveReply({ journal, settings, planFile }: FinishNeeds, result: TurnResult, { feature }: Step): void {
  if (result.persona === 'scout') settings.saveSurvey(result.reply);
  if (result.persona === 'robin' && feature === null)
    planFile.write(planFileText(draftAfter(runOf(journal.state).plan, result.reply)));
}
