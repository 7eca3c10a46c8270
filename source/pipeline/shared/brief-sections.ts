import type { Feature } from '../../model/board.ts';
import { bullets, joinParts, numbered, section } from '../../text/markdown.ts';
import type { BoardAccess } from './job-context.ts';

// Each part of a brief that grows with a project's history is cut to a fixed size.

export function featureSections({ id, title, description, criteria, notes, files }: Feature): string {
  return joinParts(
    `# Feature ${id}: ${title}`,
    description,
    section('Acceptance criteria', numbered(criteria)),
    section('Notes', notes, files.length > 0 && `Files expected to change: ${files.join(', ')}`),
  );
}

export function specSection(tasks: BoardAccess): string {
  return section('The spec, of which this feature is one part', tasks.describeSpec());
}

export function checksSection({
  setup,
  gates,
}: {
  setup: string | null;
  gates: { name: string; run: string }[];
}): string {
  const lines = gates.map(({ name, run }) => `${name}: \`${run}\``);
  return section('Gates', setup && `Setup: \`${setup}\``, bullets(lines) || 'The project has no gates.');
}
