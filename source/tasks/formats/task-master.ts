import { dirname, join } from 'node:path';
import type { Edit } from 'jsonc-parser';
import type { FeatureStatus } from '../../model/board.ts';
import { idsLike, slug, typedLike } from '../ids.ts';
import { type Fields, isRecord } from '../json/fields.ts';
import { MEDIUM, plainWord, priorityWord, readItemState } from '../status-words.ts';
import {
  type ItemState,
  impliedSprint,
  type NewFeature,
  type StaysTicked,
  type TaskFile,
  type TaskItem,
} from '../task-file.ts';
import {
  doneKeysOf,
  labelled,
  needsField,
  readItem,
  readPasses,
  setCancelledWord,
  setPasses,
  settingIn,
  unlessEmpty,
} from './json-item.ts';

const WORDS: Record<FeatureStatus, string> = {
  pending: 'pending',
  in_progress: 'in-progress',
  completed: 'done',
  // The journal knows that it is blocked. The file must not go on saying that someone is at work on it.
  blocked: 'pending',
};

/** Files from before Task Master had tags hold `tasks` at the top, and it calls them `master`. */
export function findTags(top: Fields): Map<string, Fields> {
  const tags = top.keys().filter((name) => top.child(name).keyOf('tasks'));
  if (tags.length === 0 && top.keyOf('tasks')) return new Map([['master', top]]);
  return new Map(tags.map((name) => [name, top.child(name)]));
}

/** None if the tag is not in the file, which then runs whole. */
function currentTag(file: string, tags: Map<string, Fields>): string | undefined {
  const home = dirname(dirname(file));
  const named =
    settingIn(join(home, 'state.json'), 'currentTag') || settingIn(join(home, 'config.json'), 'global', 'defaultTag');
  return tags.has(named || 'master') ? named || 'master' : undefined;
}

/** A task in review is built, and waits for a person. */
function stateOf(task: Fields): ItemState {
  return plainWord(task.text('status')) === 'review' ? { status: 'in_progress', held: 'in review' } : readPasses(task);
}

/** Subtasks are done when their task is, and open again with it. */
function setStatus(
  items: TaskItem<Fields>[],
  item: TaskItem<Fields>,
  status: FeatureStatus,
  staysTicked?: StaysTicked,
): Edit[] {
  const { place, state } = item;
  if (doneKeysOf(place).length > 0) return setPasses(items, item, status);
  if (status === state.status) return [];
  const isDone = status === 'completed';
  const subtasks = (isDone || state.status === 'completed' ? wantedSubtasks(place) : []).filter(
    (subtask) =>
      subtask.keyOf('status') &&
      (stateOf(subtask).status === 'completed') !== isDone &&
      !staysTicked?.(criterionOf(subtask)),
  );
  return [
    ...place.set({ status: WORDS[status] }),
    ...subtasks.flatMap((subtask) => subtask.set({ status: isDone ? WORDS.completed : WORDS.pending })),
  ];
}

function wantedSubtasks(task: Fields): Fields[] {
  const subtasks = task.child('subtasks').elements();
  return subtasks.filter((subtask) => !readItemState(subtask.text('status')).held);
}

function criterionOf(subtask: Fields): string {
  if (!isRecord(subtask.value)) return String(subtask.value ?? '');
  return [subtask.text('title'), subtask.text('description')].filter(Boolean).join(': ');
}

function readTag(name: string, tag: Fields): TaskItem<Fields>[] {
  const tasks = tag.child('tasks').objects();
  const ids = new Set(tasks.map((task) => task.text('id')));
  return tasks.map((task) => {
    const subtasks = wantedSubtasks(task);
    const item = readItem(task, name, {
      state: stateOf(task),
      criteria: subtasks.map(criterionOf).filter(Boolean),
      notes: [
        task.text('details'),
        labelled('Test strategy', task.text('testStrategy')),
        ...subtasks.map((subtask) => labelled(subtask.text('title'), subtask.text('details'))),
      ],
      defaultPriority: MEDIUM,
    });
    item.ticked = subtasks.filter((subtask) => stateOf(subtask).status === 'completed').map(criterionOf);
    // `3.2` is a subtask, which is done when task 3 is.
    const parentOf = (need: string) => (ids.has(need) ? need : need.replace(/\.\d+$/, ''));
    item.needs = item.needs.filter((need) => need === item.id || parentOf(need) !== item.id).map(parentOf);
    return item;
  });
}

function writeSubtasks(criteria: string[], firstId = 1) {
  return criteria.map((title, index) => ({
    id: firstId + index,
    title,
    description: '',
    dependencies: [],
    details: '',
    status: 'pending',
  }));
}

/** Task Master's `tasks.json`: each tag is a sprint, with its own ids. */
export function parseTaskMaster(top: Fields, file: string): TaskFile<Fields> {
  const tags = findTags(top);
  const itemsOf = new Map([...tags].map(([name, tag]) => [name, readTag(name, tag)]));
  const items = [...itemsOf.values()].flat();
  const typedIn = (tag: string) => (id: string) =>
    typedLike((itemsOf.get(tag)?.at(-1) ?? items.at(-1))?.place.get('id') ?? 0, id);
  const writeTask = (tag: string) => (feature: NewFeature) => ({
    id: typedIn(tag)(feature.id ?? ''),
    title: feature.title,
    description: feature.description || feature.title,
    details: feature.technical_notes ?? '',
    testStrategy: '',
    priority: priorityWord(feature.priority),
    dependencies: feature.dependencies.map(typedIn(tag)),
    status: 'pending',
    subtasks: writeSubtasks(feature.acceptance_criteria),
  });
  const newSprint: TaskFile['newSprint'] = {
    id(name) {
      const tag = slug(name, '-');
      return top.keyOf(tag) ? idsLike(`${tag}-1`, [`${tag}-1`, ...top.keys()], 1).join() : tag;
    },
    add({ id, name, goal }, features) {
      const now = new Date().toISOString();
      const metadata = { created: now, updated: now, description: goal || name };
      return top.set({ [id]: { tasks: features.map(writeTask(id)), metadata } });
    },
  };
  return {
    format: 'task-master',
    name: null,
    sprints: [...tags].map(([name, tag]) =>
      impliedSprint(name, name, tag.child('metadata').text('description'), itemsOf.get(name) ?? []),
    ),
    items,
    waits: 'sprint',
    currentSprint: currentTag(file, tags),
    setStatus: (item, status, _reason, staysTicked) => setStatus(items, item, status, staysTicked),
    setCancelled: (item, isCancelled) => setCancelledWord(items, item, isCancelled),
    nextIds: (tag, count) => idsLike('1', itemsOf.get(tag)?.map(({ id }) => id) ?? [], count),
    add: (tag, features, before) =>
      tags
        .get(tag)
        ?.child('tasks')
        .insert(features.map(writeTask(tag)), before?.place) ?? [],
    update({ place, sprint }, feature) {
      // Subtasks carry the user's details and statuses, so criteria are added to them and none is removed.
      const subtasks = place.child('subtasks').elements();
      const known = new Set(subtasks.flatMap((subtask) => [criterionOf(subtask), subtask.text('title')]));
      const added = feature.acceptance_criteria.filter((criterion) => !known.has(criterion.trim()));
      const firstId = subtasks.reduce((most, subtask) => Math.max(most, Number(subtask.text('id')) || 0), 0) + 1;
      return [
        ...place.child('subtasks').insert(writeSubtasks(added, firstId)),
        ...place.set({
          title: feature.title,
          description: unlessEmpty(feature.description),
          details: unlessEmpty(feature.technical_notes),
          priority: feature.priority ? priorityWord(feature.priority) : undefined,
          ...needsField(place, feature.dependencies.map(typedIn(sprint))),
        }),
      ];
    },
    setNeeds: ({ place, sprint }, needs) => place.set(needsField(place, needs.map(typedIn(sprint)))),
    newSprint: tags.get('master') === top ? undefined : newSprint,
  };
}
