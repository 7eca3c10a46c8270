import { execa, execaSync, type Options, type SyncOptions } from 'execa';

/** A given `env` is the child's whole environment, and a failure is a result for the caller to read. */
const COMMON = { extendEnv: false, reject: false };

export interface NewGroup {
  leader: number;
  env: NonNullable<Options['env']>;
  ended: Promise<unknown>;
}

/** How a supervisor learns of the process groups that its jobs start. */
export const groupListeners = new Set<(group: NewGroup) => void>();

/**
 * Starts a program with execa's options. It leads a process group of its own, so that Ctrl-C reaches only us and one
 * signal reaches all of its children. A program that uses the terminal needs `detached: false`.
 */
export function startProcess<const Given extends Options>(program: string, args: string[], options: Given) {
  const child = execa<Given>(program, args, { ...COMMON, detached: true, ...options });
  const { env = {}, detached = true } = options;
  if (detached && child.pid !== undefined) {
    for (const listener of groupListeners) listener({ leader: child.pid, env, ended: child });
  }
  return child;
}

/** Runs a program to its end in our own process group. Nothing else happens in this process meanwhile. */
export function runBlocking<const Given extends SyncOptions>(program: string, args: string[], options: Given) {
  return execaSync<Given>(program, args, { ...COMMON, ...options });
}

/** An open file that the child writes to by itself, even after we die. Execa takes any descriptor but types only a few. */
export function openFile(descriptor: number): 3 {
  return descriptor as 3;
}
