// GSD's roadmap has a box for each phase, and then one for each of a phase's plans. Each piece of work must run once.

import { basename, dirname, join } from 'node:path';
import { joinParts } from '../../text/markdown.ts';
import { foldersIn } from '../../text/read-text.ts';
import { filesIn } from '../board-text.ts';
import { maskMarkdown } from '../mask-markdown.ts';
import type { Dialect, Warn } from './checklist.ts';
import type { ChecklistItem } from './checklist-edits.ts';
import { type ChecklistLine, type ChecklistTask, outlineOf, pointsOf, type Section } from './checklist-tasks.ts';
import { hasSummary, parseGsdPlan } from './gsd-plan.ts';
import { textOrNothing } from './spec-tool.ts';

const PHASE = /^\W*Phase\s+(\d+[A-Z]?(?:\.\d+)*)/i;
const PLAN = /^\W*(?:Plan\s+)?((\d+[A-Z]?(?:\.\d+)*)-\d+[a-z]?)(?=-PLAN|[\s:*`\]]|$)/i;
const PLACEHOLDER = /^\W*(?:[\d.]+-\d+(?:-PLAN\.md)?\W*)?(?:TBD|TBA)\b/i;
const CRITERIA_LABEL = /^\W*Success Criteria/i;

const plain = (number: string | undefined) => number?.replace(/^0+(?=\d)/, '');
const phaseIn = (line: ChecklistLine | null) => plain(PHASE.exec(line?.words ?? '')?.[1]);
const planOf = ({ head }: ChecklistTask) => plain(PLAN.exec(head.words)?.[2]);
const isTicked = ({ head }: ChecklistTask) => head.box?.state.status === 'completed';
const isPlaceholder = ({ head }: ChecklistTask) => PLACEHOLDER.test(head.words);

export function isGsdRoadmap(file: string, text: string): boolean {
  const hasBox = (words: string) => new RegExp(String.raw`^[-*+] \[.\] ${words}`, 'm').test(text);
  const isInPlace = basename(dirname(file)) === '.planning' && /^roadmap\.md$/i.test(basename(file));
  const hasDetails = /^#{2,4} Phase \d/m.test(text) && /^\*\*Plans:?\*\*/m.test(text);
  return isInPlace || hasDetails || (hasBox(String.raw`\**Phase \d`) && hasBox(String.raw`[\d.]+-\d+\b`));
}

/** The number of a phase that has two headings, as where each milestone counts from 1. */
export function repeatedPhase(text: string): string | undefined {
  const seen = new Set<string | undefined>();
  const numbers = Array.from(
    maskMarkdown(text).matchAll(/^#{2,4} Phase (\d+[A-Z]?(?:\.\d+)*)(?:[:\s]|$)/gm),
    ([, number]) => plain(number),
  );
  return numbers.find((number) => seen.size === seen.add(number).size);
}

/** The phase of each box that is work. A box with no number takes that of its neighbour in the list. */
function phasesOf(tasks: ChecklistTask[], text: string): Map<ChecklistTask, string> {
  const lists: ChecklistTask[][] = [];
  let end = -1;
  for (const task of tasks) {
    if (end !== -1 && text.slice(end, task.head.start).trim() === '') lists.at(-1)?.push(task);
    else lists.push([task]);
    end = (task.lines.at(-1) ?? task.head).end;
  }
  const ownPhase = (task: ChecklistTask) => planOf(task) ?? phaseIn(task.head);
  const phases = new Map<ChecklistTask, string>();
  for (const list of lists) {
    let phase = list.map(ownPhase).findLast(Boolean);
    for (const task of list.toReversed()) {
      phase = ownPhase(task) ?? phase;
      if (phase) phases.set(task, phase);
    }
  }
  return phases;
}

function successCriteria(phase: string | undefined, sections: Section[]) {
  const prose = sections.filter(({ heading }) => phaseIn(heading) === phase).flatMap((section) => section.prose);
  const rest = prose.slice(prose.findIndex(({ words }) => CRITERIA_LABEL.test(words)) + 1 || prose.length);
  const end = rest.findIndex(({ bullet, indent }) => bullet === '' && indent === 0);
  return { details: outlineOf(prose), criteria: pointsOf(end === -1 ? rest : rest.slice(0, end)) };
}

/** The plans on disk for a box: its own, or all of its phase's. None if two folders have the phase's number. */
function planFiles(folder: string, task: ChecklistTask): string[] {
  const phase = planOf(task) ?? phaseIn(task.head);
  const isHome = (one: string) => plain(basename(one).split('-')[0]) === phase;
  const [home, other] = foldersIn(join(folder, 'phases')).filter(isHome);
  if (!home || other) return [];
  const id = PLAN.exec(task.head.words)?.[1];
  const names = filesIn(home).filter((name) => (id ? name === `${id}-PLAN.md` : name.endsWith('PLAN.md')));
  return names.sort().map((name) => join(home, name));
}

/** A plan's line is only its title, and its own file has its tasks. */
function addPlan(item: ChecklistItem, file: string): void {
  const tasks = parseGsdPlan(textOrNothing(file), '', file).items;
  if (tasks.length === 0) return;
  const described = tasks.map(({ number, title, description }) => `Task ${number}: ${title}\n${description}`);
  item.description = joinParts(item.description, ...described);
  cite(
    item,
    tasks.flatMap(({ criteria, state }) => (state.held === 'for a person' ? [] : criteria)),
  );
}

function cite(item: ChecklistItem, criteria: string[]): void {
  if (criteria.length === 0) return;
  item.cited = [...(item.cited ?? []), ...criteria];
  item.criteria = [...item.criteria, ...criteria];
}

export function gsdRoadmap(text: string, folder: string): Dialect {
  const finished = new Set<string | undefined>();
  const folds = [...text.matchAll(/<details>|<\/details>/g)];
  const isFolded = ({ head }: Pick<ChecklistTask, 'head'>) =>
    folds.findLast(({ index }) => index < head.start)?.[0] === '<details>';

  function arrange(tasks: ChecklistTask[], warn: Warn, sections: Section[]): ChecklistTask[] {
    const phases = phasesOf(tasks, text);
    const planned = new Set(tasks.filter((task) => !isPlaceholder(task)).flatMap((task) => planOf(task) ?? []));
    const seen = new Set<string>();
    const work = tasks.filter((task) => {
      const phase = phaseIn(task.head);
      // A shipped milestone is folded away, and a later one may use its numbers again.
      if (phase && isTicked(task) && isFolded(task)) return false;
      if (phase && isTicked(task)) finished.add(phase);
      if (phase) return !planned.has(phase) && !seen.has(phase) && seen.add(phase);
      if (isPlaceholder(task)) return false;
      if (!phases.has(task) && !isTicked(task))
        warn(task.head.start, 'this box is neither a phase nor a plan, so it is not run', 'Number it, as in 02-01');
      return phases.has(task);
    });
    for (const { heading } of sections) {
      const phase = phaseIn(heading);
      if (heading && phase && !isFolded({ head: heading }) && !planned.has(phase) && !seen.has(phase))
        warn(heading.start, 'this phase has no box and no plan, so it is not run', 'Plan it with GSD');
    }
    const phaseOf = (task: ChecklistTask) => phases.get(task) ?? '';
    return work.sort((one, other) => phaseOf(one).localeCompare(phaseOf(other), 'en', { numeric: true }));
  }

  function complete(items: ChecklistItem[], warn: Warn, sections: Section[]): void {
    for (const item of items.filter(({ state }) => state.status !== 'completed')) {
      const { place } = item;
      const [phase, files] = [phaseIn(place.head), planFiles(folder, place)];
      if (!phase && files.some(hasSummary)) {
        item.state = { status: 'completed' };
        warn(place.head.start, 'this plan has a summary, so it counts as done', 'Tick it');
        continue;
      }
      if (finished.has(planOf(place))) item.state = { status: 'pending', held: 'its phase is ticked' };
      if (phase) {
        const { details, criteria } = successCriteria(phase, sections);
        item.description = joinParts(item.description, details);
        cite(item, criteria);
      }
      for (const file of files.filter((one) => !hasSummary(one))) addPlan(item, file);
    }
  }

  return { format: 'gsd-roadmap', arrange, complete };
}
