import { existsSync } from 'node:fs';
import { basename } from 'node:path';
import { HarnessError, UsageError } from '../errors.ts';
import type { Board, Feature, FeatureStatus, Identity } from '../model/board.ts';
import { featureByKey } from '../model/board.ts';
import type { RunDelivery } from '../model/delivery.ts';
import { anywhereInSprint, keyInFile, pairUp, withLastingKeys } from '../model/identity.ts';
import type { FeatureDraft } from '../model/replies.ts';
import type { History } from '../model/state.ts';
import { steered } from '../model/steering.ts';
import type { BoardAccess } from '../pipeline/job-context.ts';
import type { Project } from '../storage/project.ts';
import { isFolder, joinFiles, readBoardText, splitFiles } from '../tasks/board-text.ts';
import { addFeatures, saveSprint, setStatus, splitFeature, withStatuses, withTicks } from '../tasks/edit-board.ts';
import { changesBoard, findBoard, whyNoBoard } from '../tasks/find-board.ts';
import { describeOtherLists } from '../tasks/other-lists.ts';
import type { ProgressNote } from '../tasks/progress.ts';
import { addProgress, progressFile, recentProgress, substanceOf } from '../tasks/progress.ts';
import { archiveFolder, completedArchivedIds } from '../tasks/read-archives.ts';
import { readBoard } from '../tasks/read-board.ts';
import { rewordFeature } from '../tasks/rearrange.ts';
import { describeSpec } from '../tasks/spec-documents.ts';
import type { BoardEdit, Workspace } from '../workspace/workspace.ts';
import type { Destination } from './board-reader.ts';
import { BoardReader } from './board-reader.ts';
import { boardAt } from './branch-board.ts';
import { asOwnEdit, holdsOnlyOwnEdits } from './own-edits.ts';

export const NO_BOARD =
  'There is no board here. `harness run "IDEA"` plans one, and `harness init` makes an empty one.';
export const BOARD_COMMIT = 'chore: update the board';

export function requireBoard(project: Project, named: string | null | undefined): string {
  const file = findBoard(project.root, named);
  if (file !== null) return file;
  const reason = whyNoBoard(project.root);
  if (reason === null && existsSync(changesBoard(project))) return changesBoard(project);
  throw new UsageError(reason ?? describeOtherLists(project.root) ?? NO_BOARD);
}

/** The user's task file during a run: what jobs read of it, and every edit and commit that we make to it. */
export class LiveBoard implements BoardAccess {
  readonly file: string;
  readonly reader: BoardReader;
  readonly #project: Project;
  readonly #history: History;
  readonly #openWorkspace: () => Promise<Workspace>;
  /** Keys of the features that were ticked while an agent or a gate ran, though nothing of ours had landed. */
  readonly #strayTicks = new Set<string>();
  #keyed: Board;

  constructor(
    project: Project,
    file: string,
    history: History,
    destination: Destination | null,
    openWorkspace: () => Promise<Workspace>,
    /** A run with pull requests commits nothing in the checkout, so it edits the board there as little as it can. */
    readonly delivery: RunDelivery,
  ) {
    this.file = file;
    this.reader = new BoardReader(file, project.root, destination);
    this.#project = project;
    this.#history = history;
    this.#openWorkspace = openWorkspace;
    this.#keyed = this.#withLastingKeys();
  }

  get board(): Board {
    this.look();
    return steered(this.#keyed, this.#history.state.steering);
  }

  get error(): UsageError | null {
    this.look();
    return this.reader.error;
  }

  get isWritable(): boolean {
    return this.reader.obstacle === null;
  }

  /** This is also false while an agent works in the checkout, since an edit that takes work away is then put back. */
  get takesOwnEdits(): boolean {
    return this.isWritable && this.reader.guarded === null;
  }

  get strayTicks(): ReadonlySet<string> {
    return this.#strayTicks;
  }

  /** Takes in any change to the file. `wasAtWork`: an agent or a gate may have made it. */
  look(wasAtWork = this.#history.state.steps.length > 0): void {
    const before = this.reader.board;
    this.reader.refresh();
    if (this.reader.board === before) return;
    const { state, receipts } = this.#history;
    const open = new Set(this.#keyed.features.filter(({ status }) => status !== 'completed').map(({ key }) => key));
    this.#keyed = this.#withLastingKeys();
    for (const { key, status } of this.#keyed.features) {
      if (status !== 'completed') this.#strayTicks.delete(key);
      else if (wasAtWork && open.has(key) && !receipts.get(key) && !state.attempts[key]?.landingCommit)
        this.#strayTicks.add(key);
    }
  }

  #withLastingKeys(): Board {
    return withLastingKeys(this.reader.board, this.#history.state, this.#history.receipts.list());
  }

  /** `record` journals the new words, which is what keeps the feature's key. */
  reword(feature: Feature, title: string, criteria: string[], record: (reworded: Feature) => void): Identity {
    const reworded = this.edit((file, root) => rewordFeature(file, root, keyInFile(feature), title, criteria));
    record({ ...reworded, key: feature.key });
    this.#keyed = this.#withLastingKeys();
    return reworded;
  }

  /** Another tool's board is left alone, and so is one whose edits this run does not commit. */
  amend(feature: Feature, record: (amended: Identity) => void): void {
    const isOurs = this.board.format === 'native' && !this.delivery.usesForge && !this.reader.onBranch;
    // A board cannot say that a feature has no criteria left.
    if (isOurs && this.takesOwnEdits && feature.criteria.length > 0)
      this.reword(feature, feature.title, feature.criteria, record);
  }

  async setStatus(key: string, given: FeatureStatus, reason?: string): Promise<void> {
    const status = this.delivery.features !== 'land' && given === 'in_progress' ? 'pending' : given;
    const feature = featureByKey(this.board, key);
    if (!feature) return;
    const twin = this.#entriesIn(this.reader.onBranch, [feature]).get(key);
    if (twin && (twin.status === 'completed') !== (status === 'completed')) {
      const workspace = await this.#openWorkspace();
      const obstacle = await workspace.commitEdit(this.tick([feature], status === 'completed'), BOARD_COMMIT);
      if (obstacle) throw new HarnessError(obstacle);
    }
    // If the named branch lists the feature, the checkout's board is only ever set back to pending, so that it cannot
    // hold the feature up.
    if (!twin || status === 'pending')
      this.edit((file, root) => setStatus(file, root, keyInFile(feature), status, reason, this.#tickedBefore(key)));
  }

  tick(features: Identity[], isDone: boolean): BoardEdit {
    const whole = isDone ? this.#withChangeDone(features) : null;
    return this.#inText(features, (file, root, text) => {
      // This throws on a copy that we cannot read, which must not be replaced either.
      const ticked = withTicks(file, root, text, this.#numberedAs(text, features), isDone, this.#tickedBefore);
      if (whole === null || ticked !== text) return ticked;
      // Git may keep other line ends than the checkout has.
      return text.includes('\r\n') ? whole : whole.replaceAll('\r\n', '\n');
    });
  }

  readonly #tickedBefore = (key: string) => {
    const { state, receipts } = this.#history;
    return (receipts.get(key) ?? state.attempts[key])?.context?.ticked;
  };

  async isTickCommitted(features: Identity[]): Promise<(boolean | null)[]> {
    const { destination, root } = this.reader;
    const board = destination && boardAt(destination.view, `refs/heads/${destination.branch}`, this.file, root);
    const entries = this.#entriesIn(board, features);
    return features.map(({ key }) => (entries.has(key) ? entries.get(key)?.status === 'completed' : null));
  }

  /** By lasting key, the entries of another copy of the board, such as the committed one. Its numbers may be older. */
  #entriesIn(copy: Board | null, features: Identity[]): Map<string, Feature> {
    if (!copy) return new Map();
    // The other features take their own entries, so that one with the same words is not mistaken for these.
    const keys = new Set(features.map(({ key }) => key));
    const all = [...features, ...this.#keyed.features.filter(({ key }) => !keys.has(key))];
    return new Map(Array.from(pairUp(copy.features, all, anywhereInSprint()), ([entry, { key }]) => [key, entry]));
  }

  #numberedAs<One extends Identity>(text: string, features: One[]): One[] {
    const entries = this.#entriesIn(readBoard(this.file, this.#project.root, text), features);
    return features.map((feature) => ({ ...feature, id: entries.get(feature.key)?.id ?? feature.id }));
  }

  addFeatures(sprint: string | null, drafts: FeatureDraft[]): string[] {
    return this.#lastingKeys(this.edit((file, root) => addFeatures(file, root, sprint, drafts)));
  }

  splitFeature(key: string, parts: FeatureDraft[]): string[] {
    const inFile = featureByKey(this.board, key)?.keyInFile ?? key;
    return this.#lastingKeys(this.edit((file, root) => splitFeature(file, root, inFile, parts)));
  }

  #lastingKeys(keysInFile: string[]): string[] {
    return keysInFile.map((key) => this.#keyed.features.find((feature) => keyInFile(feature) === key)?.key ?? key);
  }

  saveSprint(...[draft, options]: Parameters<BoardAccess['saveSprint']>): string {
    return this.edit((file, root) => saveSprint(file, root, draft, options)).sprint;
  }

  /** Every edit of ours goes through here. */
  edit<T>(change: (file: string, root: string) => T): T {
    const { obstacle, destination, root } = this.reader;
    if (obstacle) throw new UsageError(obstacle);
    this.look();
    try {
      return asOwnEdit(this.#project, destination?.view ?? null, this.file, () => change(this.file, root));
    } finally {
      this.look(false);
    }
  }

  knownIds(): string[] {
    return [...this.board.features.map(({ id }) => id), ...completedArchivedIds(this.#project.root)];
  }

  /** A project that came with another tool's board gets no progress.md that it did not ask for. */
  addProgress(note: ProgressNote): void {
    const { root } = this.#project;
    // A small change is to be one commit, and its receipt says all that a note would.
    const isSmall = this.#history.state.run?.options.change || this.file === changesBoard(this.#project);
    if (this.delivery.usesForge || isSmall) return;
    if (this.board.format === 'native' || existsSync(progressFile(root))) addProgress(root, note);
  }

  recentProgress(limit: number): string {
    return recentProgress(this.#project.root, this.board, limit, substanceOf);
  }

  describeSpec(): string {
    return describeSpec(this.board, this.#project.root);
  }

  async commit(otherFiles: string[] = []): Promise<void> {
    const { destination, root } = this.reader;
    const workspace = await this.#openWorkspace();
    if (!destination || !this.isWritable) return;
    const isOurs = holdsOnlyOwnEdits(this.#project, destination.view, this.file) && this.#strayTicks.size === 0;
    if (this.reader.onBranch) {
      if (isOurs) await workspace.commitEdit(this.#withOurNewFeatures(), BOARD_COMMIT);
      return;
    }
    if (!isOurs) await workspace.commitEdit(this.#withOurStatuses(), BOARD_COMMIT);
    const files = [...(isOurs ? [this.file] : []), progressFile(root), archiveFolder(root), ...otherFiles];
    await workspace.commitFiles(files.filter(existsSync), BOARD_COMMIT);
  }

  /** A small change brings its entry along in its own commit, unless that would sweep in edits of the user's. */
  #withChangeDone([first]: Identity[]): string | null {
    const { destination, onBranch, root } = this.reader;
    const { run, steering } = this.#history.state;
    const feature =
      run?.options.change && first && first.key in steering.requested && featureByKey(this.board, first.key);
    if (!feature || !destination || onBranch || isFolder(this.file) || !this.isWritable) return null;
    if (this.#strayTicks.size > 0 || !holdsOnlyOwnEdits(this.#project, destination.view, this.file)) return null;
    return withStatuses(this.file, root, readBoardText(this.file), [{ ...feature, status: 'completed' }]);
  }

  /** An edit that commits only our statuses, for a file that also has edits which are the user's to commit. */
  #withOurStatuses(): BoardEdit {
    const { state, receipts } = this.#history;
    const ours = this.board.features.filter(({ key, status }) =>
      status === 'completed'
        ? receipts.get(key)
        : status === state.attempts[key]?.board.published && status !== 'in_progress',
    );
    return this.#inText(ours, (file, root, text) => withStatuses(file, root, text, this.#numberedAs(text, ours)));
  }

  /** If only the checkout's board has gained features, the named branch gets that board, and keeps its own ticks. */
  #withOurNewFeatures(): BoardEdit {
    const { destination } = this.reader;
    const isEdited = destination?.view.hasUncommittedEdits(this.file);
    return this.#inText([], (file, root, text) => {
      const [theirs, local] = [readBoard(file, root, text).features, readBoard(file, root).features];
      const keys = new Set(local.map(({ key }) => key));
      if (!isEdited || local.length <= theirs.length || !theirs.every(({ key }) => keys.has(key))) return text;
      const ticked = theirs.filter(({ status }) => status === 'completed');
      return withTicks(file, root, readBoardText(file), ticked, true);
    });
  }

  /** A committed board that we cannot read, such as an encrypted one, is left as it is. */
  #inText(features: Identity[], change: (file: string, root: string, text: string) => string): BoardEdit {
    const changed = (text: string) => change(this.file, this.#project.root, text);
    const keys = new Set(features.map(({ key }) => key));
    const sources = this.board.features.flatMap(({ key, source }) => (keys.has(key) && source) || []);
    return {
      files: isFolder(this.file) ? sources : [this.file],
      change: (text, file) => {
        try {
          // One file of a folder is edited as a board of one task.
          if (file === this.file) return changed(text);
          return splitFiles(changed(joinFiles([{ name: basename(file), text }])))[0]?.text ?? text;
        } catch (error) {
          if (error instanceof UsageError) return text;
          throw error;
        }
      },
    };
  }
}
