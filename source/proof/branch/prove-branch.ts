// `harness prove`: the gates and the proof for work that harness did not write.

import { type Checks, checksOf } from '../../config/checks.ts';
import { readLayers } from '../../config/layers.ts';
import { combineLayers } from '../../config/load-config.ts';
import { type Config, configSchema } from '../../config/schema.ts';
import { FileError, UsageError } from '../../errors.ts';
import {
  type Attention,
  attentionFromProof,
  flakyAttention,
  leftOutAttention,
  withFlaky,
} from '../../model/attention.ts';
import { allPassed, type GateResult, gatesInForce } from '../../model/gates.ts';
import type { Proof } from '../../model/proof.ts';
import { withOwnSupervisor } from '../../processes/supervisor.ts';
import type { Exec } from '../../sandbox/exec.ts';
import { type Project, projectAt } from '../../storage/project.ts';
import { gitIn } from '../../workspace/git.ts';
import { openScratchLane, type ScratchLane } from '../../workspace/lanes/scratch.ts';
import { locateRepository, requireGit } from '../../workspace/repository.ts';
import type { Lane } from '../../workspace/workspace.ts';
import { measureProof, proofOf } from '../measure.ts';
import { copyDependencies, withUsersPython } from './dependencies.ts';
import { acceptedInTrailers, DEEPEN, findBase, isShallow } from './find-base.ts';
import { type Checker, runChecks } from './run-checks.ts';
import { suspectsIn } from './suspects.ts';
import { commitOfCheckout } from './uncommitted.ts';

const UNCHANGED = proofOf({ grade: 'exempt', reason: 'Nothing has changed since the base.', noAnswer: null });

interface BranchRequest {
  project: Project;
  base: string | undefined;
  /** Runs all of the set-up, and takes no dependencies from the checkout. */
  isFresh: boolean;
  signal: AbortSignal;
  /** Called once the base's config is known, which says what is secret. */
  prepare(config: Config): Checker['redact'];
  onProgress(sentence: string): void;
}

export interface BranchProof {
  base: string;
  gates: GateResult[];
  /** Null if a gate is red. */
  proof: Proof | null;
  attention: Attention[];
  /** From `Proof-Accepted:` trailers. */
  accepted: string[];
}

export async function proveBranch(request: BranchRequest): Promise<BranchProof> {
  const { root } = request.project;
  await requireGit(root);
  const user = await locateRepository(root);
  if (!user) throw new UsageError(`${root} is not in a git repository, so there is no base to compare it with.`);
  const git = gitIn(user.top);
  const base = await findBase(git, request.base);
  const accepted = await acceptedInTrailers(git, base);

  const settings = { config: configSchema.parse({}) };
  return withOwnSupervisor(async (supervisor) => {
    const options = { purpose: 'prove', config: () => settings.config, warn: request.onProgress, supervisor } as const;
    const scratch = await openScratchLane(request.project, { ...user, vcs: 'git' }, options);
    try {
      const candidate = await commitOfCheckout(scratch.checkout);
      if ((await scratch.checkout.history.changes(base, candidate)).length > 0)
        return { base, accepted, ...(await proveInLane(request, { ...scratch, base, candidate, settings })) };
      // A clone of one commit takes its own branch for the default, and would pass whatever that holds.
      if (request.base === undefined && (await isShallow(git)))
        throw new UsageError(`The base of this work is not here. ${DEEPEN}`);
      return { base, accepted, gates: [], proof: UNCHANGED, attention: [] };
    } finally {
      await scratch.remove();
    }
  });
}

interface ProofSite extends ScratchLane {
  base: string;
  candidate: string;
  /** What the lane goes by. The base's config is known only once the lane has held the base. */
  settings: { config: Config };
}

async function proveInLane(request: BranchRequest, site: ProofSite): Promise<Omit<BranchProof, 'base' | 'accepted'>> {
  const { signal, onProgress } = request;
  const { checkout, base, candidate } = site;
  onProgress(`Copying the work since ${base.slice(0, 12)}`);
  const { config, checks } = await checksAt(site.lane, base);
  site.settings.config = config;
  const proposed = await checksAt(site.lane, candidate).catch(ignoreBadConfig);
  const gates = checks.gates.filter(({ when }) => when !== 'sprint');

  const { directory, git } = site.lane;
  const tops = { from: checkout.top, to: git.cwd };
  const copying = { env: checkout.laneEnv, signal };
  const installed = request.isFresh ? [] : await copyDependencies(gitIn(checkout.top), tops, copying);
  const files = await git.list(['ls-files', '-z']);
  const exec: Exec = (role, command) =>
    site.lane.exec(role, (launcher) => command({ ...launcher, env: withUsersPython(launcher.env, tops, files) }));

  const runner = { lane: { ...site.lane, exec }, about: { base, lane: 0 }, config, gates, signal, onProgress };
  // What is detected follows the work's own manifests, which may bring the first dependency.
  const setup = config.setup === undefined ? (proposed?.checks.setup ?? checks.setup) : checks.setup;
  const redact = request.prepare(config);
  const { results, leftOut } = await runChecks({ ...runner, base, candidate, redact }, setup, installed);
  const tree = { directory, git, prefix: checkout.prefix, base, candidate };
  const attention = await suspectsIn(tree, checks.gates, proposed?.checks.gates ?? []);
  attention.push(...leftOutAttention(leftOut), ...flakyAttention(withFlaky([], results), null));
  if (!allPassed(results)) return { gates: results, proof: null, attention };
  const proof = await measureProof(tree, { ...runner, gates: gatesInForce(gates, leftOut), results });
  return { gates: results, proof, attention: [...attention, ...attentionFromProof(proof, null)] };
}

/** Leaves the lane at that commit. Routes are not checked, since no agent is started. */
async function checksAt(lane: Lane, commit: string): Promise<{ config: Config; checks: Checks }> {
  await lane.checkOut(commit);
  const project = projectAt(lane.directory);
  try {
    const config = combineLayers(readLayers(project), () => []);
    return { config, checks: checksOf(project, config) };
  } catch (error) {
    if (!(error instanceof FileError)) throw error;
    const inCommit = (file: string) => file.replace(`${lane.git.cwd}/`, `${commit.slice(0, 12)}:`);
    throw new FileError(error.problems.map((problem) => ({ ...problem, file: inCommit(problem.file) })));
  }
}

function ignoreBadConfig(error: unknown): null {
  if (error instanceof FileError) return null;
  throw error;
}
