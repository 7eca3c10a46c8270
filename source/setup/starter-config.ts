import { stringify } from 'yaml';
import { GATE_SECONDS } from '../checks/choose-gates.ts';
import type { Checks } from '../config/checks.ts';
import { configSchema } from '../config/schema.ts';
import { type Gate, runsTests } from '../model/gates.ts';
import { formatTokens } from '../text/quantities.ts';
import { describeOtherSteps, originOf } from './describe-gates.ts';
import { SCHEMA_LINE } from './editor-schema.ts';

/** Prettier's indents and quotes are each project's own, so the file opts out, or it would turn a format gate red. */
const HEAD = `${SCHEMA_LINE}
# Every key is optional. \`harness config show\` lists them all, and where each value comes from.
# prettier-ignore
---
version: 1
`;

const toYaml = (value: unknown) => stringify(value, { lineWidth: 0 });

/** The first harness.yaml. What was not detected is left out, so that Scout's or Robin's proposal can be adopted. */
export function starterConfig(root: string, { setup, gates }: Omit<Checks, 'start'>): string {
  const { tokens, feature_tokens } = configSchema.parse({}).budget;
  const entries = gates.map((gate) =>
    `# From ${originOf(root, gate)}\n${toYaml([withoutDefaults(gate)])}`.replace(/^(?=.)/gm, '  '),
  );
  const ifOptional = gates.some(({ optional }) => optional)
    ? ' An optional one that is red before any work is left out.'
    : '';
  const others = describeOtherSteps(root, gates).map((line) => `#   ${line}\n`);
  const sections = [
    HEAD,
    setup && `# Runs when a lane is new, or its dependency manifests changed.\n${toYaml({ setup })}`,
    gates.length > 0 && `# A feature lands only when all of these pass.${ifOptional}\ngates:\n${entries.join('')}`,
    others.length > 0 && `# CI also has these steps. To have one run, add it to the gates.\n${others.join('')}`,
    `# budget: { tokens: ${formatTokens(tokens)}, feature_tokens: ${formatTokens(feature_tokens)}, usd: 40 }\n# personas: { peter: { provider: codex, effort: high } }\n`,
  ];
  return sections.filter(Boolean).join('\n');
}

/** A gate as a person would write it. */
export function withoutDefaults({ name, run, timeout_seconds, when, tests, ...rest }: Gate) {
  return {
    name,
    run,
    timeout_seconds: timeout_seconds === GATE_SECONDS ? undefined : timeout_seconds,
    when: when === 'round' ? undefined : when,
    tests: tests === runsTests({ name, run }) ? undefined : tests,
    ...rest,
  };
}
