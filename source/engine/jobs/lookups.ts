import { agentEnvironment } from '../../agents/environment.ts';
import { commitMessageOf } from '../../config/commit-message.ts';
import type { Route } from '../../config/route.ts';
import { HarnessError } from '../../errors.ts';
import type { Feature } from '../../model/board.ts';
import type { FeatureRecord, Run, Step } from '../../model/state.ts';
import { oneLine } from '../../text/printable.ts';
import type { Lane } from '../../workspace/workspace.ts';
import type { Runner } from '../runner.ts';

function required<T>(value: T | null | undefined, what: string): T {
  if (value == null) throw new HarnessError(`${what} is missing.`);
  return value;
}

export function runOf(runner: Runner): Run {
  return required(runner.state.run, 'The run');
}

export function recordOf(runner: Runner, key: string): FeatureRecord {
  return required(runner.state.features[key], `The record of ${key}`);
}

export function workOf(runner: Runner, key: string): NonNullable<FeatureRecord['work']> {
  return required(recordOf(runner, key).work, `The work on ${key}`);
}

export function findFeature(runner: Runner, key: string): Feature | undefined {
  return runner.board.features.find((feature) => feature.key === key);
}

export function commitMessage(runner: Runner, key: string): string {
  return commitMessageOf(runner.config.commit_message, recordOf(runner, key));
}

/** For an agent on this route, or with null for a gate. */
export function environmentOf(
  runner: Runner,
  lane: Lane,
  step: Step,
  base: string,
  route: Route | null,
): Record<string, string> {
  return {
    ...lane.environment(agentEnvironment(runner.config, route, process.env)),
    HARNESS_PERSONA: step.actor,
    HARNESS_FEATURE: step.feature === null ? '' : oneLine(recordOf(runner, step.feature).id),
    HARNESS_ROUND: String(step.round),
    HARNESS_BASE: base,
    HARNESS_LANE: String(step.lane),
  };
}
