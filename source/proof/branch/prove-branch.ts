// `harness prove`: the gates and the proof for work that harness did not write.

import { mkdirSync, mkdtempSync, realpathSync, rmSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { type Checks, checksOf } from '../../config/checks.ts';
import { readLayers } from '../../config/layers.ts';
import { combineLayers } from '../../config/load-config.ts';
import type { Config } from '../../config/schema.ts';
import { FileError, UsageError } from '../../errors.ts';
import { type Attention, attentionFromProof, leftOutAttention } from '../../model/attention.ts';
import { allPassed, type GateResult, gatesInForce } from '../../model/gates.ts';
import type { Proof } from '../../model/proof.ts';
import { type Environment, type Supervisor, startSupervisor } from '../../processes/supervisor.ts';
import { type Project, projectAt } from '../../storage/project.ts';
import { gitIn, withoutRedirects } from '../../workspace/git.ts';
import { type Location, locateRepository, requireGit } from '../../workspace/repository.ts';
import { measureProof } from '../measure.ts';
import { openWorkTree } from '../work-tree.ts';
import { copyDependencies, copyNamedFiles, environmentOfCopy } from './dependencies.ts';
import { acceptedInTrailers, DEEPEN, findBase, isShallow } from './find-base.ts';
import { type Checker, runChecks } from './run-checks.ts';
import { makeScratchCopy, type ScratchCopy } from './scratch-copy.ts';
import { suspectsIn } from './suspects.ts';

const UNCHANGED: Proof = {
  grade: 'exempt',
  reason: 'Nothing has changed since the base.',
  noAnswer: null,
  failsWithoutChange: null,
  oldTestsBroken: [],
  breaks: { tried: 0, noticed: 0 },
  unnoticedBreaks: [],
  seconds: 0,
};

interface BranchRequest {
  project: Project;
  base: string | undefined;
  /** Runs all of the set-up, and takes no dependencies from the checkout. */
  isFresh: boolean;
  signal: AbortSignal;
  /** Called once the base's config is known, which says what is secret. */
  prepare(config: Config): { environment: Environment; redact: Checker['redact'] };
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

  const folder = realpathSync(mkdtempSync(join(tmpdir(), 'harness-prove-')));
  const supervisor = await startSupervisor(join(folder, '.processes'));
  try {
    const copy = await makeScratchCopy(user, folder, withoutRedirects(process.env));
    if (!(await copy.git.attempt(['diff-tree', '--quiet', '-r', base, copy.candidate])).ok)
      return { base, accepted, ...(await proveCopy(request, { user, copy, base, supervisor })) };
    // A clone of one commit takes its own branch for the default, and would pass whatever that holds.
    if (request.base === undefined && (await isShallow(git)))
      throw new UsageError(`The base of this work is not here. ${DEEPEN}`);
    return { base, accepted, gates: [], proof: UNCHANGED, attention: [] };
  } finally {
    await supervisor.close();
    rmSync(folder, { recursive: true, force: true, maxRetries: 3 });
  }
}

interface Site {
  user: Location;
  copy: ScratchCopy;
  base: string;
  supervisor: Supervisor;
}

async function proveCopy(request: BranchRequest, site: Site): Promise<Omit<BranchProof, 'base' | 'accepted'>> {
  const { signal, onProgress } = request;
  const { user, copy, base, supervisor } = site;
  const { candidate } = copy;
  const directory = join(copy.git.cwd, user.prefix);
  onProgress(`Copying the work since ${base.slice(0, 12)}`);
  const { config, checks } = await checksAt(copy, base, directory);
  const proposed = await checksAt(copy, candidate, directory).catch(ignoreBadConfig);
  const gates = checks.gates.filter(({ when }) => when !== 'sprint');

  const tops = { from: user.top, to: copy.git.cwd };
  const installed = request.isFresh ? [] : await copyDependencies(gitIn(user.top), tops, signal);
  await copyNamedFiles(gitIn(request.project.root), directory, config.copy);
  const { environment: inherited, redact } = request.prepare(config);
  const files = await copy.git.list(['ls-files', '-z']);
  const environment = {
    ...environmentOfCopy(withoutRedirects(inherited), tops, files),
    PWD: directory,
    HARNESS_BASE: base,
    HARNESS_LANE: '0',
  };

  const runner = { directory, gates, environment, signal, supervisor, onProgress };
  // What is detected follows the work's own manifests, which may bring the first dependency.
  const setup = config.setup === undefined ? (proposed?.checks.setup ?? checks.setup) : checks.setup;
  const { results, leftOut } = await runChecks({ ...runner, copy, base, redact }, setup, installed);
  const tree = await openWorkTree(directory, base, candidate, environment);
  const attention = await suspectsIn(tree, checks.gates, proposed?.checks.gates ?? []);
  attention.push(...leftOutAttention(leftOut));
  if (!allPassed(results)) return { gates: results, proof: null, attention };
  const proof = await measureProof({
    ...runner,
    gates: gatesInForce(gates, leftOut),
    base,
    candidate,
    results,
    seconds: config.proof.seconds,
  });
  return { gates: results, proof, attention: [...attention, ...attentionFromProof(proof, null)] };
}

/** Leaves the copy at that commit. Routes are not checked, since no agent is started. */
async function checksAt(
  copy: ScratchCopy,
  commit: string,
  directory: string,
): Promise<{ config: Config; checks: Checks }> {
  await copy.checkOut(commit);
  mkdirSync(directory, { recursive: true });
  const project = projectAt(directory);
  try {
    const config = combineLayers(readLayers(project), () => []);
    return { config, checks: checksOf(project, config) };
  } catch (error) {
    if (!(error instanceof FileError)) throw error;
    const inCommit = (file: string) => file.replace(`${copy.git.cwd}/`, `${commit.slice(0, 12)}:`);
    throw new FileError(error.problems.map((problem) => ({ ...problem, file: inCommit(problem.file) })));
  }
}

function ignoreBadConfig(error: unknown): null {
  if (error instanceof FileError) return null;
  throw error;
}
