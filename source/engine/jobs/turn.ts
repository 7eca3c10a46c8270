import { z } from 'zod';
import type { TurnRequest } from '../../agents/agent.ts';
import { strictSchema } from '../../agents/strict-schema.ts';
import { type WatchedOutcome, watchTurn } from '../../agents/watched-turn.ts';
import { resolveRoute, withProgramFound } from '../../config/resolve-route.ts';
import type { Event, EventOf } from '../../model/events.ts';
import { replySchemas } from '../../model/replies.ts';
import { type Conversation, conversationName } from '../../model/state.ts';
import { joinParts, messagesSection, section } from '../../personas/briefs/sections.ts';
import { instructionsFor } from '../../personas/instructions.ts';
import { gistOf } from '../../reports/artifact-text.ts';
import { clip } from '../../text/printable.ts';
import type { Turn } from '../../workflow/actions.ts';
import { capReached, mustStop } from '../../workflow/budget.ts';
import { requireRoom } from '../../workspace/disk-room.ts';
import type { Listener, Runner } from '../runner.ts';
import { runGates } from './gates.ts';
import { environmentOf, workOf } from './lookups.ts';
import { type Part, partFor } from './parts.ts';
import { saveWork } from './save-work.ts';
import { inStep, type OpenStep } from './step.ts';

type Ending = EventOf<'turn_replied' | 'turn_failed' | 'step_ended'>;

export async function playTurn(runner: Runner, turn: Turn, signal: AbortSignal): Promise<void> {
  const { persona, feature, round, provider } = turn;
  const { project, config } = runner;
  const { workspace } = await runner.tools();
  const lane = workspace.lane(turn.lane);
  const readOnly = persona !== 'lucy' && persona !== 'amy';
  requireRoom(project.root, project.home);
  const { base, commit } = await prepareLane(runner, turn, readOnly, signal);

  const conversation = runner.state.conversations[conversationName(persona, feature)];
  const earlier = conversation?.session;
  // Agents keep their conversations by folder, so one cannot follow a feature to another lane.
  const session = earlier?.provider === provider && earlier.lane === turn.lane ? earlier.id : null;
  const part = await partFor(runner, turn, session !== null);
  // Another lane may have spent the last of the budget while this one was being readied.
  if (!part || signal.aborted || capReached(runner.state, runner.config, feature)) return;

  const route = withProgramFound(resolveRoute(config, persona, provider), process.env);
  const instructions = instructionsFor(project, config, persona);
  const prompt = joinParts(part.brief, messagesSection(runner.state, feature), reminder(conversation, readOnly));
  await inStep(
    runner,
    { actor: persona, feature, round, lane: turn.lane, provider, model: route.model },
    async (open) => {
      const outcome = await converse(runner, open, {
        route,
        persona,
        round,
        readOnly,
        instructions,
        prompt,
        session,
        signal,
        feature: feature === null ? null : (runner.state.features[feature]?.id ?? feature),
        schema: strictSchema(replySchemas[persona]),
        sandbox: config.sandbox,
        policy: config.policy,
        cwd: lane.directory,
        env: environmentOf(runner, lane, open.step, base, route),
      });

      if (persona === 'lucy' && feature !== null) await saveWork(runner, feature, turn.lane);
      const wrote = readOnly && (await lane.isTouched());
      if (wrote) await lane.checkOut(commit);
      const ending = endingOf(open.step.id, outcome, part, wrote);
      open.conclude(ending.type === 'turn_replied', describeEnding(ending));
      runner.record(ending);
    },
  );
}

async function prepareLane(runner: Runner, { feature, round, lane }: Turn, readOnly: boolean, signal: AbortSignal) {
  const { workspace } = await runner.tools();
  const head = feature === null ? await workspace.head() : '';
  const { base, commit } = feature === null ? { base: head, commit: head } : workOf(runner, feature);
  await workspace.lane(lane).checkOut(commit);
  const { setup } = runner.checks;
  const isUnbuilt = async () =>
    (runner.state.run?.plan.adoptsGates && round === 1 && runner.state.run.features.length <= 1) ||
    workspace.isNewProject(commit);
  if (!readOnly && setup !== null && (await workspace.lane(lane).needsSetup(setup)) && !(await isUnbuilt())) {
    await runGates(runner, { feature, round, lane, base, commit, gates: [], signal });
    await workspace.lane(lane).checkOut(commit);
  }
  return { base, commit };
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

/** Runs the agent, journalling its usage as it arrives and stopping it the moment that the workflow says so. */
async function converse(runner: Runner, { step, transcript }: OpenStep, request: TurnRequest): Promise<WatchedOutcome> {
  const { supervisor } = await runner.tools();
  const wall = new AbortController();
  const stopIfDue: Listener = (_entry, state) => {
    if (state.steps.some((current) => current.id === step.id && mustStop(current, state, runner.config))) wall.abort();
  };
  // These come from stream callbacks, where a throw would have nobody to catch it.
  const record = (event: Event) => {
    try {
      runner.record(event);
    } catch {
      wall.abort();
    }
  };

  runner.listeners.add(stopIfDue);
  try {
    return await supervisor.supervise(request.env, (env) =>
      watchTurn(
        { ...request, env, signal: AbortSignal.any([request.signal, wall.signal]) },
        {
          budget: runner.config.budget,
          redactor: runner.redactor,
          show: (event) => transcript.write(event),
          spend: (spending) => record({ type: 'usage_reported', step: step.id, ...spending }),
          openSession: (session) => record({ type: 'session_opened', step: step.id, session }),
        },
      ),
    );
  } finally {
    runner.listeners.delete(stopIfDue);
  }
}

function endingOf(step: number, outcome: WatchedOutcome, part: Part, wrote: boolean): Ending {
  const unusable = (message: string): Ending => ({
    type: 'turn_failed',
    step,
    failure: 'unusable',
    message,
    resetsAt: null,
  });
  if (outcome.kind === 'stopped') return { type: 'step_ended', step };
  if (outcome.kind === 'failed')
    return {
      type: 'turn_failed',
      step,
      failure: outcome.failure,
      message: clip(outcome.message, 4000),
      resetsAt: outcome.resetsAt,
    };
  if (wrote) return unusable('Files changed during a turn that may only read. Change nothing.');
  if (outcome.reply == null) return unusable('The turn ended with no structured reply.');
  try {
    return { type: 'turn_replied', step, result: part.accept(outcome.reply) };
  } catch (error) {
    if (error instanceof z.ZodError)
      return unusable(`The reply does not match its schema:\n${clip(z.prettifyError(error), 2000)}`);
    throw error;
  }
}

function describeEnding(ending: Ending): string {
  if (ending.type === 'turn_replied') return gistOf(ending.result);
  return ending.type === 'turn_failed' ? ending.message : 'Stopped.';
}
