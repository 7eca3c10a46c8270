import type { Persona } from './replies.ts';
import type { Spend } from './usage.ts';

/** What one model did for a feature, as one persona. */
export interface Contribution {
  persona: Persona;
  provider: string | null;
  model: string | null;
  isStronger: boolean;
  /** Those in which it replied. `spend` counts its failed turns too. */
  rounds: number[];
  spend: Spend;
}

/** Such as `lucy: claude (opus)`. */
export function nameAgent({ persona, provider, model }: Pick<Contribution, 'persona' | 'provider' | 'model'>): string {
  return `${persona}: ${provider}${model ? ` (${model})` : ''}`;
}

export function nameAgents(contributions: Contribution[]): string[] {
  return [...new Set(contributions.map(nameAgent))];
}
