// Starts the project's app on a port of its own.

import { once } from 'node:events';
import { type AddressInfo, connect, createServer } from 'node:net';
import { setTimeout as sleep } from 'node:timers/promises';
import { Output } from '../checks/output.ts';
import { runShell } from '../checks/run-gate.ts';
import type { StartFailure } from '../model/kept-checks.ts';
import type { Environment } from '../processes/supervisor.ts';
import type { About } from '../sandbox/role.ts';
import type { Lane } from '../workspace/workspace.ts';

/** `start` may have to build the app first. */
const START_SECONDS = 120;
const POLL_MILLISECONDS = 100;
/** A server that is told to listen on localhost may take either one. */
const LOOPBACK = ['127.0.0.1', '::1'];

/** Where the project's programs run. */
export interface AppSite {
  lane: Pick<Lane, 'exec'>;
  about: About;
  signal: AbortSignal;
  onOutput(text: string): void;
}

export interface RunningApp {
  /** Such as `http://localhost:41234`. */
  origin: string;
  /** The loopback address at which it answered. */
  host: string;
  /** Resolves when its command has ended. */
  ended: Promise<unknown>;
}

export async function freePort(): Promise<number> {
  const server = createServer().listen(0, '127.0.0.1');
  await once(server, 'listening');
  const { port } = server.address() as AddressInfo;
  await once(server.close(), 'close');
  return port;
}

/** Runs a shell command, confined as a gate is. Resolves with null if it was stopped. */
export function runConfined(site: AppSite, run: string, added: Environment, seconds: number): Promise<number | null> {
  const { lane, about, signal, onOutput } = site;
  return lane.exec({ kind: 'check', about }, (launcher) => {
    const env = { ...launcher.env, ...added };
    return runShell({ run, timeout_seconds: seconds }, { launcher: { ...launcher, env }, signal }, onOutput);
  });
}

/** Calls `use` once the app listens on the port, or has failed to. The app ends when `use` does. */
export async function withApp<T>(
  site: AppSite,
  { start, port }: { start: string; port: number },
  use: (app: RunningApp | StartFailure) => Promise<T>,
): Promise<T> {
  const output = new Output();
  const stop = new AbortController();
  const signal = AbortSignal.any([site.signal, stop.signal]);
  const onOutput = (text: string) => {
    if (stop.signal.aborted) return;
    output.add(text);
    site.onOutput(text);
  };
  // Some development servers open the user's browser unless BROWSER says not to.
  const ended = runConfined({ ...site, signal, onOutput }, start, { PORT: String(port), BROWSER: 'none' }, Infinity);
  const exited = new AbortController();
  void Promise.allSettled([ended]).then(() => exited.abort());
  try {
    const host = await waitForListener(port, exited.signal);
    site.signal.throwIfAborted();
    if (host !== null) return await use({ origin: `http://localhost:${port}`, host, ended });
    return await use({ run: start, hasExited: exited.signal.aborted, output: output.ends().trim() });
  } finally {
    stop.abort();
    await ended;
  }
}

export function isRunning(app: RunningApp | StartFailure): app is RunningApp {
  return 'origin' in app;
}

async function waitForListener(port: number, exited: AbortSignal): Promise<string | null> {
  const deadline = Date.now() + START_SECONDS * 1000;
  while (!exited.aborted && Date.now() < deadline) {
    for (const host of LOOPBACK) if (await isListening(host, port)) return host;
    await sleep(POLL_MILLISECONDS);
  }
  return null;
}

function isListening(host: string, port: number): Promise<boolean> {
  const socket = connect({ host, port });
  return once(socket, 'connect')
    .then(
      () => true,
      () => false,
    )
    .finally(() => socket.destroy());
}
