import type { Assignment } from '../../model/board.ts';
import type { EventOf } from '../../model/events.ts';
import { isUnmeasurable } from '../../model/gaps.ts';
import { allPassed } from '../../model/gates.ts';
import type { Proof, Remeasured } from '../../model/proof.ts';
import type { Receipt } from '../../model/receipt.ts';
import { attemptOf } from '../../model/state.ts';
import { summariseProof } from '../briefs/proof-text.ts';
import type { Candidate, GateNeeds } from '../gates/run-gates.ts';
import { candidateOf, gatesDue, passOf, runGates, runInGateLane } from '../gates/run-gates.ts';
import type { Needs } from '../job-context.ts';
import { gatesStep, inStep } from '../turns/step.ts';
import { featuresToMeasureAgain } from './earlier-gaps.ts';

type ProofNeeds = GateNeeds & Needs<'prover'>;
type Findings = Pick<EventOf<'work_proved'>, 'gates' | 'proof' | 'specialCases' | 'remeasured'>;

export async function proveWork(context: ProofNeeds, feature: Assignment, lane: number): Promise<void> {
  const { key } = feature;
  const findings = await findProof(context, feature, lane);
  context.signal.throwIfAborted();
  context.journal.record({ type: 'work_proved', key, mode: context.settings.config.proof.mode, ...findings });
}

async function findProof(context: ProofNeeds, { key, provenFrom }: Assignment, lane: number): Promise<Findings> {
  const { journal, settings, prover } = context;
  const attempt = attemptOf(journal.state, key);
  const candidate = { ...candidateOf(attempt, lane), ...(provenFrom && { base: provenFrom }) };
  const { base, commit } = candidate;
  const due = gatesDue(settings, 'round');
  // The user may have added a gate since the check.
  const isGated = due.every((gate) => passOf(attempt.gates, gate));
  const gates = isGated ? attempt.gates : await runGates(context, candidate, due);
  if (settings.config.proof.mode === 'off' || !allPassed(gates))
    return { gates, proof: null, specialCases: [], remeasured: [] };
  // A round that changed nothing has been measured already.
  if (isGated && attempt.proof?.noAnswer === null)
    return { gates, proof: attempt.proof, specialCases: attempt.specialCases, remeasured: attempt.remeasured };

  const { proof, specialCases } = await prover.read({ lane, base, commit, gates: due, results: gates });
  const earlier = await featuresToMeasureAgain(context, attempt, proof);
  if (proof && earlier.length === 0) return { gates, proof, specialCases, remeasured: [] };
  return { specialCases, ...(await measure(context, candidate, proof, earlier)) };
}

/** Breaks are made in the gate lane alone, and no commit is ever made from there. */
async function measure(
  context: ProofNeeds,
  candidate: Candidate,
  known: Proof | null,
  earlier: Receipt[],
): Promise<Omit<Findings, 'specialCases'>> {
  const { settings, prover, signal } = context;
  const { base, commit } = candidate;
  const gates = gatesDue(settings, 'round');
  const results = await runInGateLane(context, candidate, gates);
  if (!allPassed(results)) return { gates: results, proof: null, remeasured: [] };

  // The proof builds from broken source, so what the gates built here cannot be used again.
  context.gates.built.delete(candidate.lane);
  const lane = (await context.openWorkspace()).gateLane(candidate.lane);
  signal.throwIfAborted();
  const found = await inStep(context, gatesStep(candidate), async (step, transcript) => {
    transcript.write({ type: 'text', text: '**The proof:** do the tests test the change?\n' });
    const site = { step, lane, base, transcript, signal };
    const work = { lane: candidate.lane, base, commit, gates, results };
    const inQueue = async <T>(task: () => Promise<T>) => (await context.gates.queue.beside(signal, task)).result;
    const proof = known ?? (await inQueue(() => prover.measure(work, site)));
    const remeasured: Remeasured[] = [];
    for (const receipt of isUnmeasurable(proof) ? [] : earlier) {
      transcript.write({ type: 'text', text: `**${receipt.id} again:** do these tests close its gaps?\n` });
      const again = await inQueue(() => prover.measureAgain(work, receipt, site));
      if (again) remeasured.push({ key: receipt.key, endedAt: receipt.endedAt, proof: again });
    }
    transcript.end({ ok: proof.grade !== 'unproven', summary: summariseProof(proof), tokens: 0 });
    return { proof, remeasured };
  });
  await lane.checkOut(commit);
  return { gates: results, ...found };
}
