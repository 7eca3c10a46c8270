import { workOf } from '../../model/attempt.ts';
import type { Assignment } from '../../model/board.ts';
import type { EventOf } from '../../model/events.ts';
import { allPassed } from '../../model/gates.ts';
import { attemptOf } from '../../model/state.ts';
import { summariseProof } from '../briefs/proof-text.ts';
import type { Candidate, GateNeeds } from '../gates/run-gates.ts';
import { gatesDue, passOf, runGates, runInGateLane } from '../gates/run-gates.ts';
import type { Needs } from '../job-context.ts';
import { inStep } from '../turns/step.ts';

type ProofNeeds = GateNeeds & Needs<'prover'>;
type Findings = Pick<EventOf<'work_proved'>, 'gates' | 'proof' | 'specialCases'>;

export async function proveWork(context: ProofNeeds, feature: Assignment, lane: number): Promise<void> {
  const { key } = feature;
  const findings = await findProof(context, feature, lane);
  context.signal.throwIfAborted();
  context.journal.record({ type: 'work_proved', key, mode: context.settings.config.proof.mode, ...findings });
}

async function findProof(context: ProofNeeds, { key, provenFrom }: Assignment, lane: number): Promise<Findings> {
  const { journal, settings, prover } = context;
  const attempt = attemptOf(journal.state, key);
  const { commit } = workOf(attempt);
  const base = provenFrom ?? workOf(attempt).base;
  const candidate = { feature: key, round: Math.max(attempt.round, 1), lane, base, commit };
  const due = gatesDue(settings, 'round');
  // The user may have added a gate since the check.
  const isGated = due.every((gate) => passOf(attempt.gates, gate));
  const gates = isGated ? attempt.gates : await runGates(context, candidate, due);
  if (settings.config.proof.mode === 'off' || !allPassed(gates)) return { gates, proof: null, specialCases: [] };
  // A round that changed nothing has been measured already.
  if (isGated && attempt.proof?.noAnswer === null)
    return { gates, proof: attempt.proof, specialCases: attempt.specialCases };

  const { proof, specialCases } = await prover.read({ lane, base, commit, gates: due, results: gates });
  return { specialCases, ...(proof ? { gates, proof } : await measure(context, candidate)) };
}

/** Breaks are made in the gate lane alone, and no commit is ever made from there. */
async function measure(context: ProofNeeds, candidate: Candidate): Promise<Omit<Findings, 'specialCases'>> {
  const { settings, prover, signal } = context;
  const { feature, round, base, commit } = candidate;
  const gates = gatesDue(settings, 'round');
  const results = await runInGateLane(context, candidate, gates);
  if (!allPassed(results)) return { gates: results, proof: null };

  // What the gates built is about to be made again from broken source.
  context.gates.built.delete(candidate.lane);
  const lane = (await context.openWorkspace()).gateLane(candidate.lane);
  signal.throwIfAborted();
  const start = { actor: 'gates' as const, feature, round, lane: candidate.lane, provider: null, model: null };
  const proof = await inStep(context, start, async (step, transcript) => {
    transcript.write({ type: 'text', text: '**The proof:** do the tests test the change?\n' });
    const site = { step, lane, base, transcript, signal };
    const work = { lane: candidate.lane, base, commit, gates, results };
    const { result: measured } = await context.gates.queue.beside(signal, () => prover.measure(work, site));
    transcript.end({ ok: measured.grade !== 'unproven', summary: summariseProof(measured), tokens: 0 });
    return measured;
  });
  await lane.checkOut(commit);
  return { gates: results, proof };
}
