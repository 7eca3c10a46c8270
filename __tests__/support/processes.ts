import { expect } from 'vitest';
import { startTimeOf } from '../../source/processes/identity.ts';

/** A zombie is not: in a container, nothing may be there to reap it. */
export function isAlive(pid) {
  expect(Number(pid), 'A process id').toBeGreaterThan(0);
  return startTimeOf(Number(pid)) !== null;
}
