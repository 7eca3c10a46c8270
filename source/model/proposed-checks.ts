/** A set-up, gates and a start command, as a persona proposes them. */
export interface ProposedChecks {
  setup: string | null;
  start?: string | null;
  gates: { name: string; run: string }[];
}

export function describeChecks(checks: ProposedChecks): string[] {
  const gates = checks.gates.map(({ name, run }) => `gate ${name}: ${run}`);
  const command = (key: 'setup' | 'start') => (checks[key] ? [`${key}: ${checks[key]}`] : []);
  return [...command('setup'), ...gates, ...command('start')];
}

/** How a proposal differs from the checks in force, a line each. Where either has none, there is nothing to correct. */
export function describeCorrections(current: ProposedChecks, proposed: ProposedChecks): string[] {
  const setup = proposed.setup?.trim();
  const onlyIn = (gates: ProposedChecks['gates'], others: ProposedChecks['gates']) =>
    describeChecks({ setup: null, gates: gates.filter(({ run }) => !others.some((other) => other.run === run)) });
  const hasBoth = current.gates.length > 0 && proposed.gates.length > 0;
  return [
    ...(setup && current.setup && setup !== current.setup ? [`- setup: ${current.setup}`, `+ setup: ${setup}`] : []),
    ...(hasBoth ? onlyIn(current.gates, proposed.gates).map((line) => `- ${line}`) : []),
    ...(hasBoth ? onlyIn(proposed.gates, current.gates).map((line) => `+ ${line}`) : []),
  ];
}

/** The line that shows the user which commands an approval would adopt; null if there are none. */
export function describeProposed({ setup, gates, start }: ProposedChecks): string | null {
  const commands = [setup, ...gates.map(({ run }) => run), start].filter(Boolean);
  return commands.length > 0 ? `Proposed checks: ${commands.join('; ')}` : null;
}
