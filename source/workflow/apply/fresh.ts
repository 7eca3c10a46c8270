import { type Identity, identityOf } from '../../model/features.ts';
import type { RunOptions } from '../../model/options.ts';
import type { FeatureRecord, Plan, Run, Spend, Test } from '../../model/state.ts';
import { NO_USAGE } from '../../model/usage.ts';

function freshSpend(): Spend {
  return { ...NO_USAGE, usd: 0, unpricedTurns: 0, uncountedTurns: 0 };
}

export function freshPlan({ planMode, idea }: RunOptions): Plan {
  return {
    step: planMode === 'full' ? 'jeff' : 'robin',
    jeffRounds: 0,
    questions: [],
    answers: [],
    proposal: null,
    draft: null,
    faults: [],
    adoptsGates: false,
    findings: [],
    round: 0,
    freeRounds: 0,
    notes: [],
    edited: planMode === 'split' ? idea : null,
    decision: null,
  };
}

export function freshTest(): Test {
  return { step: 'gates', iterations: [], freeIterations: 0, gates: [], fixes: [] };
}

export function freshRun(options: RunOptions, at: number): Run {
  return {
    options,
    phase: options.phases[0] ?? 'code',
    startedAt: at,
    finishedAt: null,
    active: false,
    attended: false,
    paused: false,
    stopReason: null,
    target: null,
    surveyed: !options.survey,
    plan: freshPlan(options),
    baseline: { status: 'due', gates: [] },
    features: [],
    codeOutcome: null,
    test: freshTest(),
    spend: freshSpend(),
    allowsUnpriced: false,
    tokensByPersona: {},
    burn: [],
  };
}

export function freshRecord(identity: Identity, at: number): FeatureRecord {
  return {
    ...identityOf(identity),
    stage: 'queued',
    lane: null,
    lastLane: null,
    work: null,
    tree: null,
    round: 0,
    freeRounds: 0,
    idleRounds: 0,
    feedback: null,
    notes: [],
    assumptions: [],
    lucy: null,
    gates: [],
    green: false,
    files: [],
    weakened: [],
    warnings: [],
    review: null,
    findings: [],
    approval: null,
    landingCommit: null,
    split: null,
    blockedReason: null,
    published: null,
    tokenCap: null,
    spend: freshSpend(),
    agents: [],
    startedAt: at,
    endedAt: null,
  };
}
