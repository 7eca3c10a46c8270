import { continueIds, typedLike } from '../ids.ts';
import type { Fields } from '../json/fields.ts';
import { LAST, priorityWord } from '../status-words.ts';
import { impliedSprint, type NewFeature, type TaskFile } from '../task-file.ts';
import {
  CRITERIA_KEYS,
  doneKeysOf,
  labelled,
  NEEDS_KEYS,
  needsField,
  projectNameIn,
  readItem,
  readPasses,
  setCancelledWord,
  setPasses,
  statusWordIn,
  TITLE_KEYS,
  unlessEmpty,
  usesStatusWord,
} from './json-item.ts';

const LIST_KEYS = ['features', 'tasks', 'userStories', 'stories', 'items'];

/** The phases of a file that nests its tasks in them, as a list or by name. */
export function findPhases(top: Fields): Fields[] {
  const group = top.child(top.keyOf('phases', 'epics', 'milestones') ?? 'phases');
  const phases = Array.isArray(group.value) ? group.elements() : group.keys().map((name) => group.child(name));
  return phases.filter((phase) => Array.isArray(phase.get(...LIST_KEYS)));
}

/** `feature_list.json` has no fixed keys, so what we write follows the features that are there. */
export function parseFeatureList(top: Fields, sprint: string, phases: Fields[] = []): TaskFile<Fields> {
  const listOf = (owner: Fields) => (Array.isArray(owner.value) ? owner : owner.child(owner.keyOf(...LIST_KEYS) ?? ''));
  const owners = phases.length > 0 ? phases : [top];
  const ownerOf = new Map(
    owners.flatMap((owner) =>
      listOf(owner)
        .objects()
        .map((feature) => [feature, owner]),
    ),
  );
  const items = [...ownerOf].map(([feature, owner]) =>
    readItem(feature, sprint, {
      state: readPasses(feature),
      notes: [
        owner === top
          ? ''
          : labelled('Phase', [owner.text('name', 'title'), owner.text('description', 'goal')].join('\n').trim()),
        feature.text('notes', 'technical_notes', 'details'),
        labelled('Steps', feature.get(...CRITERIA_KEYS) === feature.get('steps') ? '' : feature.text('steps')),
        labelled('How to test it', feature.text('verification', 'verify', 'test_command', 'test')),
      ],
      defaultPriority: LAST,
    }),
  );
  const waits = phases.length > 0 && items.every(({ needs }) => needs.length === 0) ? 'order' : 'board';
  if (phases.length > 0) {
    // A phase's tasks go before the next one's, whatever their priorities. Their ids may start again in each.
    const ids = items.map(({ id }) => id);
    const hasRepeats = new Set(ids).size < ids.length && waits === 'order';
    for (const item of items) {
      item.priority = phases.indexOf(ownerOf.get(item.place) ?? top);
      if (hasRepeats) item.id = null;
    }
  }
  const name = projectNameIn(top);
  const model = items.at(-1)?.place;
  const typed = (id: string) => typedLike(model?.get('id'), id);
  const needsOf = ({ dependencies }: NewFeature) => (waits === 'order' ? [] : dependencies.map(typed));

  function writeWords(feature: NewFeature, like: Fields | undefined) {
    const titleKey = like?.keyOf(...TITLE_KEYS) ?? 'title';
    const descriptionIsTitle = titleKey === like?.keyOf('description');
    const notes = [descriptionIsTitle && feature.description, feature.technical_notes].filter(Boolean).join('\n\n');
    return {
      [titleKey]: feature.title,
      ...(descriptionIsTitle ? {} : { description: unlessEmpty(feature.description) }),
      [like?.keyOf(...CRITERIA_KEYS) ?? 'steps']: unlessEmpty(feature.acceptance_criteria),
      notes: unlessEmpty(notes),
    };
  }

  function writePriority(feature: NewFeature, like: Fields | undefined) {
    const given = like?.get('priority') ?? undefined;
    return typeof given === 'string' && !/\d/.test(given) ? priorityWord(feature.priority) : given;
  }

  const writeFeature = (feature: NewFeature, neighbour: Fields | undefined) => ({
    id: feature.id === null ? undefined : typed(feature.id),
    category: model?.keyOf('category') && (feature.category ?? model.get('category')),
    priority: writePriority(feature, neighbour),
    ...writeWords(feature, model),
    [model?.keyOf(...NEEDS_KEYS) ?? 'dependencies']: unlessEmpty(needsOf(feature)),
    [model?.keyOf('files_affected') ?? 'files']: unlessEmpty(feature.files_affected),
    ...(model && usesStatusWord(model)
      ? { status: statusWordIn(items, 'pending') }
      : { [(model && doneKeysOf(model)[0]) ?? 'passes']: false }),
  });

  return {
    format: 'feature-list',
    name,
    sprints: [impliedSprint(sprint, name ?? sprint, top.text('description'), items)],
    items,
    waits,
    readsNoOtherFile: true,
    setStatus: (item, status) => setPasses(items, item, status),
    setCancelled: (item, isCancelled) => setCancelledWord(items, item, isCancelled),
    nextIds: (_sprint, count) => continueIds(items, count, 'F001'),
    add: (_sprint, features, before) =>
      listOf((before && ownerOf.get(before.place)) ?? owners.at(-1) ?? top).insert(
        features.map((feature) => writeFeature(feature, before?.place ?? model)),
        before?.place,
      ),
    update: ({ place }, feature) =>
      place.set({ ...writeWords(feature, place), ...needsField(place, needsOf(feature)) }),
    setNeeds: ({ place }, needs) => (waits === 'order' ? [] : place.set(needsField(place, needs.map(typed)))),
  };
}
