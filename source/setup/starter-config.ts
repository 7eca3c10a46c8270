import { stringify } from 'yaml';
import type { Checks } from '../config/checks.ts';
import { configSchema } from '../config/schema.ts';
import { formatTokens } from '../text/quantities.ts';

/** The first harness.yaml. What was not detected is left out, so that Scout's or Robin's proposal can be adopted. */
export function starterConfig({ setup, gates }: Checks): string {
  const { tokens, feature_tokens } = configSchema.parse({}).budget;
  const briefGates = gates.map(({ name, run, when }) => ({ name, run, when: when === 'round' ? undefined : when }));
  const section = (comment: string, settings: object) => `# ${comment}\n${stringify(settings, { lineWidth: 0 })}`;
  const sections = [
    section('Every key is optional. `harness config show` lists them all, and where each value comes from.', {
      version: 1,
    }),
    setup && section('Runs when a lane is new, or its dependency manifests changed.', { setup }),
    gates.length > 0 && section('A feature lands only when all of these pass.', { gates: briefGates }),
    `# budget: { tokens: ${formatTokens(tokens)}, feature_tokens: ${formatTokens(feature_tokens)}, usd: 40 }\n# personas: { peter: { provider: codex, effort: high } }\n`,
  ];
  return sections.filter(Boolean).join('\n');
}
