import { writeFileSync } from 'node:fs';
import { agentEnvironment } from '../agents/environment.ts';
import { createRedactor, type Redactor } from '../agents/redact.ts';
import type { Checks } from '../config/checks.ts';
import type { Config } from '../config/schema.ts';
import { HarnessError, messageOf } from '../errors.ts';
import type { Board } from '../model/board.ts';
import type { Entry, Event } from '../model/events.ts';
import type { GateResult } from '../model/gates.ts';
import type { RunOptions } from '../model/options.ts';
import type { State } from '../model/state.ts';
import { type Supervisor, startSupervisor } from '../processes/supervisor.ts';
import { summarise } from '../reports/summary.ts';
import { dataPaths } from '../storage/data-folder.ts';
import type { Journal } from '../storage/journal.ts';
import type { Project } from '../storage/project.ts';
import { openWorkspace } from '../workspace/open-workspace.ts';
import type { Workspace } from '../workspace/workspace.ts';
import { checksInForce } from './in-place.ts';
import { copiedVariables, Sources, sharedFilesOf } from './sources.ts';

const SNAPSHOT_MILLISECONDS = 300;
/** A run finds things again by these names, which a variable such as PROJECT_KEY=shop-api may happen to spell. */
const NEVER_REDACTED =
  'key keys id sprint feature provider board configFile references branch target base commit'.split(' ');

export type Listener = (entry: Entry, state: State, before: State) => void;

export interface Tools {
  workspace: Workspace;
  supervisor: Supervisor;
}

/** What the lock's holder works with: the journal, the user's files, and the lanes. */
export class Runner {
  readonly sources: Sources;
  readonly listeners = new Set<Listener>();
  /** Gate passes, by command, tree and base. */
  readonly passes = new Map<string, GateResult>();
  /** Set by `halt`, after which nothing more may be done. */
  fatal: HarnessError | null = null;
  #redactor: { config: Config; redactor: Redactor } | null = null;
  #supervisor: Promise<Supervisor> | null = null;
  #tools: Promise<Tools> | null = null;
  #snapshotTimer: NodeJS.Timeout | null = null;

  constructor(
    readonly project: Project,
    readonly journal: Journal,
    readonly options: Partial<RunOptions>,
    /** The branch that a saved run began on. */
    readonly target: string | null,
  ) {
    this.sources = new Sources(project, options);
  }

  get state(): State {
    return this.journal.state;
  }

  get board(): Board {
    this.sources.refreshBoard();
    return this.sources.board;
  }

  get config(): Config {
    return this.sources.config;
  }

  get checks(): Checks {
    return checksInForce(this);
  }

  get redactor(): Redactor {
    const { config } = this;
    if (this.#redactor?.config !== config)
      this.#redactor = {
        config,
        redactor: createRedactor(config, process.env, ...copiedVariables(this.project, config)),
      };
    return this.#redactor.redactor;
  }

  get sharedFiles(): string[] {
    return sharedFilesOf(this.project, this.sources.board.file, this.options.configFile);
  }

  /** Opened on first use, since most requests need no git. */
  tools(): Promise<Tools> {
    this.#supervisor ??= startSupervisor(this.project.home);
    this.#tools ??= this.#supervisor.then(async (supervisor) => {
      const { vcs = 'auto', branch = null } = this.options;
      const { target, sharedFiles } = this;
      const workspace = await openWorkspace(this.project, {
        vcs,
        branch,
        target,
        copy: this.config.copy,
        lanesDir: this.config.lanes_dir,
        sharedFiles,
        env: agentEnvironment(this.config, null, process.env),
        supervisor,
      });
      return { workspace, supervisor };
    });
    return this.#tools;
  }

  record(event: Event): Entry {
    if (this.fatal) throw this.fatal;
    const before = this.state;
    const entry = this.#append(this.redactor.value(event, NEVER_REDACTED));
    this.#snapshotTimer ??= setTimeout(() => this.#publish(process.pid), SNAPSHOT_MILLISECONDS);
    for (const listener of this.listeners) listener(entry, this.state, before);
    return entry;
  }

  /** Ends the run as a crash would, with the journal and the lanes just as they are. */
  halt(cause: string): HarnessError {
    this.fatal ??= new HarnessError(
      `${cause} All work up to here is kept: fix the cause, then run \`harness resume\`.`,
    );
    return this.fatal;
  }

  async close(): Promise<void> {
    await (await this.#supervisor)?.close();
    if (this.state.seq > 0) this.#publish(null);
  }

  #append(event: Event): Entry {
    try {
      return this.journal.append(event);
    } catch (error) {
      throw this.halt(`The journal cannot be written (${messageOf(error)}).`);
    }
  }

  #publish(pid: number | null): void {
    if (this.#snapshotTimer) clearTimeout(this.#snapshotTimer);
    this.#snapshotTimer = null;
    const { project, state, board, config } = this;
    try {
      this.journal.snapshot();
      writeFileSync(
        dataPaths(project).summary,
        `# Run summary\n\n${summarise({ project, state, board, config, pid })}\n`,
      );
    } catch {
      // Both are views of the journal, and are written again after the next event.
    }
  }
}
