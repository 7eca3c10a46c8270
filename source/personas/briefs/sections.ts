import type { Checks } from '../../config/checks.ts';
import type { Board, Feature } from '../../model/board.ts';
import type { Run, State } from '../../model/state.ts';
import type { Project } from '../../storage/project.ts';

/** What a brief is written from. Each part that grows with a project's history is cut to a fixed size. */
export interface Facts {
  project: Project;
  state: State;
  run: Run;
  board: Board;
  checks: Checks;
}

type Part = string | null | undefined | false;

export function joinParts(...parts: Part[]): string {
  return parts.filter(Boolean).join('\n\n');
}

/** Nothing at all, if there is nothing to say. */
export function section(heading: string, ...parts: Part[]): string {
  const body = joinParts(...parts).trim();
  return body && `## ${heading}\n\n${body}`;
}

export function bullets(items: string[]): string {
  return items.map((item) => `- ${item}`).join('\n');
}

/** In a fence longer than any that the text holds. */
export function fenced(text: string, language = ''): string {
  let fence = '```';
  for (const [run] of text.matchAll(/`{3,}/g)) if (run.length >= fence.length) fence = `${run}\``;
  return text.trim() && `${fence}${language}\n${text.trimEnd()}\n${fence}`;
}

export function featureSections({ id, title, description, criteria, notes, files }: Feature): string {
  return joinParts(
    `# Feature ${id}: ${title}`,
    description,
    section('Acceptance criteria', criteria.map((criterion, index) => `${index + 1}. ${criterion}`).join('\n')),
    section('Notes', notes, files.length > 0 && `Files expected to change: ${files.join(', ')}`),
  );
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

export function messagesSection({ messages }: State, feature: string | null): string {
  const relevant = messages.filter((message) => message.feature === null || message.feature === feature);
  return section('Messages from the user', bullets(relevant.map(({ text }) => text)));
}
