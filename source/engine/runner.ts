import { writeFileSync } from 'node:fs';
import { layerFiles } from '../config/layers.ts';
import { deliveryOf } from '../model/delivery.ts';
import type { RunOptions } from '../model/options.ts';
import { isOutsideGit } from '../model/options.ts';
import type { State } from '../model/state.ts';
import type { PullAccess } from '../pipeline/job-context.ts';
import type { Supervisor } from '../processes/supervisor.ts';
import { startSupervisor } from '../processes/supervisor.ts';
import { summarise } from '../reports/summary.ts';
import { dataPaths } from '../storage/data-folder.ts';
import type { Project } from '../storage/project.ts';
import { TranscriptWriter } from '../storage/transcript-writer.ts';
import { transcriptPath } from '../storage/transcripts.ts';
import { progressFile } from '../tasks/progress.ts';
import { readText } from '../text/read-text.ts';
import { viewCheckout } from '../workspace/checkout-view.ts';
import { lackOfRoom } from '../workspace/disk-room.ts';
import { openWorkspace } from '../workspace/open-workspace.ts';
import type { Workspace } from '../workspace/workspace.ts';
import { writeArtifact, writeArtifacts } from './artifacts.ts';
import type { Destination } from './board-reader.ts';
import { guardInPlace } from './guard-in-place.ts';
import type { Journal } from './journal.ts';
import { LiveBoard, requireBoard } from './live-board.ts';
import { LiveConfig } from './live-config.ts';
import type { Connection } from './pulls/connection.ts';
import { redactEvent } from './redact-event.ts';
import type { Services } from './scheduler.ts';
import { inputsOf } from './scheduler.ts';
import { realAgents, realChecker, realGates, realProver } from './step-processes.ts';

const SAVE_MILLISECONDS = 300;

/** The parts of a runner that need git. The simulation runs the commands with its own in their place. */
export const gitParts = { openWorkspace, prover: realProver };

/** The files that the harness and the user both edit, and that a lane may not. */
export function sharedFilesOf(project: Project, board: string, configFile?: string | null): string[] {
  const configs = new Set([layerFiles(project).project, layerFiles(project, configFile).project]);
  return [board, progressFile(project.root), ...configs];
}

/** Null where features do not land in the user's repository. */
function destinationOf({ root }: Project, options: Partial<RunOptions>, target: string | null): Destination | null {
  if (deliveryOf(options).features !== 'land') return null;
  const view = isOutsideGit(options.vcs) ? null : viewCheckout(root);
  const branch = options.branch ?? target ?? view?.currentBranch();
  return view && branch ? { view, branch, isNamed: branch === options.branch } : null;
}

/** What the lock's holder works with. It wires the journal, the user's files and the lanes into what jobs are given. */
export class Runner {
  readonly tasks: LiveBoard;
  readonly settings: LiveConfig;
  readonly services: Services;
  #supervisor: Promise<Supervisor> | null = null;
  #workspace: Promise<Workspace> | null = null;
  #pulls: PullAccess | null = null;
  #lanesFolder: string | null = null;
  #saveTimer: NodeJS.Timeout | null = null;

  constructor(
    readonly project: Project,
    readonly journal: Journal,
    readonly options: Partial<RunOptions>,
    /** The branch that a saved run began on. */
    readonly target: string | null,
    connection: Connection | null = null,
  ) {
    const openWorkspace = () => this.openWorkspace();
    const tasks = new LiveBoard(
      project,
      requireBoard(project, options.board),
      journal,
      destinationOf(project, options, target),
      openWorkspace,
      deliveryOf(options),
    );
    const settings = new LiveConfig(project, options, journal);
    if (connection) settings.hideToken(connection.token);
    const around = { project, history: journal, settings, openWorkspace };
    const { finalPlan } = dataPaths(project);
    this.tasks = tasks;
    this.settings = settings;
    this.services = {
      journal,
      tasks,
      settings,
      openWorkspace,
      openPullAccess: async () => {
        this.#pulls ??= await (await import('./pulls/pull-access.ts')).openPullAccess(this, connection);
        return this.#pulls;
      },
      agents: realAgents(around),
      gates: realGates(around),
      prover: gitParts.prover(around),
      checker: realChecker(around),
      planFile: {
        read: () => {
          const text = readText(finalPlan);
          return text && settings.redactors.ownWords.text(text);
        },
        write: (text) => writeArtifact(finalPlan, text),
      },
      openTranscript: (step) => new TranscriptWriter(transcriptPath(project, step)),
      lackOfRoom: () => lackOfRoom(project.root, project.home, this.#lanesFolder ?? project.home),
    };

    journal.redact = (event) => redactEvent(event, settings.redactors);
    journal.listeners.add(() => {
      this.#saveTimer ??= setTimeout(() => this.#saveViews(process.pid), SAVE_MILLISECONDS);
    });
    journal.listeners.add((_entry, _state, before) => tasks.look(before.steps.length > 0));
    journal.listeners.add(() => guardInPlace(project, options, journal.state, tasks, settings));
    journal.listeners.add((entry, state, before) => writeArtifacts(project, entry, state, before));
  }

  get state(): State {
    return this.journal.state;
  }

  /** Opened on first use, since most requests need no git. */
  openWorkspace(): Promise<Workspace> {
    this.#workspace ??= this.#startSupervisor().then(async (supervisor) => {
      const { project, target, tasks } = this;
      const { vcs = 'auto', branch = null, configFile } = this.options;
      const workspace = await gitParts.openWorkspace(project, {
        vcs,
        branch,
        target,
        startsFromForge: deliveryOf(this.options).features !== 'land',
        hiddenToken: () => this.settings.hiddenToken,
        config: () => this.settings.config,
        warn: (text) =>
          this.state.run && this.journal.record({ type: 'lane_warned', text: this.settings.redactors.all.text(text) }),
        sharedFiles: sharedFilesOf(project, tasks.file, configFile),
        supervisor,
      });
      this.#lanesFolder = workspace.lanesFolder;
      return workspace;
    });
    return this.#workspace;
  }

  async close(): Promise<void> {
    await (await this.#supervisor)?.close();
    this.journal.listeners.clear();
    if (this.state.seq > 0) this.#saveViews(null);
  }

  #startSupervisor(): Promise<Supervisor> {
    this.#supervisor ??= startSupervisor(this.project.home);
    return this.#supervisor;
  }

  #saveViews(pid: number | null): void {
    if (this.#saveTimer) clearTimeout(this.#saveTimer);
    this.#saveTimer = null;
    try {
      this.journal.saveCache();
      const summary = summarise({ project: this.project, pid, ...inputsOf(this.services) });
      writeFileSync(dataPaths(this.project).summary, `# Run summary\n\n${summary}\n`);
    } catch {
      // Both are views of the journal, and are written again after the next event.
    }
  }
}
