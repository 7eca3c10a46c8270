import type { RunOptions } from './options.ts';
import type { Finding, Reply } from './replies.ts';

/** What came of Jeff's interview. */
export interface Interview {
  /** A null answer leaves Jeff to assume. */
  answers: { question: string; answer: string | null }[];
  proposal: string | null;
  /** What Jeff decided for the user. */
  assumptions: string[];
}

export interface PlanPhase extends Interview {
  step: 'jeff' | 'robin' | 'neo' | 'approval' | 'saving';
  jeffRounds: number;
  /** Jeff's questions that are still to be put. */
  questions: Reply<'jeff'>['questions'];
  draft: Reply<'robin'> | null;
  faults: string[];
  /** The project has no gates, and gets the draft's on approval. */
  adoptsGates: boolean;
  /** Neo's latest findings, and the draft that they are about. */
  findings: Finding[];
  reviewed: Reply<'robin'> | null;
  /** Robin's finished turns. */
  round: number;
  freeRounds: number;
  notes: string[];
  /** The plan as the user rewrote it: Robin only fits the sprint to it. */
  edited: string | null;
  /** What the user changed in the plan's file, as a diff. */
  changes: string | null;
  decision: 'approved' | 'shelved' | null;
}

export function newPlanPhase({ planMode, idea }: RunOptions): PlanPhase {
  return {
    step: planMode === 'full' ? 'jeff' : 'robin',
    jeffRounds: 0,
    questions: [],
    answers: [],
    proposal: null,
    assumptions: [],
    draft: null,
    faults: [],
    adoptsGates: false,
    findings: [],
    reviewed: null,
    round: 0,
    freeRounds: 0,
    notes: [],
    edited: planMode === 'split' ? idea : null,
    changes: null,
    decision: null,
  };
}

/** The user's words win over Robin's, and a revision that gives no plan keeps the last one. */
export function draftAfter({ edited, draft }: PlanPhase, reply: Reply<'robin'>): Reply<'robin'> {
  return { ...reply, plan: edited ?? reply.plan ?? draft?.plan ?? null };
}

export function describeAnswers(answers: Interview['answers']): string[] {
  return answers.map(({ question, answer }) => `${question} ${answer ?? '(not answered: assumed)'}`);
}
