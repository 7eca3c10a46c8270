import { existsSync, statSync } from 'node:fs';
import { basename, join, relative, resolve } from 'node:path';
import { UsageError } from '../errors.ts';
import type { Project } from '../storage/project.ts';
import { oneLine } from '../text/printable.ts';
import { foldersIn } from '../text/read-text.ts';
import { createText } from '../text/write-text.ts';
import { isFolder } from './board-text.ts';
import { findBacklog } from './formats/backlog.ts';
import { kiro } from './formats/kiro.ts';
import { openSpec } from './formats/openspec.ts';
import { BEADS, impliedSprintId, SPEC_TOOLS, splitOffer, USUAL_PLACES } from './formats/recognise.ts';
import { isListOf, listIn, type SpecTool, textOrNothing } from './formats/spec-tool.ts';
import { archiveFolder } from './read-archives.ts';
import { readBoard } from './read-board.ts';

const LARGEST_UNUSED = 10_000;

const specsOf = (root: string, { folders }: SpecTool) => folders.flatMap((folder) => foldersIn(join(root, folder)));

/** The folders that each tool would work on, leaving out tools that have none. */
function activeSpecs(root: string): string[][] {
  return SPEC_TOOLS.map((tool) => tool.activeSpecs(specsOf(root, tool), root)).filter((specs) => specs.length > 0);
}

/** The board's absolute path. A relative name is looked for in the project, then in the current folder. */
export function findBoard(root: string, named?: string | null): string | null {
  if (named) {
    const path = [resolve(root, named), resolve(named)].find(existsSync);
    if (!path) throw new UsageError(`There is no board at ${resolve(root, named)}. Check the path given to --board.`);
    return (isFolder(path) && [listIn(path), join(path, 'tasks')].find(existsSync)) || path;
  }
  const usual = USUAL_PLACES.map((place) => resolve(root, place)).filter(existsSync);
  return usual.find((file) => !isUnused(file, root)) ?? findSpec(root) ?? usual[0] ?? null;
}

/** `init`, or a plan that was given up, leaves a features.json that has never held a feature. It must hide no other list. */
export function isUnused(file: string, root: string): boolean {
  if (file !== join(root, 'features.json') || existsSync(archiveFolder(root))) return false;
  const size = statSync(file, { throwIfNoEntry: false })?.size ?? Infinity;
  return size < LARGEST_UNUSED && /"sprints":\s*\[\s*\]/.test(textOrNothing(file));
}

function findSpec(root: string): string | null {
  const [spec, another] = activeSpecs(root).find((specs) => specs.map(listIn).some(existsSync)) ?? [];
  if (spec) return another ? null : listIn(spec);
  return findBacklog(root);
}

/**
 * The board that a new plan joins; null if it needs one of its own. A spec or a backlog that was only found is about
 * other work, which would all be built along with the plan.
 */
export function findBoardForPlan(root: string, named?: string | null): string | null {
  const own = join(root, 'features.json');
  const board = !named && existsSync(own) ? own : findBoard(root, named);
  const isOtherWork = board && !named && (isFolder(board) || isListOf(kiro, board) || isListOf(openSpec, board));
  return isOtherWork ? null : board;
}

/** Why there is no board, if the project does hold work that the user may have meant. */
export function whyNoBoard(root: string): string | null {
  const active = activeSpecs(root);
  const several = active.find((specs) => specs.length > 1)?.map((spec) => oneLine(basename(spec)));
  if (several) return `Several specs have open tasks: ${several.join(', ')}. Pick one with --sprint.`;
  const [spec] = active[0] ?? [];
  if (spec) return describeMissingList(root, spec);
  return existsSync(join(root, '.beads')) ? `${BEADS.message}. ${BEADS.fix}.` : null;
}

function describeMissingList(root: string, spec: string): string {
  const plans = ['plan.md', 'design.md', 'spec.md', 'requirements.md', 'proposal.md'].map((name) => join(spec, name));
  const plan = plans.find(existsSync);
  return oneLine(`${relative(root, spec)} has no tasks.md yet. ${plan ? `${splitOffer(plan, root)}.` : ''}`);
}

/** What `--sprint` names: a sprint or a tag of the board, or else a spec, which is a board of its own. */
export function findSprint(root: string, id: string, named?: string | null): { board: string; sprint: string | null } {
  const board = findBoard(root, named);
  const { sprints = [] } = board ? readBoard(board, root) : {};
  const sprint = sprints.find((one) => one.id === id) ?? sprints.find(({ name }) => name === id);
  if (board && sprint) return { board, sprint: sprint.id };

  const all = named ? [] : SPEC_TOOLS.flatMap((tool) => specsOf(root, tool));
  const specs = all.filter((spec) => relative(root, spec) !== 'openspec/changes/archive');
  const exact = specs.filter((spec) =>
    [basename(spec), relative(root, spec), impliedSprintId(listIn(spec), root)].includes(id.replace(/\/$/, '')),
  );
  const [spec, ...others] = exact.length > 0 ? exact : specs.filter((one) => basename(one).startsWith(`${id}-`));
  if (spec && others.length > 0) {
    const paths = [spec, ...others].map((one) => relative(root, one));
    throw new UsageError(`${id} names several specs: ${paths.join(', ')}.`);
  }
  if (spec && !existsSync(listIn(spec))) throw new UsageError(describeMissingList(root, spec));
  if (spec) return { board: listIn(spec), sprint: null };
  const own = specs.some((one) => listIn(one) === board) ? [] : sprints.map((one) => one.id);
  const known = [...own, ...specs.map((one) => basename(one))].join(', ');
  throw new UsageError(`There is no sprint, tag or spec ${id}.${known && ` There are: ${known}.`}`);
}

/** `code "TEXT"` in a project with no board keeps its features out of sight, so that the change is all that it leaves. */
export function changesBoard({ data }: Project): string {
  return join(data, 'changes.json');
}

/** Does nothing if it exists. Returns its path. */
export function createChangesBoard(project: Project): string {
  const sprints = [{ id: 'changes', name: 'Small changes', status: 'in_progress', features: [] }];
  createText(changesBoard(project), `${JSON.stringify({ sprints }, null, 2)}\n`);
  return changesBoard(project);
}
