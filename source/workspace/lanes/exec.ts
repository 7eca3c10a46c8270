// Runs programs in a lane, with what the lane has of its own.

import { basename, resolve } from 'node:path';
import { isDeepStrictEqual } from 'node:util';
import { type Command, execIn } from '../../sandbox/exec.ts';
import type { Place } from '../../sandbox/place.ts';
import { claimPorts, portsFrom } from '../../sandbox/ports.ts';
import { RIGHTS, type Role } from '../../sandbox/role.ts';
import { shortHash } from '../../text/names.ts';
import { conditionsOf } from '../checkout.ts';
import { privateFilesOf } from '../private-files.ts';
import { laneEnvironment } from './environment.ts';
import type { LaneFolder } from './folder.ts';
import { withoutGitPasswords } from './git-config.ts';
import { readState, updateState } from './state.ts';

export function execInLane<T>(lane: LaneFolder, role: Role, command: Command<T>): Promise<T> {
  // A turn that only reads leaves nothing to tear down.
  if (role.kind !== 'reader') noteTeardown(lane, role);
  const place = placeOf(lane);
  const environment: Place['environment'] = (given) =>
    place.environment(RIGHTS[role.kind].keepsTokens ? given : withoutGitPasswords(lane.notes, given));
  return execIn({ ...place, environment }, conditionsOf(lane.checkout), role, command);
}

/** It is noted before anything runs, so that whoever removes the lane after a crash runs the agreed command. */
function noteTeardown({ checkout, notes }: LaneFolder, { about }: Role): void {
  const [command, noted] = [checkout.config().teardown?.trim(), readState(notes).teardown];
  const teardown = command ? { command, lane: about?.lane ?? noted?.lane ?? 0 } : null;
  if (!isDeepStrictEqual(teardown, noted)) updateState(notes, { teardown });
}

export function placeOf(lane: LaneFolder): Place {
  const { checkout, top } = lane;
  const port = firstPortOf(lane);
  return {
    directory: resolve(top, checkout.prefix),
    project: resolve(checkout.top, checkout.prefix),
    writable: [top],
    ports: portsFrom(port),
    environment: (inherited) => ({
      ...laneEnvironment(lane, inherited),
      HARNESS_PORT: String(port),
      COMPOSE_PROJECT_NAME: `harness-${basename(top)}-${shortHash(top)}`.toLowerCase(),
    }),
    privateFiles: () => privateFilesOf(checkout.git, checkout),
  };
}

export function firstPortOf({ notes }: LaneFolder): number {
  const had = readState(notes).port;
  const port = claimPorts(notes, had);
  if (port !== had) updateState(notes, { port });
  return port;
}
