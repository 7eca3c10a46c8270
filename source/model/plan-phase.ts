import type { RunOptions } from './options.ts';
import type { Finding, Reply } from './replies.ts';

export interface PlanPhase {
  step: 'jeff' | 'robin' | 'neo' | 'approval' | 'saving';
  jeffRounds: number;
  /** Jeff's questions that are still to be put. */
  questions: Reply<'jeff'>['questions'];
  /** A null answer leaves Jeff to assume. */
  answers: { question: string; answer: string | null }[];
  proposal: string | null;
  draft: Reply<'robin'> | null;
  faults: string[];
  /** The project has no gates, and gets the draft's on approval. */
  adoptsGates: boolean;
  findings: Finding[];
  /** Robin's finished turns. */
  round: number;
  freeRounds: number;
  notes: string[];
  /** The plan as the user rewrote it: Robin only fits the sprint to it. */
  edited: string | null;
  decision: 'approved' | 'shelved' | null;
}

export function newPlanPhase({ planMode, idea }: RunOptions): PlanPhase {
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
