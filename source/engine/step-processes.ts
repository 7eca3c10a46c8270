// Starts the agents, gates, proofs and checks that jobs ask for, in their lanes and with their output redacted.

import { dirname, join, resolve } from 'node:path';
import { type ConfinedCall, confinedTurn } from '../agents/confined-turn.ts';
import { instructionsFor } from '../agents/instructions.ts';
import type { Watch } from '../agents/watched-turn.ts';
import { GateQueue } from '../checks/gate-queue.ts';
import { runGate } from '../checks/run-gate.ts';
import { resolveRoute, withProgramFound, withStronger } from '../config/resolve-route.ts';
import { PictureStore } from '../evidence/pictures.ts';
import { runAmyChecks } from '../evidence/run-amy-checks.ts';
import { hasHeld } from '../model/kept-checks.ts';
import type { History, Step } from '../model/state.ts';
import { attemptOf } from '../model/state.ts';
import type { Agents, AmyChecker, GateRunner, Prover, StepSite } from '../pipeline/job-context.ts';
import { type About, roleOfGate } from '../sandbox/role.ts';
import type { Project } from '../storage/project.ts';
import { evidenceFolderOf, gateLogOf } from '../storage/prunable.ts';
import { GateLog } from '../storage/transcript-writer.ts';
import { transcriptPath } from '../storage/transcripts.ts';
import type { Workspace } from '../workspace/workspace.ts';
import type { LiveConfig } from './live-config.ts';

interface RunnerParts {
  project: Project;
  history: History;
  settings: LiveConfig;
  openWorkspace(): Promise<Workspace>;
}

function featureIdOf({ history }: RunnerParts, { feature }: Step): string | null {
  return feature === null ? null : attemptOf(history.state, feature).id;
}

function aboutStep(around: RunnerParts, { step, base }: StepSite): About {
  return { persona: step.actor, feature: featureIdOf(around, step) ?? '', round: step.round, base, lane: step.lane };
}

/** The logs of red gates that the prompt names, and the user's references. The agent may not read any other log. */
function filesNamedIn(prompt: string, { project, history }: RunnerParts, step: Step): string[] {
  const folder = dirname(transcriptPath(project, step));
  const logs = prompt
    .split(`${folder}/`)
    .slice(1)
    .flatMap((rest) => /^[^\s/]+\.log\b/.exec(rest)?.[0] ?? []);
  const references = history.state.run?.options.references ?? [];
  return [...logs.map((name) => join(folder, name)), ...references.map((file) => resolve(project.root, file))];
}

export function realAgents(around: RunnerParts): Agents {
  const { project, settings } = around;
  return {
    prepare(persona, provider, isStronger) {
      const { config } = settings;
      const routing = isStronger ? withStronger(config) : config;
      const route = withProgramFound(resolveRoute(routing, persona, provider), process.env);
      const instructions = instructionsFor(
        project,
        config,
        persona,
        persona === 'peter' ? settings.reviewPrompt : undefined,
      );
      return {
        model: route.model,
        async run(turn, site, on) {
          const failed = new AbortController();
          // These are called from stream callbacks, where a throw would have nobody to catch it.
          const guarded =
            <T>(listener?: (value: T) => void) =>
            (value: T) => {
              try {
                listener?.(value);
              } catch {
                failed.abort();
              }
            };
          const request: ConfinedCall = {
            ...turn,
            route,
            persona,
            instructions,
            feature: featureIdOf(around, site.step),
            round: site.step.round,
            cwd: site.lane.directory,
            checkout: project.root,
            signal: AbortSignal.any([site.signal, failed.signal]),
          };
          const watch: Watch = {
            budget: config.budget,
            redactor: settings.redactors.all,
            show: (event) => site.transcript.write(event),
            spend: guarded(on.spend),
            openSession: guarded(on.openSession),
          };
          const mayRead = filesNamedIn(turn.prompt, around, site.step);
          // A turn such as Amy's has its edits dropped, and no later check may find its temporary files either.
          const hasOwnTemporary = site.step.writes && !site.step.savesWork;
          await confinedTurn(
            request,
            { exec: site.lane.exec, config, about: aboutStep(around, site), mayRead, hasOwnTemporary, onEnd: on.end },
            watch,
          );
        },
      };
    },
  };
}

export function realGates(around: RunnerParts): GateRunner {
  /** What the sandbox has kept from a gate that passed all the same. */
  const harmless = new Set<string>();
  return {
    queue: new GateQueue(),
    passes: new Map(),
    built: new Map(),
    async run(gate, tree, site, isSetup) {
      const { lane, transcript, signal } = site;
      const redactor = around.settings.redactors.all;
      const output = redactor.stream();
      transcript.write(redactor.value({ type: 'gate', name: gate.name, run: gate.run }));
      const log = new GateLog(gateLogOf(transcriptPath(around.project, site.step)));
      log.add(redactor.text(`$ ${gate.run}\n`));
      const print = (text: string) => {
        transcript.write({ type: 'output', text });
        log.add(text);
      };
      const onOutput = (text: string) => print(output.push(text));
      const role = roleOfGate(gate, aboutStep(around, site), isSetup);
      const { denial, ...result } = await lane.exec(role, (launcher) =>
        runGate(gate, { launcher, tree, log: log.file, signal, onOutput }),
      );
      print(output.flush());
      if (!result.passed) log.save();
      if (denial && result.passed) harmless.add(denial.subject);
      // Once work has begun, a failure that names a token is more likely about the code that uses it.
      const counts = denial && !harmless.has(denial.subject) && (denial.kind !== 'env' || site.step.feature === null);
      return { ...result, ...(counts && { denial }), output: redactor.text(result.output) };
    },
  };
}

export function realChecker(around: RunnerParts): AmyChecker {
  const { project, settings } = around;
  return {
    run(checks, site) {
      const { lane, transcript, signal } = site;
      const redactor = settings.redactors.all;
      return runAmyChecks(checks, settings.checks.start, {
        lane,
        signal,
        about: aboutStep(around, site),
        pictures: new PictureStore(project.root, evidenceFolderOf(transcriptPath(project, site.step))),
        redact: redactor.text,
        onStart: ({ title, run, page }) => transcript.write({ type: 'gate', name: title, run: run ?? page ?? '' }),
        onEnd({ title }, result) {
          transcript.write({ type: 'output', text: [result.output, ...result.consoleErrors, ''].join('\n') });
          const { seconds } = result;
          transcript.write({ type: 'gate_result', name: title, passed: hasHeld(result), seconds, flaky: false });
        },
      });
    },
  };
}

/** The parsers are large, so they are loaded on first use. */
export function realProver(around: RunnerParts): Prover {
  async function inLane(...[{ base, commit, gates, results }, site]: Parameters<Prover['measure']>) {
    const { measureProof } = await import('../proof/measure.ts');
    const { lane, transcript, signal } = site;
    const redactor = around.settings.redactors.all;
    const { prefix } = (await around.openWorkspace()).repository;
    const tree = { directory: lane.directory, git: lane.git, prefix, base, candidate: commit };
    const request = {
      lane,
      about: aboutStep(around, site),
      config: around.settings.config,
      gates,
      results,
      signal,
      onProgress: (sentence: string) => transcript.write({ type: 'text', text: `${redactor.text(sentence)}\n` }),
    };
    const measureFrom = async (from: string) =>
      redactor.value(await measureProof({ ...tree, base: from }, request), ['grade', 'noAnswer', 'why']);
    return { tree, measureFrom };
  }

  return {
    async read({ lane, base, commit, gates, results }) {
      const { readWork } = await import('../proof/measure.ts');
      const { vcs, repository, ...workspace } = await around.openWorkspace();
      const tree = { ...repository, directory: workspace.lane(lane).directory, base, candidate: commit };
      return readWork(tree, gates, results, { canRunTests: vcs !== 'off' });
    },

    measure: async (work, site) => (await inLane(work, site)).measureFrom(work.base),

    async measureAgain(work, landed, site) {
      const { measureAgain } = await import('../proof/measure-again.ts');
      const { tree, measureFrom } = await inLane(work, site);
      return measureAgain(tree, landed, measureFrom);
    },
  };
}
