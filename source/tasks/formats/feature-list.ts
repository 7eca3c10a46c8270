import { continueIds, typedLike } from '../ids.ts';
import type { Fields } from '../json/fields.ts';
import { LAST, priorityWord } from '../status-words.ts';
import { impliedSprint, type NewFeature, type TaskFile } from '../task-file.ts';
import {
  CRITERIA_KEYS,
  labelled,
  NEEDS_KEYS,
  needsField,
  readItem,
  readPasses,
  setPasses,
  statusWordIn,
  TITLE_KEYS,
  unlessEmpty,
  usesStatusWord,
} from './json-item.ts';

/** `feature_list.json` has no fixed keys, so what we write follows the features that are there. */
export function parseFeatureList(top: Fields, sprint: string): TaskFile<Fields> {
  const list = Array.isArray(top.value) ? top : top.child('features');
  const items = list.objects().map((feature) =>
    readItem(feature, sprint, {
      state: readPasses(feature),
      notes: [
        feature.text('notes', 'technical_notes'),
        labelled('Steps', feature.get(...CRITERIA_KEYS) === feature.get('steps') ? '' : feature.text('steps')),
        labelled('How to test it', feature.text('verification', 'verify', 'test_command', 'test')),
      ],
      defaultPriority: LAST,
    }),
  );
  const name = top.child('project').text('name') || top.text('project', 'name') || null;
  const model = items.at(-1)?.place;
  const typed = (id: string) => typedLike(model?.get('id'), id);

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
    [model?.keyOf(...NEEDS_KEYS) ?? 'dependencies']: unlessEmpty(feature.dependencies.map(typed)),
    [model?.keyOf('files_affected') ?? 'files']: unlessEmpty(feature.files_affected),
    ...(model && usesStatusWord(model) ? { status: statusWordIn(items, 'pending') } : { passes: false }),
  });

  return {
    format: 'feature-list',
    name,
    sprints: [impliedSprint(sprint, name ?? sprint, top.text('description'), items)],
    items,
    waits: 'board',
    setStatus: (item, status) => setPasses(items, item, status),
    nextIds: (_sprint, count) => continueIds(items, count, 'F001'),
    add: (_sprint, features, before) =>
      list.insert(
        features.map((feature) => writeFeature(feature, before?.place ?? model)),
        before?.place,
      ),
    update: ({ place }, feature) =>
      place.set({ ...writeWords(feature, place), ...needsField(place, feature.dependencies.map(typed)) }),
    setNeeds: ({ place }, needs) => place.set(needsField(place, needs.map(typed))),
  };
}
