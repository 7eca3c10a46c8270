// What must be known of each persona before a run starts, so that a route which cannot play it is refused at once.

import { PHASES, type Phase, type RunOptions } from './options.ts';
import type { Persona } from './replies.ts';

export const CAST = {
  scout: { phase: null, needsEditor: false },
  jeff: { phase: 'plan', needsEditor: false },
  robin: { phase: 'plan', needsEditor: false },
  neo: { phase: 'plan', needsEditor: false },
  lucy: { phase: 'code', needsEditor: true },
  peter: { phase: 'code', needsEditor: false },
  amy: { phase: 'test', needsEditor: true },
} as const satisfies Record<Persona, { phase: Phase | null; needsEditor: boolean }>;

/** A persona whose agent must be able to edit files. Each turn still declares whether it writes. */
export type Writer = { [P in Persona]: (typeof CAST)[P]['needsEditor'] extends true ? P : never }[Persona];

export function personasIn({ phases = [...PHASES], planMode = 'full', survey }: Partial<RunOptions>): Persona[] {
  const castOf = (phase: Phase) => (Object.keys(CAST) as Persona[]).filter((persona) => CAST[persona].phase === phase);
  const personas = phases.flatMap((phase): Persona[] => {
    if (phase === 'plan' && planMode !== 'full') return ['robin'];
    // What the test phase finds is fixed as features.
    return phase === 'test' ? [...castOf('test'), ...castOf('code')] : castOf(phase);
  });
  return [...new Set<Persona>(survey ? ['scout', ...personas] : personas)];
}
