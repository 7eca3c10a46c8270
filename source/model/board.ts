export type FeatureStatus = 'pending' | 'in_progress' | 'completed' | 'blocked';
export type SprintStatus = 'planning' | 'in_progress' | 'completed' | 'on_hold';

export interface Feature {
  /** What the journal knows it by, which lasts. It starts as `<sprint>/<id>`. */
  key: string;
  /** The key that its entry has in the file, where `withLastingKeys` may have given it another. */
  keyInFile?: string;
  /** The journal knew it by another id when the board was read. */
  isRenumbered?: boolean;
  /** What users see and type: the file's id, else a hash of the title. */
  id: string;
  sprint: string;
  title: string;
  description: string;
  /** Never empty: a feature with none has its title and description. */
  criteria: string[];
  /** Technical notes, test strategy and commands from the file, as text for Lucy. */
  notes: string;
  /** Hashes of its title and its criteria, which `identity.ts` compares. */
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
  /** The feature is held for good, so no other waits for it. */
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
  /** How many completed features an abridged board only counts. */
  finishedLeftOut?: number;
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

export function featureByKey(board: Board, key: string): Feature | undefined {
  return board.features.find((feature) => feature.key === key);
}
