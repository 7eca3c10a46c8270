import type { Edit } from 'jsonc-parser';
import type { Problem } from '../errors.ts';
import type { Board, Feature, FeatureStatus, Sprint } from '../model/board.ts';
import type { FeatureDraft } from '../model/replies.ts';

/** Where a feature is written in its file. */
export interface FilePlace {
  /** Absent unless the board is a folder. */
  file?: string;
  line(): number;
  /** Its text, which can change places with any other of the same `group`. Absent where position is not order. */
  span?(): { start: number; end: number; group: number } | null;
  /** Gives each of the two the other's value for this key. */
  swapKey?(key: string, other: this): Edit[];
}

/** A problem in the board's own file, unless it names another. */
export type BoardProblem = Omit<Problem, 'file'> & { file?: string };

type Wording = Pick<Feature, 'title' | 'description' | 'criteria' | 'notes'>;

/** A feature as its file states it, before it has a key. */
export interface TaskItem<P extends FilePlace = FilePlace>
  extends Wording,
    Pick<Feature, 'sprint' | 'priority' | 'files' | 'isLarge'> {
  place: P;
  id: string | null;
  /** Such as `2.1`: shown in place of an id, and no part of its key. */
  number?: string | null;
  /** What its key and its fingerprint are made from, if not the fields above. */
  wording?: Wording;
  state: ItemState;
  /** The words of its subtasks that are ticked. */
  ticked?: string[];
  /** Its criteria that come from another file, and so are not in `wording`. */
  cited?: string[];
  blockedReason?: string;
  /** The ids, or titles, of what it depends on. */
  needs: string[];
  /** In an ordered format, it runs beside the item before it. */
  together?: boolean;
}

export interface ItemState {
  status: FeatureStatus;
  /** Why it is not to run, such as `cancelled` or `optional`. */
  held?: string;
  /** A status word that means nothing to us. */
  unknownWord?: string;
  /** A key that may say that it is done, in a file that has none which we know. */
  unknownKey?: string;
}

export type StaysTicked = (words: string) => boolean;

/** A draft whose dependencies are in the file's own terms. Its id is null where the file uses none. */
export type NewFeature = FeatureDraft & { id: string | null };

/** What a format makes of a file's text, and the edits to that text which each change takes. It writes nothing. */
export interface TaskFile<P extends FilePlace = FilePlace> extends Pick<Board, 'format' | 'name' | 'sprints'> {
  items: TaskItem<P>[];
  suggestedBranch?: string;
  currentSprint?: string;
  /** What looks like a task and is not run, and what else was not understood. */
  warnings?: BoardProblem[];
  /** Why no run may start on it, such as that it has text and no task. With no fix, Robin is offered. */
  refusal?: Omit<BoardProblem, 'fix'> & { fix?: string };
  /** Its reader looks at no file beside it, such as a spec or a tool's settings. */
  readsNoOtherFile?: boolean;
  /** Whether the format has a word for blocked. */
  storesBlocked?: boolean;
  /** What an item waits for: the items before it, or what it names in its own sprint or anywhere on the board. */
  waits: 'order' | 'sprint' | 'board';
  /** Opening a completed item opens its subtasks too, except those whose words `staysTicked` accepts. */
  setStatus(item: TaskItem<P>, status: FeatureStatus, reason?: string, staysTicked?: StaysTicked): Edit[];
  /** Absent, or with no edits, where the file has no word for cancelled. */
  setCancelled?(item: TaskItem<P>, isCancelled: boolean): Edit[];
  /** The title that reading gives back once `title` is written. */
  storedTitle?(title: string): string;
  nextIds(sprint: string, count: number, archivedIds: string[]): (string | null)[];
  add(sprint: string, features: NewFeature[], before?: TaskItem<P>): Edit[];
  update(item: TaskItem<P>, feature: NewFeature): Edit[];
  setNeeds?(item: TaskItem<P>, needs: string[]): Edit[];
  /** Absent where the whole file is one sprint. */
  newSprint?: {
    id(name: string, archivedSprints: string[]): string;
    add(sprint: Sprint, features: NewFeature[]): Edit[];
  };
  updateSprint?(id: string, changes: Partial<Omit<Sprint, 'id'>>): Edit[];
}

/** A sprint whose format stores no status for it. */
export function impliedSprint(id: string, name: string, goal: string, items: TaskItem[]): Sprint {
  const states = items.map(({ state }) => state).filter(({ held }) => !held);
  if (states.every(({ status }) => status === 'pending')) return { id, name, goal, status: 'planning' };
  return { id, name, goal, status: states.every(({ status }) => status === 'completed') ? 'completed' : 'in_progress' };
}
