// A task that only adds failing tests could never pass the gates, so it is built with the code that they test.

import { bullets, joinParts } from '../../text/markdown.ts';
import { clip } from '../../text/printable.ts';
import { criteriaOf } from '../entries.ts';
import type { ChecklistItem } from './checklist-edits.ts';
import type { Section } from './checklist-tasks.ts';

const TESTS = /\btests?(?![a-z])|[._]spec\.|测试|測試|テスト|테스트/i;
const FIRST =
  /\b(?:must|should|will|they|it|expected to|written and) fail\b|\btests? (?:fails|first)\b|\b(?:write|add|create)\b.{0,20}\bfailing\b|(?<!\bif (?:using )?)\bTDD\b|red phase/i;
// "Failing pgTAP first" names the kind of test in place of the word.
const FAILING_FIRST = /^(?:\[\w+\]\s)*\W*failing(?: \S+){1,3} first\b/i;
const LISTED = 20;

const CRITERION = 'The new tests pass, with the least code that they need';
const WITH_CODE =
  'This task writes tests ahead of their code, but failing tests cannot land. So the code that makes these tests pass ' +
  'is part of this feature, even where a later task describes it. Where the list says that tests must fail, read: ' +
  'they must fail without that code, which the harness measures. Do not skip them or mark them as expected failures.';
const AFTER_TESTS =
  'Tests for this were written by an earlier task, with the code that they need, so some or all of it may be there. ' +
  'Add only what is missing.';

const isOpen = ({ state }: ChecklistItem) => state.status !== 'completed' && !state.held;
const writesTests = ({ title }: ChecklistItem) => TESTS.test(title) || FAILING_FIRST.test(title);

/** Its section and those around that, short of the whole list, whose preamble speaks for every kind of task. */
function sectionsOf({ place }: ChecklistItem): Section[] {
  const sections: Section[] = [];
  for (let at: Section | null = place.section; at && at.level > 1; at = at.parent) sections.push(at);
  return sections;
}

/** Spec Kit's template puts "Tests for User Story 1" ahead of the story's implementation, in one phase. */
function storyOf(item: ChecklistItem): Section | undefined {
  const [own, phase] = sectionsOf(item);
  return TESTS.test(own?.heading?.words ?? '') ? phase : undefined;
}

export function joinTestsToCode(items: ChecklistItem[]): void {
  const saysFirst = new Map<Section, boolean>();
  const isUnderOrder = (section: Section) => {
    if (!saysFirst.has(section))
      saysFirst.set(
        section,
        [section.heading, ...section.prose].some((line) => FIRST.test(line?.words ?? '')),
      );
    return saysFirst.get(section);
  };
  const tested = new Set<ChecklistItem>();
  /** The open tasks that come next and are not tests, nearest first. */
  let code: ChecklistItem[] = [];
  for (const item of items.toReversed()) {
    if (!writesTests(item)) {
      if (isOpen(item)) code = [item, ...code.slice(0, LISTED - 1)];
      continue;
    }
    const { head, lines } = item.place;
    const story = storyOf(item);
    const inStory = code.filter((other) => story && sectionsOf(other).includes(story));
    const isFirst =
      FAILING_FIRST.test(item.title) ||
      [head, ...lines].some(({ words }) => FIRST.test(words)) ||
      sectionsOf(item).some(isUnderOrder);
    const later = inStory.length > 0 || !isFirst ? inStory : code;
    for (const other of later) tested.add(other);
    if (later.length > 0 && isOpen(item)) addCode(item, later);
  }
  for (const item of tested) item.notes = joinParts(AFTER_TESTS, item.notes);
}

function addCode(item: ChecklistItem, later: ChecklistItem[]): void {
  const tasks = bullets(later.map(({ id, number, title }) => clip(`${id ?? number ?? ''} ${title}`.trim(), 300)));
  item.criteria = [...criteriaOf(item), CRITERION];
  item.notes = joinParts(WITH_CODE, `The tasks that come next:\n${tasks}`, item.notes);
  // If such tasks ran in parallel, each would write the same code.
  item.together = false;
}
