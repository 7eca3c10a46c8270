// How work reaches the user. The flags choose it here, once, and the rest of the program reads the result.

import type { Phase, RunOptions } from './options.ts';

/** Reviewed work lands on the target, is proposed as a pull request of its own, or is pushed to one that is open. */
export type Delivery = 'land' | 'propose' | 'push';

export interface RunDelivery {
  /** Only a follow-up is pushed, and any run may be given one. */
  features: Exclude<Delivery, 'push'>;
  /** The run ends by proposing the branch that it landed on. */
  proposesBranch: boolean;
  /** Work starts from the base branch on the forge, so nothing is ever committed on the user's own branch. */
  usesForge: boolean;
}

const DELIVERIES = {
  none: { features: 'land', proposesBranch: false, usesForge: false },
  one: { features: 'land', proposesBranch: true, usesForge: true },
  each: { features: 'propose', proposesBranch: false, usesForge: true },
} satisfies Record<string, RunDelivery>;

export function deliveryOf({ pullRequests }: Partial<RunOptions>): RunDelivery {
  return DELIVERIES[pullRequests ?? 'none'];
}

/** No one tree holds the work of several pull requests, so Amy tries each only when the user asks for `harness test`. */
export function phasesOf(options: RunOptions): Phase[] {
  const { phases } = options;
  const landsNothing = deliveryOf(options).features !== 'land' && phases.includes('code');
  return landsNothing ? phases.filter((phase) => phase !== 'test') : phases;
}

export function buildsIssues({ issues, label }: RunOptions): boolean {
  return issues.length > 0 || label !== null;
}
