import { join } from 'node:path';
import { createRedactor, type Redactor } from '../../agents/redact.ts';
import type { HiddenToken } from '../../config/credentials.ts';
import type { Config } from '../../config/schema.ts';
import { UsageError } from '../../errors.ts';
import type { Access, Forge } from '../../forge/forge.ts';
import { openForge } from '../../forge/open-forge.ts';
import { patient } from '../../forge/patient.ts';
import type { Project } from '../../storage/project.ts';
import { openRemote, type Remote, remoteUrl } from '../../workspace/remote.ts';
import { gitState } from '../../workspace/repository.ts';

/** The forge by its API, and by git. */
export interface Connection {
  forge: Forge;
  access: Access;
  remote: Remote;
  token: HiddenToken;
}

/** The simulation replaces `connect` with one that gives a forge in memory. */
export const forgeParts = { connect };

/** Fails unless there is a token that may open pull requests. */
async function connect(
  { root, home }: Project,
  { forge: settings }: Config,
  signal?: AbortSignal,
): Promise<Connection> {
  if ((await gitState(root)) !== 'ready') throw new UsageError('Pull requests need a git repository with a remote.');
  const { forge: plain, secret } = await openForge({
    settings,
    remoteUrl: await remoteUrl(root, settings.remote),
    env: process.env,
    cacheFolder: join(home, 'forge-cache'),
    ...(signal && { signal }),
  });
  const forge = patient(plain, signal);
  const access = await forge.access();
  const { base: branch, defaultBranch, fork } = access;
  const source = fork?.upstreamUrl ?? settings.remote;
  const remote = await openRemote(root, settings.remote, { source, branch, defaultBranch });
  return { forge, access, remote, token: { value: secret.token, variables: secret.variables } };
}

/** Redacts what the forge has said, in which someone may have pasted its token. */
export function forgeRedactor(config: Config, { token }: Connection): Redactor {
  return createRedactor(config, process.env, { FORGE_TOKEN: token.value });
}
