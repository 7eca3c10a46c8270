import type { EventOf } from '../../model/events.ts';
import { type State, type Step, unfinishedRun } from '../../model/state.ts';
import type { Needs, TranscriptSink } from '../job-context.ts';

type StepStart = Omit<EventOf<'step_started'>, 'type'>;

/** A step in which the harness runs commands itself, with no agent. */
export function gatesStep({ feature, round, lane }: Pick<Step, 'feature' | 'round' | 'lane'>): StepStart {
  return { actor: 'gates', feature, round, lane, provider: null, model: null };
}

/** Journals the start of a step and gives it a transcript. However `work` ends, the step ends with it. */
export async function inStep<T>(
  { journal, openTranscript }: Needs<'journal' | 'openTranscript'>,
  start: StepStart,
  work: (step: Step, transcript: TranscriptSink) => Promise<T>,
): Promise<T> {
  const { seq: id, at } = journal.record({ type: 'step_started', ...start });
  const step = stepOf(journal.state, id);
  const transcript = openTranscript(step);
  const phase = unfinishedRun(journal.state)?.phase ?? null;
  transcript.write({ type: 'start', at, provider: step.provider, model: step.model, phase });
  transcript.flush();
  try {
    return await work(step, transcript);
  } finally {
    transcript.flush();
    if (journal.state.steps.some((open) => open.id === id)) journal.record({ type: 'step_ended', step: id });
  }
}

export function stepOf(state: State, id: number): Step {
  const step = state.steps.find((candidate) => candidate.id === id);
  if (!step) throw new Error(`Expected step ${id} to be under way, and it is not`);
  return step;
}
