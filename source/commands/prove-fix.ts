// `harness prove --fix`. Lucy works in the lane that was just measured, and a new lane then measures the checkout again.

import { playAlone, StoppedAtCap } from '../agents/play-alone.ts';
import type { Caps } from '../agents/spend-cap.ts';
import { configToRunUnder, readStanding } from '../client/snapshot.ts';
import { policyOutsideRun, redactorOutsideRun } from '../engine/project-secrets.ts';
import { gapsOf, isUnmeasurable } from '../model/gaps.ts';
import type { Proof } from '../model/proof.ts';
import { replySchemas } from '../model/replies.ts';
import { MISSING_TESTS_INSTRUCTIONS, missingTestsBrief } from '../pipeline/prove/missing-tests.ts';
import { type BranchProof, type BranchRequest, type MeasuredLane, proveBranch } from '../proof/branch/prove-branch.ts';
import { takeTests } from '../proof/branch/take-tests.ts';
import { commitOfLane } from '../proof/branch/uncommitted.ts';
import type { Project } from '../storage/project.ts';
import { oneLine } from '../text/printable.ts';
import { formatCounted, nameSome } from '../text/quantities.ts';
import { patchOf } from '../workspace/history.ts';
import { routeForLucy } from './lucy-route.ts';
import { refuseInsideTurn } from './send.ts';

export async function proveAndFix(request: BranchRequest, flags: Caps): Promise<BranchProof & { remarks: string[] }> {
  refuseInsideTurn();
  const lucy = await castLucy(request.project, flags);
  const remarks: string[] = [];
  let written: string[] = [];

  async function inLane(site: MeasuredLane, { proof, gates }: Pick<BranchProof, 'proof' | 'gates'>): Promise<void> {
    if (!proof || whyNotToAsk(proof) !== null) return;
    const { lane, checkout, base, candidate, settings } = site;
    const { project, signal, onProgress } = request;
    const { config, route, budget } = lucy;
    const redactor = redactorOutsideRun(project.root, config);
    const diff = await patchOf(checkout.git, base, candidate);
    const before = await commitOfLane(lane, checkout, candidate);
    // The base's config judges the work, but an agent runs under the user's terms.
    const judging = settings.config;
    settings.config = config;
    onProgress('Lucy is writing the missing tests');
    try {
      const { reply, usage } = await playAlone({
        ...{ project, config, route, budget, redactor, signal },
        persona: 'lucy',
        writes: true,
        instructions: MISSING_TESTS_INSTRUCTIONS,
        prompt: redactor.text(missingTestsBrief(proof, gates, diff)),
        schema: replySchemas.lucy,
        cwd: lane.directory,
        exec: lane.exec,
      });
      const after = await commitOfLane(lane, checkout, before);
      const taken = await takeTests(site, { before, after }, policyOutsideRun(project.root, config));
      written = taken.written;
      remarks.push(
        `Lucy used ${formatCounted(usage)} tokens${reply.summary ? `, and says: ${oneLine(reply.summary)}` : '.'}`,
        written.length > 0 ? `Wrote ${nameSome(written, 20)}. Nothing is committed.` : 'No test was written.',
        ...taken.leftOut,
      );
    } catch (error) {
      if (!(error instanceof StoppedAtCap)) throw error;
      remarks.push(`${error.message} No test was written.`);
    } finally {
      settings.config = judging;
    }
  }

  const first = await proveBranch({ ...request, inLane });
  const needless = whyNotToAsk(first.proof);
  if (needless !== null) remarks.push(`Lucy was not asked, because ${needless}.`);
  if (written.length === 0) return { ...first, remarks };
  // An interruption from here on must not hide that the checkout has changed.
  request.warn(`Measuring again, with ${nameSome(written)}.`);
  const again = await proveBranch(request);
  if (again.proof === null) remarks.push(describeFailure(again));
  return { ...again, remarks };
}

/** This is called first, so that nothing is measured if no agent can play Lucy. */
async function castLucy(project: Project, flags: Caps) {
  const standing = await readStanding(project);
  const config = await configToRunUnder(standing);
  const { tokens, feature_tokens, usd } = config.budget;
  return {
    config,
    route: routeForLucy(standing.state, config),
    budget: { tokens: flags.tokens ?? Math.min(tokens, feature_tokens), usd: flags.usd ?? usd },
  };
}

function whyNotToAsk(proof: Proof | null): string | null {
  if (!proof) return 'a gate is red';
  if (isUnmeasurable(proof)) return 'her tests could not be measured either';
  const isWanting = proof.grade === 'unproven' && proof.noAnswer === null;
  return isWanting || gapsOf(proof).some(({ kind }) => kind !== 'not_measured') ? null : 'no test is missing';
}

function describeFailure({ gates }: BranchProof): string {
  const failing = gates.flatMap(({ failingTests = [] }) => failingTests.map(({ name }) => `"${name}"`));
  const what =
    failing.length > 0 ? `With her tests, these fail: ${nameSome(failing)}.` : 'With her tests, a gate fails.';
  return `${what} Either that shows a bug in your change, or her test is wrong. The source was left alone.`;
}
