/** A job of any CI system, as it would run on Linux for a pull request. */
export interface CiJob {
  /** Its file and name. */
  origin: string;
  steps: CiStep[];
  /** Why nothing may be taken from it. */
  objection: string | null;
  /** CI starts a database or the like for it. */
  hasServices: boolean;
  /** It stands for all the jobs of a file that cannot be read. */
  isUnreadable?: true;
}

export interface CiStep {
  script: string;
  /** From the project's top. */
  folder: string;
  env: Record<string, string>;
  /** CI passes even if the step fails. */
  mayFail: boolean;
}

export const PUBLISHES_OR_DEPLOYS = 'its job publishes or deploys';
export const NEEDS_A_SECRET = 'its job needs a secret';

/** Every job has GitHub's own token, and the others only upload coverage or share a cache, so checks run without them. */
export function isNeededSecret(name: string): boolean {
  return !/^GITHUB_TOKEN$|CODECOV|COVERALLS|CODACY|CC_TEST_REPORTER|QLTY|TURBO_|NX_CLOUD/i.test(name);
}

export function objectionToName(job: string): string | null {
  return /^(perf|bench|codspeed)|benchmark/i.test(job) ? 'its job measures speed' : null;
}

/** Stands for a file's jobs, so that the user hears why none of them gave a gate. */
export function unreadableJob(file: string): CiJob {
  const step = { script: 'all of its steps', folder: '.', env: {}, mayFail: false };
  return {
    origin: file,
    steps: [step],
    objection: 'the file is not valid YAML, or is too large',
    hasServices: false,
    isUnreadable: true,
  };
}
