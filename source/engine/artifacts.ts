import { mkdirSync, writeFileSync } from 'node:fs';
import { dirname, join } from 'node:path';
import type { JournalEntry } from '../model/events.ts';
import type { State } from '../model/state.ts';
import { artifactText } from '../reports/artifact-text.ts';
import { despiteClean } from '../storage/data-folder.ts';
import type { Project } from '../storage/project.ts';
import { moveToTrash } from '../storage/trash.ts';
import { safeName } from '../text/names.ts';
import { printable } from '../text/printable.ts';

export function writeArtifact(file: string, text: string): void {
  despiteClean(() => {
    mkdirSync(dirname(file), { recursive: true });
    writeFileSync(file, `${text.trimEnd()}\n`);
  });
}

/** Keeps a readable Markdown file of each reply. */
export function writeArtifacts(project: Project, entry: JournalEntry, state: State, before: State): void {
  if (entry.type === 'run_started')
    moveToTrash(
      project,
      entry.options.phases.filter((phase) => phase !== 'code'),
    );
  if (entry.type !== 'turn_replied') return;
  const { result } = entry;
  const { round = 1, feature = null } = before.steps.find(({ id }) => id === entry.step) ?? {};
  const runFolder = result.persona === 'amy' ? 'test' : 'plan';
  const folder = feature === null ? runFolder : join('code', safeName(state.attempts[feature]?.id ?? feature));
  const name = result.persona === 'jeff' && result.reply.proposal ? 'jeff_proposal' : `${result.persona}_r${round}`;
  writeArtifact(join(project.data, folder, `${name}.md`), printable(artifactText(result, round, feature, state)));
}
