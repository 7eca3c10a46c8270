import { relative } from 'node:path';
import { createRedactor, guardedSecrets, type Redactor } from '../agents/redact.ts';
import type { Config } from '../config/schema.ts';
import { findEnvFiles, readEnvFile } from '../workspace/env-files.ts';
import { readPasswords } from '../workspace/git-logins.ts';
import type { RunPolicy } from '../workspace/policy.ts';

interface ProjectSecrets {
  /** The files that were read. */
  files: string[];
  /** Variables for a redactor, by where they are kept. */
  sources: Map<string, NodeJS.ProcessEnv>;
}

/** Where secrets are kept: the project's `.env` files, copied or not, git's config and the environment. */
export function readProjectSecrets(root: string, { copy }: Config): ProjectSecrets {
  const files = findEnvFiles(root, copy);
  const passwords = readPasswords(root).map((password, index) => [`password_${index + 1}`, password]);
  const sources = new Map(files.map((file) => [relative(root, file), readEnvFile(file)]));
  sources.set("git's config", Object.fromEntries(passwords)).set('the environment', process.env);
  return { files, sources };
}

export function redactorOutsideRun(root: string, config: Config): Redactor {
  return createRedactor(config, ...readProjectSecrets(root, config).sources.values());
}

export function policyOutsideRun(root: string, config: Config): RunPolicy {
  return { ...config.policy, secrets: guardedSecrets(config, readProjectSecrets(root, config).sources) };
}
