import { chmodSync } from 'node:fs';
import { join } from 'node:path';
import { onTestFinished, vi } from 'vitest';
import { loadConfig } from '../../source/config/load-config.ts';
import { projectAt } from '../../source/storage/project.ts';
import { scratch } from './scratch.ts';

/** A scratch project for code that runs inside the test's process, kept away from the real user's config and state. */
export function configured(files = {}) {
  const place = scratch(files);
  vi.stubEnv('XDG_CONFIG_HOME', join(place.home, '.config'));
  vi.stubEnv('XDG_STATE_HOME', join(place.home, '.local/state'));
  onTestFinished(() => void vi.unstubAllEnvs());
  const project = projectAt(place.root);
  return { ...place, project, load: (env = {}) => loadConfig(project, { env: { ...place.env, ...env } }) };
}

/** Puts a Node script on the scratch PATH. */
export function installProgram(place, name, script = '') {
  const file = join(place.bin, name);
  place.write({ [file]: `#!/usr/bin/env node\n${script}` });
  chmodSync(file, 0o755);
}
