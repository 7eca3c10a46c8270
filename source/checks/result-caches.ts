// These tools replay an earlier result when the inputs that they know of are the same, and they often miss some.

import { existsSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import type { Environment } from '../processes/supervisor.ts';
import { xdgFolder } from '../text/paths.ts';

const SWITCHES = {
  TURBO_FORCE: 'true',
  TURBO_REMOTE_CACHE_READ_ONLY: 'true',
  NX_SKIP_NX_CACHE: 'true',
  WIREIT_CACHE: 'none',
  MOON_CACHE: 'off',
};
/** The first would have Turborepo refuse TURBO_FORCE, and the others would let our runs into a cache of the user's. */
const DROPPED = /^(TURBO_CACHE|TURBO_REMOTE_ONLY|TURBO_CACHE_DIR|NX_CACHE_DIRECTORY)$/;

/** The command and its environment, with caches of results off. Compilers' caches stay on. */
export function withoutResultCaches(run: string, env: Environment): { run: string; env: Environment } {
  const adding = (flags: string | undefined, flag: string) => `${flags ?? ''} ${flag}`.trim();
  return {
    // Bazel takes no flags from the environment.
    run: run.replace(/\bbazel(isk)? (test|coverage)\b/g, '$& --nocache_test_results'),
    env: {
      ...Object.fromEntries(Object.entries(env).filter(([name]) => !DROPPED.test(name))),
      ...SWITCHES,
      GOFLAGS: adding(goFlagsIn(env), '-count=1'),
      GRADLE_OPTS: adding(env.GRADLE_OPTS, '-Dorg.gradle.caching=false'),
      MAVEN_ARGS: adding(env.MAVEN_ARGS, '-Dmaven.build.cache.enabled=false'),
    },
  };
}

/** The variable replaces what `go env -w` has saved. */
export function goFlagsIn(env: Environment): string | undefined {
  const { GOFLAGS, GOENV, HOME = '' } = env;
  if (GOFLAGS !== undefined) return GOFLAGS;
  const settings =
    process.platform === 'darwin' ? join(HOME, 'Library/Application Support') : xdgFolder(env, 'CONFIG', HOME);
  const file = GOENV ?? join(settings, 'go/env');
  return existsSync(file) ? /^GOFLAGS=(.*)$/m.exec(readFileSync(file, 'utf8'))?.[1] : undefined;
}
