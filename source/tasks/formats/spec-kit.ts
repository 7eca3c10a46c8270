import { existsSync } from 'node:fs';
import { basename, join, resolve } from 'node:path';
import { findRepository } from '../../storage/spare.ts';
import type { ChecklistItem } from './checklist-edits.ts';
import { type ChecklistTask, readHead } from './checklist-tasks.ts';
import { settingIn } from './json-item.ts';
import { addCited, Requirements } from './requirements.ts';
import { listIn, type SpecTool, textOrNothing, withoutChecklists } from './spec-tool.ts';

const REQUIREMENT = /\b(?:N?FR|SC)-\d+[a-z]?(?:\s?(?:[-–—~]|\.\.|to|through)\s?(?:N?FR|SC)-\d+)?/g;
const PATH = /(?<![\w./:@-])[\w.@-]+(?:\/[\w.@[\]-]+)+\.[a-z]\w*/gi;

/** Newer releases of Spec Kit record the feature. Older ones go by the branch, and then take the highest number. */
function activeSpecs(specs: string[], root: string): string[] {
  const { SPECIFY_FEATURE_DIRECTORY, SPECIFY_FEATURE } = process.env;
  const recorded = SPECIFY_FEATURE_DIRECTORY || settingIn(join(root, '.specify/feature.json'), 'feature_directory');
  const folder = recorded && resolve(root, recorded.replaceAll('\\', '/'));
  if (folder && existsSync(folder)) return [folder];
  if (specs.length === 0) return [];

  const repository = findRepository(root);
  const branch = basename(SPECIFY_FEATURE || (repository ? textOrNothing(join(repository.gitFolder, 'HEAD')) : ''));
  const prefix = /^(?:\d{8}-\d{6}|\d{3,})-/.exec(branch)?.[0];
  const active =
    specs.find((spec) => basename(spec) === branch.trim()) ??
    specs.find((spec) => prefix && basename(spec).startsWith(prefix)) ??
    specs.findLast((spec) => existsSync(listIn(spec))) ??
    specs.findLast((spec) => existsSync(join(spec, 'spec.md')));
  return active ? [active] : [];
}

const hasId = ({ head }: ChecklistTask) => /^T/.test(readHead(head).id ?? readHead(head).number ?? '');

function citeRequirements(item: ChecklistItem, requirements: Requirements): void {
  const { title, description, criteria: own } = item;
  const { criteria } = requirements.citedIn([title, description, ...own].join('\n').match(REQUIREMENT)?.join() ?? '');
  addCited(item, criteria);
}

/** Tasks marked `[P]` still take turns if they name the same file, or if one says that it depends on another. */
function limitParallelWork(items: ChecklistItem[]): void {
  let stage = new Set<string | null>();
  for (const item of items) {
    const named = item.title.match(/\bT\d+[a-z]?/g) ?? [];
    if (named.some((id) => stage.has(id))) item.together = false;
    if (!item.together) stage = new Set();
    stage.add(item.id);
    if (readHead(item.place.head).isParallel) item.files = [...new Set(item.title.match(PATH))];
  }
}

export const specKit: SpecTool = {
  folders: ['.specify/specs', 'specs'],
  wrote: (text, folder) => /^- \[.\] T\d{3} /m.test(text) && existsSync(join(folder, 'spec.md')),
  activeSpecs,
  guides: ['.specify/memory/constitution.md'],
  dialect: (_text, folder) => ({
    format: 'spec-kit',
    arrange: (tasks, warn) => withoutChecklists(tasks, hasId, 'T099', warn),
    complete(items) {
      const requirements = new Requirements(textOrNothing(join(folder, 'spec.md')));
      for (const item of items) citeRequirements(item, requirements);
      limitParallelWork(items);
    },
  }),
};
