export type FeatureStatus = 'pending' | 'in_progress' | 'completed' | 'blocked';
export type SprintStatus = 'planning' | 'in_progress' | 'completed' | 'on_hold';

export interface Feature {
  /** `<sprint>/<id>`: what the journal knows a feature by. */
  key: string;
  /** What users see and type: the file's id, else a hash of the title. */
  id: string;
  sprint: string;
  title: string;
  description: string;
  /** Never empty: a feature with none has its title and description. */
  criteria: string[];
  /** Technical notes, test strategy and commands from the file, as text for Lucy. */
  notes: string;
  /** Changes when the title or the criteria do. The part after a `+` stands for the requirements that it cites. */
  fingerprint: string;
  status: FeatureStatus;
  blockedReason: string | null;
  /** Lower runs first; file order breaks ties. */
  priority: number;
  /** Keys of features on this board. Cancelled ones, and those met by an archived sprint, are left out. */
  dependencies: string[];
  files: string[];
  /** Its file estimates it as large. */
  isLarge?: boolean;
  /** Cancelled, deferred, optional, in review or in a sprint on hold: shown, and never run. */
  held: boolean;
  /** Held for good, so nothing waits for it. */
  cancelled: boolean;
  /** Hashes of the subtasks that are ticked while it is still open. */
  ticked?: string[];
  /** Its own file, where the board is a folder. */
  source?: string;
  /** Why it cannot run as written: a repeated id, a cycle or an unknown dependency. */
  fault: string | null;
}

export interface Sprint {
  id: string;
  name: string;
  goal: string;
  status: SprintStatus;
}

export interface Board {
  /** For Backlog.md, a folder. */
  file: string;
  /** The name that its file in `tasks/formats/` gives it, such as `native`, `archive` or `ralph`. */
  format: string;
  name: string | null;
  sprints: Sprint[];
  /** In file order. */
  features: Feature[];
  /** False where the format has no word for blocked, which then lives in the journal alone. */
  storesBlocked: boolean;
  /** Ralph's `branchName`. */
  suggestedBranch: string | null;
  /** Task Master's current tag, which is the only one to run. */
  currentSprint: string | null;
}

/** The features that a user may mean: by key, else by id, else by either in any letter case. */
export function findFeatures(board: Board, reference: string): Feature[] {
  const lower = reference.toLowerCase();
  const tests: ((feature: Feature) => boolean)[] = [
    ({ key }) => key === reference,
    ({ id }) => id === reference,
    ({ key, id }) => key.toLowerCase() === lower || id.toLowerCase() === lower,
    // A numbered task is shown by its number, and its key holds a hash.
    ({ key, sprint }) => key === `${sprint}/${reference}`,
  ];
  const test = tests.find((candidate) => board.features.some(candidate));
  return test ? board.features.filter(test) : [];
}

export type Identity = Pick<Feature, 'key' | 'id' | 'title' | 'sprint' | 'fingerprint'>;

/** What Lucy and Peter are told to work on: a feature, or a follow-up on a pull request. */
export interface Assignment
  extends Identity,
    Pick<Feature, 'description' | 'criteria' | 'notes' | 'files' | 'isLarge'> {
  /** It holds numbered comments, and Lucy answers each. */
  wantsReplies?: boolean;
  /** The commit that the proof compares the work with, if that is not the work's own base. */
  provenFrom?: string | null;
}

/** What the journal keeps of a feature on the board. */
export function identityOf({ key, id, title, sprint, fingerprint }: Identity): Identity {
  return { key, id, title, sprint, fingerprint };
}

/** The fingerprint of its own words on the board, without those of the requirements that it cites. */
export function ownWording({ fingerprint }: Pick<Feature, 'fingerprint'>): string {
  return fingerprint.split('+')[0] ?? '';
}

/** Release 0.1.0 left cited requirements out of a fingerprint. */
export function isReworded(before: Pick<Feature, 'fingerprint'>, now: Pick<Feature, 'fingerprint'>): boolean {
  return before.fingerprint !== now.fingerprint && before.fingerprint !== ownWording(now);
}

/** An id that comes back under another title is another feature. */
export function isSameFeature(one: Identity, other: Identity): boolean {
  // Release 0.1.0 redacted some titles and kept the number in others, with the same fingerprints as now.
  return one.title === other.title || ownWording(one) === ownWording(other);
}

export function featureByKey(board: Board, key: string): Feature | undefined {
  return board.features.find((feature) => feature.key === key);
}
