import { statSync } from 'node:fs';
import { createRedactor, withoutLabels } from '../agents/redact.ts';
import type { Checks } from '../config/checks.ts';
import { checksOf } from '../config/checks.ts';
import { valueAt } from '../config/key-paths.ts';
import type { Layer } from '../config/layers.ts';
import { readLayers } from '../config/layers.ts';
import { combineLayers, configFiles, withCommandsAnchored, withDefaultProvider } from '../config/load-config.ts';
import { referenceFaults, wrongNames } from '../config/reference-faults.ts';
import { type Config, configSchema } from '../config/schema.ts';
import { TERM_KEYS, termsOf } from '../config/terms.ts';
import { UsageError } from '../errors.ts';
import type { State } from '../model/state.ts';
import type { Terms } from '../model/terms.ts';
import { takeAtStart } from '../pipeline/terms/take-changes.ts';
import { stampOf } from '../storage/follow-file.ts';
import { lockHolder } from '../storage/lock.ts';
import type { Project } from '../storage/project.ts';
import { TermSecrets } from './term-secrets.ts';

/** For this long, a file that has become empty or has gone is taken to be half saved. */
const HALF_SAVED_MILLISECONDS = 3000;

/** What the config files say now. A broken edit leaves the last good reading. */
export class ConfigFiles {
  config: Config;
  readonly secrets = new TermSecrets();
  readonly #project: Project;
  readonly #file: string | null | undefined;
  readonly #paths: string[];
  #layers: Layer[];
  #stamp: string;
  #filled: string[];
  #emptiedAt: number | null = null;

  /** `file` is `--config`. */
  constructor(project: Project, file: string | null | undefined) {
    this.#project = project;
    this.#file = file;
    this.#paths = configFiles(project, file);
    this.#stamp = stampOf(this.#paths);
    this.#filled = this.#paths.filter(isFilled);
    this.#layers = readLayers(project, { file });
    this.config = withDefaultProvider(combineLayers(this.#layers, wrongNames), process.env);
  }

  get isHalfSaved(): boolean {
    return this.#emptiedAt !== null;
  }

  /** Reads the files again if they have changed. Returns what is wrong with a new edit. */
  refresh(faultsOf = referenceFaults): string | null {
    const stamp = stampOf(this.#paths);
    if (stamp === this.#stamp) return null;
    if (!this.#filled.every(isFilled)) {
      this.#emptiedAt ??= Date.now();
      if (Date.now() - this.#emptiedAt < HALF_SAVED_MILLISECONDS) return null;
    }
    this.#emptiedAt = null;
    try {
      const layers = readLayers(this.#project, { file: this.#file });
      const config = withDefaultProvider(combineLayers(layers, faultsOf), process.env);
      // A file that was written meanwhile may have been read in part.
      if (stampOf(this.#paths) !== stamp) return null;
      this.#layers = layers;
      this.config = config;
    } catch (error) {
      if (!(error instanceof UsageError)) throw error;
      this.#accept(stamp);
      return error.message;
    }
    this.#accept(stamp);
    return null;
  }

  /**
   * Reads the files now, after a command has written one. It checks only the names, since a provider may take two
   * commands to set up.
   */
  reread(): void {
    this.#stamp = '';
    this.#filled = [];
    this.refresh(wrongNames);
  }

  checks(): Checks {
    return checksOf(this.#project, this.config);
  }

  /** The terms on disk, in the form for the journal. A credential that is in `stored` is hidden as it was there. */
  terms(checks: Checks, stored: unknown): Terms {
    const redactor = createRedactor(this.config, withoutLabels(this.config, process.env));
    return this.secrets.hide(termsOf(this.#project.root, this.#layers, this.config, checks), stored, redactor);
  }

  /** The config with these terms in place of the files' own. A term that `lostOf` names stays as the files have it. */
  under(terms: Terms): Config {
    const { config: onDisk, secrets } = this;
    const agreed = TERM_KEYS.filter((key) => secrets.canReveal(terms[key])).map((key) => [
      key,
      secrets.reveal(terms[key] ?? undefined),
    ]);
    const config = configSchema.parse({ ...onDisk, ...Object.fromEntries(agreed) });
    // With no gates, a plan may bring some, unless the user has asked for none.
    if (config.gates?.length === 0 && !onDisk.gates) delete config.gates;
    return withCommandsAnchored(config, this.#project.root);
  }

  /** The keys of the terms that were not stored, and that the files no longer have. */
  lostOf(terms: Terms): string[] {
    return Object.keys(terms).filter((key) => !this.secrets.canReveal(terms[key]));
  }

  /** Whether this file is one of the layers, and no later one sets the key. */
  hasLastWord(file: string, path: string[]): boolean {
    const index = this.#layers.findIndex(({ origin }) => origin === file);
    const later = this.#layers.slice(index + 1);
    const key = path[0] === 'gates' ? ['gates'] : path;
    return index !== -1 && later.every(({ settings }) => valueAt(settings, key) === undefined);
  }

  #accept(stamp: string): void {
    this.#stamp = stamp;
    this.#filled = this.#paths.filter(isFilled);
  }
}

/**
 * The config that the live runner has, or that the next one would start with. `lost` names the terms whose agreed
 * value is not known, which the config has as they are on disk.
 */
export function underTerms(project: Project, state: State, file: string | null | undefined) {
  const files = new ConfigFiles(project, file);
  // An edit that was made while a runner lived, or since one died in a step, may be an agent's.
  const isSuspect = state.steps.length > 0 || (state.runner !== null && lockHolder(project.home) !== null);
  const known = state.terms && { ...state.terms, unwatched: state.terms.unwatched || isSuspect };
  const terms = takeAtStart(known, files.terms(files.checks(), state.terms));
  return { config: files.under(terms), lost: files.lostOf(terms) };
}

function isFilled(file: string): boolean {
  return Boolean(statSync(file, { throwIfNoEntry: false })?.size);
}
