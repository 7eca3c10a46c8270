// Starts the agents, gates and proofs that jobs ask for, under the supervisor and with their output redacted.

import type { TurnRequest } from '../agents/agent.ts';
import { agentEnvironment } from '../agents/environment.ts';
import { instructionsFor } from '../agents/instructions.ts';
import { strictSchema } from '../agents/strict-schema.ts';
import type { Watch } from '../agents/watched-turn.ts';
import { watchTurn } from '../agents/watched-turn.ts';
import { runGate } from '../checks/run-gate.ts';
import { withoutToken } from '../config/credentials.ts';
import { resolveRoute, withProgramFound, withStronger } from '../config/resolve-route.ts';
import type { Route } from '../config/route.ts';
import { replySchemas } from '../model/replies.ts';
import type { History, Step } from '../model/state.ts';
import { attemptOf } from '../model/state.ts';
import { GateQueue } from '../pipeline/shared/gate-queue.ts';
import type { Agents, GateRunner, Prover, StepSite } from '../pipeline/shared/job-context.ts';
import type { Environment, Supervisor } from '../processes/supervisor.ts';
import { GateLog } from '../storage/gate-log.ts';
import type { Project } from '../storage/project.ts';
import { gateLogOf } from '../storage/prunable.ts';
import { transcriptPath } from '../storage/transcripts.ts';
import { oneLine } from '../text/printable.ts';
import type { Workspace } from '../workspace/workspace.ts';
import type { LiveConfig } from './live-config.ts';

interface Surroundings {
  project: Project;
  history: History;
  settings: LiveConfig;
  openWorkspace(): Promise<Workspace>;
  supervisor(): Promise<Supervisor>;
}

function featureIdOf({ history }: Surroundings, { feature }: Step): string | null {
  return feature === null ? null : attemptOf(history.state, feature).id;
}

/** For an agent on this route, or with null for a gate. Only set-up gets a forge's token, for private registries. */
function environmentOf(
  around: Surroundings,
  { step, lane, base }: StepSite,
  route: Route | null,
  isSetup = false,
): Environment {
  const { config, hiddenToken } = around.settings;
  return {
    ...lane.environment(withoutToken(agentEnvironment(config, route, process.env), isSetup ? null : hiddenToken)),
    HARNESS_PERSONA: step.actor,
    HARNESS_FEATURE: oneLine(featureIdOf(around, step) ?? ''),
    HARNESS_ROUND: String(step.round),
    HARNESS_BASE: base,
    HARNESS_LANE: String(step.lane),
  };
}

export function realAgents(around: Surroundings): Agents {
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
        async run({ replySchema, ...turn }, site, on) {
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
          const request: Omit<TurnRequest, 'env'> = {
            ...turn,
            route,
            persona,
            instructions,
            feature: featureIdOf(around, site.step),
            round: site.step.round,
            schema: strictSchema(replySchema ?? replySchemas[persona]),
            sandbox: config.sandbox,
            overage: config.budget.overage,
            policy: config.policy,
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
          await (await around.supervisor()).supervise(environmentOf(around, site, route), async (env) =>
            on.end(await watchTurn({ ...request, env }, watch)),
          );
        },
      };
    },
  };
}

export function realGates(around: Surroundings): GateRunner {
  return {
    queue: new GateQueue(),
    passes: new Map(),
    built: new Map(),
    async run(gate, tree, site) {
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
      const result = await runGate(gate, {
        cwd: lane.directory,
        env: environmentOf(around, site, null, gate.name === 'setup' && gate.run === around.settings.checks.setup),
        tree,
        log: log.file,
        signal,
        supervisor: await around.supervisor(),
        onOutput: (text) => print(output.push(text)),
      });
      print(output.flush());
      if (!result.passed) log.save();
      return { ...result, output: redactor.text(result.output) };
    },
  };
}

/** The parsers are large, so they are loaded on first use. */
export function realProver(around: Surroundings): Prover {
  return {
    async read({ lane, base, commit, gates, results }) {
      const { readWork } = await import('../proof/read-work.ts');
      const { vcs, repository, ...workspace } = await around.openWorkspace();
      const tree = { ...repository, directory: workspace.lane(lane).directory, base, candidate: commit };
      return readWork(tree, gates, results, { canRunTests: vcs !== 'off' });
    },

    async measure({ base, commit, gates, results }, site) {
      const { measureProof } = await import('../proof/measure.ts');
      const { lane, transcript, signal } = site;
      const redactor = around.settings.redactors.all;
      const proof = await measureProof({
        directory: lane.directory,
        base,
        candidate: commit,
        gates,
        results,
        environment: environmentOf(around, site, null),
        seconds: around.settings.config.proof.seconds,
        signal,
        supervisor: await around.supervisor(),
        onProgress: (sentence) => transcript.write({ type: 'text', text: `${redactor.text(sentence)}\n` }),
      });
      return redactor.value(proof, ['grade', 'noAnswer']);
    },
  };
}
