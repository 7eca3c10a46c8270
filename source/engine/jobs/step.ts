import type { EventOf } from '../../model/events.ts';
import type { Step } from '../../model/state.ts';
import { TranscriptWriter } from '../../storage/transcript-writer.ts';
import { transcriptPath } from '../../storage/transcripts.ts';
import { clip } from '../../text/printable.ts';
import type { Runner } from '../runner.ts';

export interface OpenStep {
  step: Step;
  transcript: TranscriptWriter;
  /** Closes the transcript with how the step went. */
  conclude(ok: boolean, summary: string): void;
}

/** Journals the start of a step and gives it a transcript. However `work` ends, the step ends with it. */
export async function inStep<T>(
  runner: Runner,
  start: Omit<EventOf<'step_started'>, 'type'>,
  work: (open: OpenStep) => Promise<T>,
): Promise<T> {
  const { seq: id, at } = runner.record({ type: 'step_started', ...start });
  const current = () => runner.state.steps.find((step) => step.id === id);
  const step = current();
  if (!step) throw new Error(`Step ${id} did not start`);
  const transcript = new TranscriptWriter(transcriptPath(runner.project, step));
  transcript.write({ type: 'start', at, provider: step.provider, model: step.model });
  transcript.flush();

  const conclude = (ok: boolean, summary: string) => {
    transcript.write({ type: 'end', at: Date.now(), ok, summary: clip(summary, 4000), tokens: current()?.tokens ?? 0 });
    transcript.flush();
  };
  try {
    return await work({ step, transcript, conclude });
  } finally {
    transcript.flush();
    if (current()) runner.record({ type: 'step_ended', step: id });
  }
}
