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
import { NOTHING_MEASURED, type Proof } from '../../model/proof.ts';
import { withOwnSupervisor } from '../../processes/supervisor.ts';
import type { Exec } from '../../sandbox/exec.ts';
import { findSandbox } from '../../sandbox/machine.ts';
import { type Project, projectAt } from '../../storage/project.ts';
import { type FilePatch, readPatch } from '../../text/diff.ts';
import { projectPath } from '../../workspace/checkout.ts';
import { gitIn } from '../../workspace/git.ts';
import { patchOf } from '../../workspace/history.ts';
import { openScratchLane, type ScratchLane } from '../../workspace/lanes/scratch.ts';
import { locateRepository, requireGit } from '../../workspace/repository.ts';
import type { Lane } from '../../workspace/workspace.ts';
import { copyDependencies, withUsersPython } from './dependencies.ts';
import { acceptedInTrailers, DEEPEN, findBase, isShallow } from './find-base.ts';
import { laneParent } from './package-copies.ts';
import { type Checker, runChecks } from './run-checks.ts';
import { commitOfCheckout } from './uncommitted.ts';

/** A script that reads the JSON has room for more than a person has. */
const GAPS_OF_A_KIND = 200;
const UNCHANGED: Proof = {
  ...NOTHING_MEASURED,
  grade: 'exempt',
  reason: 'Nothing has changed since the base.',
  noAnswer: null,
};

export interface BranchRequest {
  project: Project;
  base: string | undefined;
  /** Runs all of the set-up, and takes no dependencies from the checkout. */
  isFresh: boolean;
  signal: AbortSignal;
  /** Called once the base's config is known, which says what is secret. */
  prepare(config: Config): Checker['redact'];
  onProgress(sentence: string): void;
  /** For what the user must still see when it is over. */
  warn(sentence: string): void;
  /** Further work in the lane, once it has been measured. */
  inLane?(site: MeasuredLane, found: Findings): Promise<void>;
}

interface Findings {
  gates: GateResult[];
  /** Null if a gate is red. */
  proof: Proof | null;
  attention: Attention[];
}

export interface BranchProof extends Findings {
  /** The project's folder from the top of the repository. */
  prefix: string;
  /** The files that have gaps, by their paths from the project's folder. */
  diff: FilePatch[];
  /** From `Proof-Accepted:` trailers. */
  accepted: string[];
}

export async function proveBranch(request: BranchRequest): Promise<BranchProof> {
  const { root } = request.project;
  // Finding the sandbox starts a Node, which can be under way while git is asked.
  void findSandbox();
  const [user] = await Promise.all([locateRepository(root), requireGit(root)]);
  if (!user) throw new UsageError(`${root} is not in a git repository, so there is no base to compare it with.`);
  const git = gitIn(user.top);
  const base = await findBase(git, request.base);
  const accepted = await acceptedInTrailers(git, base);

  const parent = laneParent(request.project, user.top);
  const settings = { config: configSchema.parse({}) };
  return withOwnSupervisor(async (supervisor) => {
    const options = { purpose: 'prove', config: () => settings.config, warn: request.warn, supervisor } as const;
    const scratch = await openScratchLane(request.project, { ...user, vcs: 'git' }, { ...options, parent });
    const { prefix } = scratch.checkout;
    const keepers: ProofSite['keepers'] = [];
    try {
      const candidate = await commitOfCheckout(scratch.checkout);
      if ((await scratch.checkout.history.changes(base, candidate)).length > 0) {
        const site = { ...scratch, base, candidate, settings, keepers };
        const found = await proveInLane(request, site);
        return { ...found, prefix, accepted, diff: await diffOfGaps(site, found) };
      }
      // A clone of one commit takes its own branch for the default, and would pass whatever that holds.
      if (request.base === undefined && (await isShallow(git)))
        throw new UsageError(`The base of this work is not here. ${DEEPEN}`);
      return { prefix, accepted, diff: [], gates: [], proof: UNCHANGED, attention: [] };
    } finally {
      await scratch.remove(() => Promise.all(keepers.map((keep) => keep())));
    }
  });
}

export interface MeasuredLane extends ScratchLane {
  base: string;
  candidate: string;
  /** What the lane goes by. The base's config is known only once the lane has held the base. */
  settings: { config: Config };
}

interface ProofSite extends MeasuredLane {
  /** Each keeps a copy of installed packages for the next time. */
  keepers: (() => Promise<void>)[];
}

async function diffOfGaps({ checkout, base, candidate }: ProofSite, { attention }: Findings): Promise<FilePatch[]> {
  const paths = new Set(attention.flatMap(({ path, line }) => (line === null ? [] : path)));
  if (paths.size === 0) return [];
  return readPatch(await patchOf(checkout.git, base, candidate, ['-U1']))
    .map((file) => ({ ...file, path: projectPath(checkout, file.path) }))
    .filter(({ path }) => paths.has(path));
}

async function proveInLane(request: BranchRequest, site: ProofSite): Promise<Findings> {
  const { signal, onProgress, warn } = request;
  const { checkout, base, candidate } = site;
  onProgress(`Copying the work since ${base.slice(0, 12)}`);
  const { config, checks } = await checksAt(site.lane, base);
  site.settings.config = config;
  const proposed = await checksAt(site.lane, candidate).catch(ignoreBadConfig);
  const gates = checks.gates.filter(({ when }) => when !== 'sprint');

  const { directory, git } = site.lane;
  const tops = { from: checkout.top, to: git.cwd };
  const copying = { env: checkout.laneEnv, signal, onCopy: (keep: () => Promise<void>) => site.keepers.push(keep) };
  const installed = request.isFresh ? [] : await copyDependencies(gitIn(checkout.top), tops, copying);
  const files = await git.list(['ls-files', '-z']);
  const exec: Exec = (role, command) =>
    site.lane.exec(role, (launcher) => command({ ...launcher, env: withUsersPython(launcher.env, tops, files) }));

  const runner = { lane: { ...site.lane, exec }, about: { base, lane: 0 }, config, gates, signal, onProgress };
  // What is detected follows the work's own manifests, which may bring the first dependency.
  const setup = config.setup === undefined ? (proposed?.checks.setup ?? checks.setup) : checks.setup;
  const redact = request.prepare(config);
  const tree = { directory, git, prefix: checkout.prefix, base, candidate };
  // The parsers load, and read the change, while the gates run. Neither may be at work when the lane is removed.
  const reading = import('./suspects.ts').then(({ suspectsIn }) =>
    suspectsIn(tree, checks.gates, proposed?.checks.gates ?? []),
  );
  const measuring = import('../measure.ts');
  const checking = runChecks({ ...runner, base, candidate, redact, warn }, setup, installed);
  await Promise.allSettled([checking, reading, measuring]);
  const [{ results, leftOut }, attention, { measureProof }] = await Promise.all([checking, reading, measuring]);
  attention.push(...leftOutAttention(leftOut), ...flakyAttention(withFlaky([], results), null));
  const proof = allPassed(results)
    ? await measureProof(tree, { ...runner, gates: gatesInForce(gates, leftOut), results })
    : null;
  if (proof) attention.push(...attentionFromProof(proof, null, GAPS_OF_A_KIND));
  const found = { gates: results, proof, attention };
  await request.inLane?.({ ...site, lane: runner.lane }, found);
  return found;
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
