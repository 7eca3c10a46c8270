import { chmodSync, rmSync } from 'node:fs';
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
  // The name may be a link to one of the machine's own programs, which a write would replace.
  rmSync(file, { force: true });
  place.write({ [file]: `#!/usr/bin/env node\n${script}` });
  chmodSync(file, 0o755);
}

/**
 * Puts a `command` agent on the scratch PATH. Its script has `request`, `calls` (how many came before) and
 * `say(line)`. Returns a function that lists the requests so far, each with the agent's `env`, `cwd` and `pid`.
 */
export function installAgent(place, script, name = 'agent') {
  const log = join(place.base, `${name}.jsonl`);
  place.write({ [log]: '' });
  const prelude = `
    const fs = require('node:fs');
    const request = JSON.parse(fs.readFileSync(0, 'utf8'));
    const calls = fs.readFileSync(${JSON.stringify(log)}, 'utf8').split('\\n').length - 1;
    const seen = { ...request, env: process.env, cwd: process.cwd(), pid: process.pid };
    fs.appendFileSync(${JSON.stringify(log)}, JSON.stringify(seen) + '\\n');
    const say = (line) => fs.writeSync(1, JSON.stringify(line) + '\\n');`;
  installProgram(place, name, `${prelude}\n${script}`);
  return () =>
    place
      .read(log)
      .split('\n')
      .filter(Boolean)
      .map((line) => JSON.parse(line));
}

export const AGENT_CONFIG = 'providers: { mine: { agent: command, command: [agent] } }\ndefault: { provider: mine }\n';
