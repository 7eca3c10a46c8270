import type { UntakenStep } from '../checks/ci/take-steps.ts';
import { detect } from '../checks/detect-gates.ts';
import type { Checks } from '../config/checks.ts';
import type { Gate } from '../model/gates.ts';
import { clip, oneLine } from '../text/printable.ts';

const LONGEST_STEP = 200;

/** Where detection found this gate's command, if it did. */
export function originOf(root: string, { run }: Pick<Gate, 'run'>): string | null {
  const origin = detect(root).gates.find(({ gate }) => gate.run === run)?.origin;
  return origin === undefined ? null : oneLine(origin);
}

/** The set-up, and each gate with the file that it came from. */
export function describeWithOrigins(root: string, { setup, gates }: Omit<Checks, 'start'>): string[] {
  const lines = gates.map((gate) => {
    const origin = originOf(root, gate);
    const notes = [origin && `from ${origin}`, gate.optional && 'optional'].filter(Boolean);
    return `gate ${gate.name}: ${gate.run}${notes.length > 0 ? `  (${notes.join('; ')})` : ''}`;
  });
  return setup ? [`setup: ${setup}`, ...lines] : lines;
}

/** What CI runs and no gate does, under the job that runs it. */
export function describeOtherSteps(root: string, gates: Gate[]): string[] {
  const { gates: detected, untaken } = detect(root);
  const notConfigured = detected
    .filter(({ standsForCi }) => standsForCi)
    .map(({ gate, origin }): UntakenStep => ({ run: gate.run, origin, reason: 'your gates do not have it' }));
  const steps = [...notConfigured, ...untaken].filter(({ run }) => !gates.some((gate) => gate.run === run));
  return [...new Set(steps.map(({ origin }) => origin))].flatMap((origin) => [
    oneLine(origin),
    ...steps
      .filter((step) => step.origin === origin)
      .map(({ run, reason }) => `  ${oneLine(clip(run, LONGEST_STEP))}  (${reason})`),
  ]);
}
