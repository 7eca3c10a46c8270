import { z } from 'zod';

/** An edit of Lucy's that cannot be committed. */
export const leftOutEditSchema = z.object({
  /** From the project's folder. */
  path: z.string(),
  why: z.enum(['uncommitted', 'copied', 'config', 'submodule', 'ignored']),
  /** The feature may be incomplete without the edit, so the work goes back to Lucy. */
  isNeeded: z.boolean(),
});
export type LeftOutEdit = z.infer<typeof leftOutEditSchema>;
