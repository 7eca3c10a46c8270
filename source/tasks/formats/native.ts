import type { Sprint, SprintStatus } from '../../model/board.ts';
import { shortHash } from '../../text/names.ts';
import { today } from '../../text/quantities.ts';
import { idsLike, numberIn } from '../ids.ts';
import type { Fields } from '../json/fields.ts';
import { allowedWord, MEDIUM, priorityWord, readItemState } from '../status-words.ts';
import { impliedSprint, type NewFeature, type TaskFile, type TaskItem } from '../task-file.ts';
import { needsField, readItem, unlessEmpty } from './json-item.ts';

const CATEGORIES = ['core', 'ui', 'api', 'auth', 'data', 'infra'];
const COMPLEXITIES = ['small', 'medium', 'large'];

export function emptyNative(project: { name: string; description: string }): string {
  const board = {
    project: { name: project.name, description: project.description, tech_stack: [], created_at: today() },
    sprints: [],
    metadata: { version: '1.0.0', last_updated: today() },
  };
  return `${JSON.stringify(board, null, 2)}\n`;
}

/** The sprints of a board, or the one sprint of an archive, by id. */
export function sprintPlaces(top: Fields): Map<string, Fields> {
  const places = new Map<string, Fields>();
  for (const place of top.keyOf('sprints') ? top.child('sprints').objects() : [top.child('archived_sprint')]) {
    const id = place.text('id') || shortHash(place.text('name'));
    if (places.has(id)) place.refuse(`two sprints have the id ${id}`, 'Give each sprint its own "id"');
    places.set(id, place);
  }
  return places;
}

function readSprint(id: string, place: Fields): { sprint: Sprint; items: TaskItem<Fields>[] } {
  const items = place
    .child('features')
    .objects()
    .map((feature) =>
      readItem(feature, id, {
        state: readItemState(feature.text('status')),
        notes: [feature.text('technical_notes')],
        defaultPriority: MEDIUM,
      }),
    );
  const sprint = impliedSprint(id, place.text('name') || id, place.text('goal'), items);
  return { sprint: { ...sprint, status: readSprintStatus(place) ?? sprint.status }, items };
}

function readSprintStatus(place: Fields): SprintStatus | null {
  if (!place.text('status')) return null;
  const { status, held, unknownWord } = readItemState(place.text('status'));
  if (unknownWord) {
    const fix = 'Use planning, in_progress, completed or on_hold';
    place.child('status').refuse(`${JSON.stringify(unknownWord.slice(0, 40))} is not a status of a sprint`, fix);
  }
  if (held || status === 'blocked') return 'on_hold';
  return status === 'pending' ? 'planning' : status;
}

function writeFeature(feature: NewFeature) {
  return {
    id: feature.id,
    category: allowedWord(feature.category, CATEGORIES, 'core'),
    priority: priorityWord(feature.priority),
    title: feature.title,
    description: feature.description || feature.title,
    acceptance_criteria: unlessEmpty(feature.acceptance_criteria) ?? [feature.title],
    technical_notes: feature.technical_notes ?? '',
    status: 'pending',
    dependencies: feature.dependencies,
    estimated_complexity: allowedWord(feature.estimated_complexity, COMPLEXITIES, 'medium'),
    files_affected: feature.files_affected,
  };
}

/** `features.json`, and the archive of one of its sprints. */
export function parseNative(top: Fields): TaskFile<Fields> {
  const places = sprintPlaces(top);
  const read = [...places].map(([id, place]) => readSprint(id, place));
  const items = read.flatMap((sprint) => sprint.items);
  const touch = () =>
    top.child('metadata').keyOf('last_updated') ? top.child('metadata').set({ last_updated: today() }) : [];
  return {
    format: top.keyOf('sprints') ? 'native' : 'archive',
    name: top.child('project').text('name') || null,
    sprints: read.map(({ sprint }) => sprint),
    items,
    waits: 'board',
    storesBlocked: true,
    readsNoOtherFile: true,
    setStatus({ place, state }, status, reason) {
      const word = status === state.status && !state.unknownWord ? undefined : status;
      if (status === 'blocked') {
        return place.set({ status: word, blocked_reason: reason || place.text('blocked_reason') || 'No reason given' });
      }
      const hasStaleReason = state.status === 'blocked' && place.text('blocked_reason');
      return [...place.set({ status: word }), ...(hasStaleReason ? place.child('blocked_reason').remove() : [])];
    },
    nextIds: (sprint, count, archivedIds) =>
      idsLike(`s${numberIn(sprint) || 1}-feat-001`, [...items.map(({ id }) => id), ...archivedIds], count),
    add: (sprint, features, before) => [
      ...(places.get(sprint)?.child('features').insert(features.map(writeFeature), before?.place) ?? []),
      ...touch(),
    ],
    update({ place }, feature) {
      const written = writeFeature(feature);
      return place.set({
        title: feature.title,
        description: unlessEmpty(feature.description),
        acceptance_criteria: unlessEmpty(feature.acceptance_criteria),
        technical_notes: unlessEmpty(feature.technical_notes),
        category: feature.category ? written.category : undefined,
        priority: feature.priority ? written.priority : undefined,
        estimated_complexity: feature.estimated_complexity ? written.estimated_complexity : undefined,
        files_affected: unlessEmpty(feature.files_affected),
        ...needsField(place, feature.dependencies),
      });
    },
    setNeeds: ({ place }, needs) => place.set(needsField(place, needs)),
    newSprint: {
      id(_name, archivedSprints) {
        const highest = [...places.keys(), ...archivedSprints].reduce((most, id) => Math.max(most, numberIn(id)), 0);
        return `sprint-${String(highest + 1).padStart(3, '0')}`;
      },
      add: (sprint, features) => [
        ...top.child('sprints').insert([{ ...sprint, created_at: today(), features: features.map(writeFeature) }]),
        ...touch(),
      ],
    },
    updateSprint: (id, changes) => places.get(id)?.set(changes) ?? [],
  };
}
