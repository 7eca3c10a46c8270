import { randomUUID } from 'node:crypto';
import { existsSync, readdirSync, readFileSync, renameSync, rmSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import { hasCode } from '../errors.ts';
import { type Request, type Response, requestSchema, responseSchema } from '../model/requests.ts';
import { dataPaths, ensureDataFolder } from './data-folder.ts';
import { lockHolder } from './lock.ts';
import type { Project } from './project.ts';

const REQUEST = '.request.json';
const RESPONSE = '.response.json';

function place(file: string, value: Request | Response): void {
  writeFileSync(`${file}.new`, JSON.stringify(value));
  renameSync(`${file}.new`, file);
}

/** Posts a request and waits for the response. Null if no runner is alive to give one. */
export async function postRequest(project: Project, request: Request): Promise<Response | null> {
  if (lockHolder(project.home) === null) return null;
  ensureDataFolder(project);
  const stem = join(dataPaths(project).inbox, `${Date.now()}-${randomUUID()}`);
  place(stem + REQUEST, request);
  try {
    while (!existsSync(stem + RESPONSE) && lockHolder(project.home) !== null) await sleep(15);
    return existsSync(stem + RESPONSE) ? responseSchema.parse(JSON.parse(readFileSync(stem + RESPONSE, 'utf8'))) : null;
  } finally {
    for (const ending of [REQUEST, RESPONSE]) rmSync(stem + ending, { force: true });
  }
}

function takeRequest(file: string): Request | null {
  try {
    return requestSchema.parse(JSON.parse(readFileSync(file, 'utf8')));
  } catch {
    return null;
  } finally {
    rmSync(file, { force: true });
  }
}

/** Answers the waiting requests, oldest first. */
export function serveRequests(project: Project, respond: (request: Request) => Response): void {
  const { inbox } = dataPaths(project);
  try {
    for (const name of readdirSync(inbox)
      .filter((entry) => entry.endsWith(REQUEST))
      .sort()) {
      const request = takeRequest(join(inbox, name));
      const response = request ? respond(request) : { ok: false, message: 'The runner does not know this request.' };
      place(join(inbox, name.replace(REQUEST, RESPONSE)), response);
    }
  } catch (error) {
    if (!hasCode(error, 'ENOENT')) throw error;
    ensureDataFolder(project);
  }
}
