import { continueIds, typedLike } from '../ids.ts';
import type { Fields } from '../json/fields.ts';
import { LAST } from '../status-words.ts';
import { impliedSprint, type NewFeature, type TaskFile } from '../task-file.ts';
import {
  labelled,
  NEEDS_KEYS,
  needsField,
  projectNameIn,
  readItem,
  readPasses,
  setCancelledWord,
  setPasses,
  unlessEmpty,
} from './json-item.ts';

/** Ralph's `prd.json`: stories that run one after another, by priority, unless they name their dependencies. */
export function parseRalph(top: Fields, sprint: string): TaskFile<Fields> {
  const stories = top.child('userStories');
  const commands = labelled('Commands that the task file names', top.text('verificationCommands'));
  const items = stories.objects().map((story) =>
    readItem(story, sprint, {
      state: readPasses(story),
      notes: [story.text('notes'), commands],
      defaultPriority: LAST,
    }),
  );
  const name = projectNameIn(top);
  const lowest = items.reduce((most, { priority }) => Math.max(most, priority), 0);
  const linked = items.find(({ needs }) => needs.length > 0)?.place;
  const typed = (id: string) => typedLike(items[0]?.place.get('id'), id);
  const writeStory = (feature: NewFeature, priority: unknown) => ({
    id: feature.id === null ? undefined : typed(feature.id),
    title: feature.title,
    description: feature.description ?? '',
    acceptanceCriteria: feature.acceptance_criteria,
    priority,
    passes: false,
    notes: feature.technical_notes ?? '',
    [linked?.keyOf(...NEEDS_KEYS) ?? 'dependsOn']: linked && feature.dependencies.map(typed),
  });
  return {
    format: 'ralph',
    name,
    sprints: [impliedSprint(sprint, name ?? sprint, top.text('description'), items)],
    items,
    suggestedBranch: top.text('branchName'),
    readsNoOtherFile: true,
    waits: linked ? 'board' : 'order',
    setStatus: (item, status) => setPasses(items, item, status),
    setCancelled: (item, isCancelled) => setCancelledWord(items, item, isCancelled),
    nextIds: (_sprint, count) => continueIds(items, count, 'US-001'),
    add(_sprint, features, before) {
      // File order breaks ties, so a story goes ahead of another without renumbering the rest.
      const next = (index: number) => (lowest === LAST ? undefined : Math.floor(lowest) + 1 + index);
      const written = features.map((feature, index) =>
        writeStory(feature, before ? before.place.get('priority') : next(index)),
      );
      return stories.insert(written, before?.place);
    },
    update: ({ place }, feature) =>
      place.set({
        title: feature.title,
        description: unlessEmpty(feature.description),
        acceptanceCriteria: unlessEmpty(feature.acceptance_criteria),
        notes: unlessEmpty(feature.technical_notes),
        ...(linked && needsField(place, feature.dependencies.map(typed), linked)),
      }),
    setNeeds: linked && (({ place }, needs) => place.set(needsField(place, needs.map(typed), linked))),
  };
}
