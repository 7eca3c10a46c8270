import { readdirSync, readFileSync, statSync } from 'node:fs';
import { basename, relative, resolve } from 'node:path';
import { parseEnv } from 'node:util';
import picomatch from 'picomatch';
import type { Redactor } from '../agents/redact.ts';
import { createRedactor, withoutLabels } from '../agents/redact.ts';
import type { Checks } from '../config/checks.ts';
import { checksOf } from '../config/checks.ts';
import { layerFiles } from '../config/layers.ts';
import { configFiles, loadConfig } from '../config/load-config.ts';
import type { Config } from '../config/schema.ts';
import { UsageError } from '../errors.ts';
import type { Gate } from '../model/gates.ts';
import type { RunOptions } from '../model/options.ts';
import type { Reply } from '../model/replies.ts';
import type { History } from '../model/state.ts';
import type { RunSettings } from '../pipeline/shared/job-context.ts';
import { adoptChecks, saveSurvey } from '../setup/save-survey.ts';
import { stampOf } from '../storage/follow-file.ts';
import type { Project } from '../storage/project.ts';
import { dirtyPaths } from '../workspace/repository.ts';

/** The config in force for a runner. A broken edit leaves the last good one. */
export class LiveConfig implements RunSettings {
  config: Config;
  /** About edits that were put back, until a receipt takes them. */
  readonly warnings: string[] = [];
  readonly #project: Project;
  readonly #options: Partial<RunOptions>;
  readonly #history: History;
  #stamp: string;
  #redactors: { config: Config; all: Redactor; ownWords: Redactor } | null = null;

  constructor(project: Project, options: Partial<RunOptions>, history: History) {
    this.#project = project;
    this.#options = options;
    this.#history = history;
    this.#stamp = stampOf(configFiles(project, options.configFile));
    this.config = loadConfig(project, { file: options.configFile });
  }

  /** Reads the files again if they have changed. Returns what is wrong with a new edit. */
  refresh(): string | null {
    const { configFile } = this.#options;
    const stamp = stampOf(configFiles(this.#project, configFile));
    if (stamp === this.#stamp) return null;
    this.#stamp = stamp;
    try {
      this.config = loadConfig(this.#project, { file: configFile });
      return null;
    } catch (error) {
      if (error instanceof UsageError) return error.message;
      throw error;
    }
  }

  get checks(): Checks {
    const checks = checksOf(this.#project, this.config);
    if (this.#options.vcs !== 'off' || this.config.gates) return checks;
    // Detection reads files that Lucy edits in place, so the gates that it found before any work stay in force.
    const lost = (this.#history.state.run?.baseline.gates ?? [])
      .filter(({ name, run }) => name !== 'setup' && !checks.gates.some((gate) => gate.run === run))
      .map(({ name, run }): Gate => ({ name, run, timeout_seconds: 1800, when: 'round' }));
    return { ...checks, gates: [...checks.gates, ...lost] };
  }

  /** `all` is for what agents and gates print, and `ownWords` for what the user wrote. */
  get redactors(): { all: Redactor; ownWords: Redactor } {
    const { config } = this;
    if (this.#redactors?.config !== config) {
      const envs = [process.env, ...copiedVariables(this.#project, config)];
      const ownWords = createRedactor(config, ...envs.map((env) => withoutLabels(config, env)));
      this.#redactors = { config, all: createRedactor(config, ...envs), ownWords };
    }
    return this.#redactors;
  }

  takeWarnings(): string[] {
    return this.warnings.splice(0);
  }

  async adoptChecks(plan: Reply<'robin'>): Promise<string[]> {
    const { root } = this.#project;
    const file = layerFiles(this.#project, this.#options.configFile).project;
    const wasClean = !(await dirtyPaths(root))?.includes(relative(root, file));
    adoptChecks(this.#project, plan, this.#options.configFile);
    this.refresh();
    return wasClean ? [file] : [];
  }

  saveSurvey(survey: Reply<'scout'>): void {
    saveSurvey(this.#project, survey, { refresh: false, file: this.#options.configFile });
    this.refresh();
  }
}

/** The variables in the `.env` files that `copy` names, or matches in the project's top folder. */
function copiedVariables({ root }: Project, { copy }: Config): NodeJS.ProcessEnv[] {
  return [...copy, ...readdirSync(root).filter((name) => picomatch.isMatch(name, copy, { dot: true }))]
    .map((path) => resolve(root, path))
    .filter((file) => basename(file).startsWith('.env') && statSync(file, { throwIfNoEntry: false })?.isFile())
    .map((file) => parseEnv(readFileSync(file, 'utf8')));
}
