import { z } from 'zod';

/** The part of the config that a run is held to, nested as in harness.yaml, with detected checks filled in. */
export const termsSchema = z.record(z.string(), z.unknown());
export type Terms = z.infer<typeof termsSchema>;

/** Null stands for a key that is not set. */
export const termChangeSchema = z.object({ path: z.array(z.string()), from: z.unknown(), to: z.unknown() });
export type TermChange = z.infer<typeof termChangeSchema>;

/** The terms outlive a run, so that the next run does not take a change that nobody has approved. */
export interface TermsState {
  inForce: Terms;
  /** Where the files differ from the terms in force. `skipped`: the user has said no, for this run. */
  waiting: (TermChange & { skipped: boolean })[];
  /** A runner died during a step, so an edit that it never saw may be an agent's. */
  unwatched: boolean;
}
