// The one way to run a project's program or an agent. It alone knows the environment, the sandbox and the limits.

import { mkdtempSync, realpathSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { quote } from 'shell-quote';
import type { HiddenToken } from '../config/credentials.ts';
import type { Config } from '../config/schema.ts';
import type { Launcher } from '../processes/launcher.ts';
import { watchMemory } from '../processes/memory.ts';
import { startProcess } from '../processes/start.ts';
import { type Environment, type Supervisor, withOwnSupervisor } from '../processes/supervisor.ts';
import { removeTree } from '../storage/remove-tree.ts';
import { findDenial } from './denials.ts';
import { environmentFor, ownEnvironment } from './environment.ts';
import { rulesFor } from './grants.ts';
import { confined, hasSandbox, requireSandbox } from './machine.ts';
import type { Place } from './place.ts';
import { RIGHTS, type Role } from './role.ts';
import { confinedVariables, proofCacheVariables } from './toolchains.ts';

/** Starts programs with the launcher, and resolves when it is done with them. */
export type Command<T> = (launcher: Launcher) => Promise<T>;
export type Exec = <T>(role: Role, command: Command<T>) => Promise<T>;

export interface Conditions {
  config: Config;
  /** The forge's token, once a run uses one. */
  hiddenToken?: HiddenToken | null;
  /** Unset, the command gets one of its own. */
  supervisor?: Supervisor | undefined;
  /** The user's environment. Unset, it is this process's. */
  env?: Environment;
}

/** Whatever the command starts ends with it, or with this process. Only the user's own shell may leave things running. */
export async function execIn<T>(place: Place, conditions: Conditions, role: Role, command: Command<T>): Promise<T> {
  const { config, hiddenToken = null, supervisor, env: own = ownEnvironment() } = conditions;
  const isProof = role.kind === 'proof';
  const hasOwnTemporary = isProof || role.hasOwnTemporary;
  const temporary = hasOwnTemporary ? realpathSync(mkdtempSync(join(tmpdir(), `harness-${role.kind}-`))) : tmpdir();
  const memory = watchMemory(role.memoryLimit);
  try {
    const rules = (await isConfined(role, config))
      ? await rulesFor({ place, role, config, env: own, temporary })
      : null;
    const inherited = place.environment(environmentFor(role, config, hiddenToken, own));
    const env = {
      ...inherited,
      ...(rules && confinedVariables(inherited, place.directory, temporary)),
      ...(hasOwnTemporary && { TMPDIR: temporary }),
      ...(isProof && proofCacheVariables()),
    };

    const run = (marked: Environment) =>
      command({
        cwd: place.directory,
        env: marked,
        temporary,
        memory,
        start(program, args, options) {
          const asked = { program, args, env: options.env };
          const actual = rules ? confined(rules, asked) : asked;
          const child = startProcess<typeof options>(actual.program, actual.args, {
            ...options,
            cwd: place.directory,
            env: actual.env,
          });
          memory.add(child.pid);
          return child;
        },
        denialIn: (output) => findDenial(output, { rules, own, given: env }),
      });
    if (role.kind === 'shell') return await run(env);
    return await (supervisor?.supervise(env, run) ?? withOwnSupervisor((one) => one.supervise(env, run)));
  } finally {
    memory.stop();
    if (hasOwnTemporary) await removeTree(temporary);
  }
}

/** For a program that another starts, as git does a hook: lines of shell that run it, if it exists, as `execIn` would. */
export async function confinedScript(place: Place, conditions: Conditions, role: Role, file: string): Promise<string> {
  const { config, hiddenToken = null, env: own = ownEnvironment() } = conditions;
  const run = (...words: string[]) => `[ -x ${quote([file])} ] || exit 0\nexec ${quote(words)} "$@"\n`;
  if (config.sandbox === false) return run(file);
  const given = environmentFor(role, config, hiddenToken, own);
  const withheld = Object.keys(own).filter((name) => !(name in given) && /^\w+$/.test(name));
  const rules = await rulesFor({ place, role, config, env: own, temporary: tmpdir() });
  const { program, args } = confined(rules, { program: file, args: [], env: {} });
  return withheld.map((name) => `unset ${name}\n`).join('') + run(program, ...args);
}

/** The proof is confined wherever it can be, whatever the config says. */
async function isConfined(role: Role, config: Config): Promise<boolean> {
  if (!RIGHTS[role.kind].isConfined || role.isExempt) return false;
  await requireSandbox(config);
  return config.sandbox !== false || (role.kind === 'proof' && (await hasSandbox()));
}
