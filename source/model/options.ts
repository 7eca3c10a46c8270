import type { z } from 'zod';
import type { Persona } from './replies.ts';
import type { runOptionsSchema } from './schemas.ts';

export const PHASES = ['plan', 'code', 'test'] as const;
export type Phase = (typeof PHASES)[number];

export type RunOptions = z.infer<typeof runOptionsSchema>;

export function mapPaths(options: RunOptions, map: (path: string) => string): RunOptions {
  const { board, configFile, references } = options;
  return {
    ...options,
    board: board && map(board),
    configFile: configFile && map(configFile),
    references: references.map(map),
  };
}

const PERSONAS_IN: Record<Phase, Persona[]> = {
  plan: ['jeff', 'robin', 'neo'],
  code: ['lucy', 'peter'],
  test: ['amy', 'lucy', 'peter'],
};

export function personasIn({ phases = [...PHASES], planMode = 'full', survey }: Partial<RunOptions>): Persona[] {
  const personas = phases.flatMap((phase): Persona[] =>
    phase === 'plan' && planMode !== 'full' ? ['robin'] : PERSONAS_IN[phase],
  );
  return [...new Set<Persona>(survey ? ['scout', ...personas] : personas)];
}
