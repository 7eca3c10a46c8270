const GUARD_MILLISECONDS = 250;

export const TOO_SOON = 'That key came before you could have read this. Press it again.';

/** A key that arrives this soon after a question appeared was meant for something else. */
export function isTooSoon(shownAt: number): boolean {
  return performance.now() - shownAt < GUARD_MILLISECONDS;
}
