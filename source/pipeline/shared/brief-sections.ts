import type { Evidence } from '../../model/attempt.ts';
import type { Feature } from '../../model/board.ts';
import { describeComment, openComments } from '../../model/steering.ts';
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

export function commentsSection(work: Evidence, instruction: string): string {
  const open = bullets(openComments(work).map(describeComment));
  return open && section("The user's comments on this feature", open, instruction);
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
