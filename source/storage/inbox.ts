import { randomUUID } from 'node:crypto';
import { existsSync, readdirSync, readFileSync, rmSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import { z } from 'zod';
import { hasCode } from '../errors.ts';
import { type RunRequest, type RunResponse, requestSchema, responseSchema } from '../model/requests.ts';
import { startTimeOf } from '../processes/identity.ts';
import { dataPaths, despiteClean, ensureDataFolder } from './data-folder.ts';
import { lockHolder } from './lock.ts';
import type { Project } from './project.ts';
import { replaceFile } from './replace-file.ts';

const REQUEST = '.request.json';
const RESPONSE = '.response.json';

/** A request dies with its sender, so that an interrupted `harness stop` cannot stop a later run. */
const senderSchema = z.object({ sender: z.object({ pid: z.number(), started: z.string() }) });

function place(file: string, value: object): void {
  replaceFile(file, `${file}.new`, (draft) => writeFileSync(draft, JSON.stringify(value)));
}

/** Posts a request and waits for the response. Null if no runner is alive to give one. */
export async function postRequest(project: Project, request: RunRequest): Promise<RunResponse | null> {
  if (lockHolder(project.home) === null) return null;
  const stem = join(dataPaths(project).inbox, `${Date.now()}-${randomUUID()}`);
  despiteClean(() => {
    ensureDataFolder(project);
    place(stem + REQUEST, { ...request, sender: { pid: process.pid, started: startTimeOf(process.pid) } });
  });
  try {
    while (!existsSync(stem + RESPONSE) && lockHolder(project.home) !== null) await sleep(15);
    return existsSync(stem + RESPONSE) ? responseSchema.parse(JSON.parse(readFileSync(stem + RESPONSE, 'utf8'))) : null;
  } finally {
    for (const ending of [REQUEST, RESPONSE]) rmSync(stem + ending, { force: true });
  }
}

function takeRequest(file: string): RunRequest | 'abandoned' | null {
  try {
    const json: unknown = JSON.parse(readFileSync(file, 'utf8'));
    const { pid, started } = senderSchema.parse(json).sender;
    return startTimeOf(pid) === started ? requestSchema.parse(json) : 'abandoned';
  } catch {
    return null;
  } finally {
    rmSync(file, { force: true });
  }
}

/** Answers the waiting requests, oldest first. */
export function serveRequests(project: Project, respond: (request: RunRequest) => RunResponse): void {
  const { inbox } = dataPaths(project);
  try {
    for (const name of readdirSync(inbox)
      .filter((entry) => entry.endsWith(REQUEST))
      .sort()) {
      const request = takeRequest(join(inbox, name));
      if (request === 'abandoned') continue;
      const response = request ? respond(request) : { ok: false, message: 'The runner does not know this request.' };
      place(join(inbox, name.replace(REQUEST, RESPONSE)), response);
    }
  } catch (error) {
    if (!hasCode(error, 'ENOENT')) throw error;
    ensureDataFolder(project);
  }
}
