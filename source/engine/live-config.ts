import { relative } from 'node:path';
import type { Redactor } from '../agents/redact.ts';
import { createRedactor, guardedSecrets, withoutLabels } from '../agents/redact.ts';
import type { Checks } from '../config/checks.ts';
import type { HiddenToken } from '../config/credentials.ts';
import { layerFiles } from '../config/layers.ts';
import { wrongNames } from '../config/reference-faults.ts';
import type { Config } from '../config/schema.ts';
import { REVIEW_PROMPT } from '../config/terms.ts';
import { UsageError } from '../errors.ts';
import { gatesInForce } from '../model/gates.ts';
import type { RunOptions } from '../model/options.ts';
import type { ProposedChecks } from '../model/proposed-checks.ts';
import type { Reply } from '../model/replies.ts';
import type { Terms } from '../model/terms.ts';
import type { FoundWarning } from '../model/warnings.ts';
import type { JobJournal, RunSettings } from '../pipeline/job-context.ts';
import { adoptChecks, saveCorrections, saveSurvey } from '../setup/save-survey.ts';
import { stampOf } from '../storage/follow-file.ts';
import type { Project } from '../storage/project.ts';
import type { KnownSecret } from '../workspace/policy.ts';
import { dirtyPaths } from '../workspace/repository.ts';
import { ConfigFiles } from './config-files.ts';
import { LiveTerms } from './live-terms.ts';
import { readProjectSecrets } from './project-secrets.ts';

interface Secrets {
  config: Config;
  files: string[];
  stamp: string;
  all: Redactor;
  ownWords: Redactor;
  guarded: KnownSecret[];
}

/** The config in force for a runner: the run's terms, and the rest as the files have it. */
export class LiveConfig implements RunSettings {
  /** Warnings about edits that were put back. They wait here until the next check of a feature takes them. */
  readonly warnings: FoundWarning[] = [];
  readonly terms: LiveTerms;
  hiddenToken: HiddenToken | null = null;
  readonly #project: Project;
  readonly #options: Partial<RunOptions>;
  readonly #files: ConfigFiles;
  readonly #journal: JobJournal;
  #merged: { terms: Terms; onDisk: Config; config: Config } | null = null;
  #secrets: Secrets | null = null;

  constructor(project: Project, options: Partial<RunOptions>, journal: JobJournal) {
    this.#project = project;
    this.#options = options;
    this.#journal = journal;
    this.#files = new ConfigFiles(project, options.configFile);
    this.terms = new LiveTerms(journal, this.#files, options.vcs === 'off');
  }

  get root(): string {
    return this.#project.root;
  }

  get config(): Config {
    const [terms, onDisk] = [this.terms.inForce, this.#files.config];
    if (this.#merged?.terms !== terms || this.#merged.onDisk !== onDisk)
      this.#merged = { terms, onDisk, config: this.#files.under(terms) };
    return this.#merged.config;
  }

  get checks(): Checks {
    const { setup, start, gates = [] } = this.config;
    return {
      setup: setup || null,
      start: start || null,
      gates: gatesInForce(gates, this.#journal.state.run?.leftOut ?? []),
    };
  }

  /** The text of Peter's prompt file as it was agreed, if he has one. */
  get reviewPrompt(): string | undefined {
    const text = this.#files.secrets.reveal(this.terms.inForce[REVIEW_PROMPT]);
    return typeof text === 'string' ? text : undefined;
  }

  /** The terms in force that were not stored, and that the files no longer have. */
  get lostTerms(): string[] {
    return this.#files.lostOf(this.terms.inForce);
  }

  takeUserEdit(file: string, paths: string[][]): void {
    this.#files.reread();
    const terms = this.terms.withNamed(paths.filter((path) => this.#files.hasLastWord(file, path)));
    if (wrongNames(this.#files.under(terms)).length > 0)
      throw new UsageError('It relies on another change to the terms, so it waits for approval with that one.');
    this.terms.take('user', terms);
  }

  hideToken(token: HiddenToken): void {
    this.hiddenToken = token;
    this.#secrets = null;
  }

  /** `all` is for what agents and gates print, and `ownWords` for what the user wrote. */
  get redactors(): { all: Redactor; ownWords: Redactor } {
    return this.#knownSecrets();
  }

  get secrets(): KnownSecret[] {
    return this.#knownSecrets().guarded;
  }

  /** They are read again when the user edits a `.env` file, or adds one to the project's folder. */
  #knownSecrets(): Secrets {
    const { config } = this;
    const { root } = this.#project;
    const known = this.#secrets;
    if (known?.config === config && known.stamp === stampOf([root, ...known.files])) return known;
    const { files, sources } = readProjectSecrets(root, config);
    sources.set("the forge's login", { TOKEN: this.hiddenToken?.value });
    const envs = [...sources.values()];
    this.#secrets = {
      config,
      files,
      stamp: stampOf([root, ...files]),
      all: createRedactor(config, ...envs),
      ownWords: createRedactor(config, ...envs.map((env) => withoutLabels(config, env))),
      guarded: guardedSecrets(config, sources),
    };
    return this.#secrets;
  }

  takeWarnings(): FoundWarning[] {
    return this.warnings.splice(0);
  }

  async adoptChecks(plan: Reply<'robin'>): Promise<string[]> {
    const { root } = this.#project;
    const file = layerFiles(this.#project, this.#options.configFile).project;
    const wasClean = !(await dirtyPaths(root))?.includes(relative(root, file));
    adoptChecks(this.#project, plan, this.#options.configFile);
    this.#takeAdopted(plan);
    return wasClean ? [file] : [];
  }

  saveSurvey(survey: Reply<'scout'>): void {
    saveSurvey(this.#project, survey, { refresh: false, file: this.#options.configFile });
    this.#takeAdopted(survey);
  }

  saveCorrections(checks: ProposedChecks): void {
    saveCorrections(this.#project, checks, this.#options.configFile);
    this.#files.reread();
    this.terms.take('user', this.terms.withNamed([['setup'], ['gates']]));
  }

  /** Adopted gates are added gates, so only `setup` and `start` need taking by name. */
  #takeAdopted(proposed: ProposedChecks): void {
    this.#files.reread();
    const adopted = (['setup', 'start'] as const).filter(
      (key) => this.checks[key] === null && this.#files.config[key] === (proposed[key]?.trim() ?? null),
    );
    this.terms.take('harness', this.terms.withNamed(adopted.map((key) => [key])));
  }
}
