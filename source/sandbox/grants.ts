// Works out the rules for one program, from its role and its place.

import { existsSync, mkdirSync, realpathSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { isAbsolute, join, resolve } from 'node:path';
import type { Config } from '../config/schema.ts';
import type { Environment } from '../processes/supervisor.ts';
import { userFolders } from '../storage/project.ts';
import { withHome } from '../text/paths.ts';
import { loginsOf, neededBySetup } from './logins.ts';
import type { Place } from './place.ts';
import { RIGHTS, type Role } from './role.ts';
import type { Rules } from './rules.ts';
import { freeTestRunnerPorts, prepareCaches, proofCachesFolder } from './toolchains.ts';

interface RulesRequest {
  place: Place;
  role: Role;
  config: Config;
  /** The user's own environment. It says where their logins are, even if the program is not told. */
  env: Environment;
  /** The proof's own temporary folder. */
  temporary: string;
}

export async function rulesFor({ place, role, config, env, temporary }: RulesRequest): Promise<Rules> {
  const isProof = role.kind === 'proof';
  const granted = (right: 'read' | 'write') => [
    ...config.access[right].map((path) => resolve(place.project, withHome(path, env.HOME))),
    ...(role.access?.[right] ?? []),
  ];
  const scratch = isProof ? [temporary, proofCachesFolder()] : [...temporaryFolders(), ...prepareCaches(env)];
  const { hidden, shown } = await place.privateFiles();
  return {
    write: real([
      ...(RIGHTS[role.kind].writesLane ? place.writable : []),
      ...[...scratch, ...granted('write')].map(made),
    ]),
    read: real([...shown, ...granted('read'), ...(role.kind === 'setup' ? neededBySetup(env) : [])]),
    hide: real([...loginsOf(env), join(userFolders().config, 'config.yaml'), ...hidden]),
    ports: isProof && !config.proof.services ? [...place.ports, ...freeTestRunnerPorts()] : null,
  };
}

export function temporaryFolders(): string[] {
  return real([tmpdir(), '/tmp', '/var/tmp']);
}

/** A rule can name only what exists. */
function made(path: string): string {
  try {
    if (!existsSync(path)) mkdirSync(path, { recursive: true });
  } catch {
    // The program could not have written there without a sandbox either.
  }
  return path;
}

function real(paths: string[]): string[] {
  return [...new Set(paths.filter((path) => isAbsolute(path) && existsSync(path)).map((path) => realpathSync(path)))];
}
