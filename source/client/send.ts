import { setTimeout as sleep } from 'node:timers/promises';
import { loadHistory } from '../engine/load-history.ts';
import { UsageError } from '../errors.ts';
import type { RunRequest, RunResponse } from '../model/requests.ts';
import { postRequest } from '../storage/inbox.ts';
import { lockHolder } from '../storage/lock.ts';
import type { Project } from '../storage/project.ts';

const POLL_MILLISECONDS = 50;

/** Hands the request to the runner, or handles it here if none is alive. Resolves once it has taken effect. */
export async function send(project: Project, request: RunRequest): Promise<RunResponse> {
  return outcomeOf(project, request, await submit(project, request));
}

/** Resolves once the request is accepted or refused. */
export async function submit(project: Project, request: RunRequest): Promise<RunResponse> {
  const holder = lockHolder(project.home);
  let response = await postRequest(project, request);
  if (request.type === 'stop') {
    while (holder !== null && lockHolder(project.home) === holder) await sleep(POLL_MILLISECONDS);
    return {
      ok: true,
      message: holder === null ? 'Nothing is running.' : 'Stopped and saved. `harness resume` goes on.',
    };
  }
  while (response === null) {
    const { serveAlone } = await import('../engine/with-lock.ts');
    response = (await serveAlone(project, request)) ?? (await postRequest(project, request));
  }
  return response;
}

/** Only an undo has work left to do once it is accepted. */
export async function outcomeOf(project: Project, request: RunRequest, accepted: RunResponse): Promise<RunResponse> {
  if (request.type !== 'undo' || !accepted.ok) return accepted;
  for (;;) {
    const isAlive = lockHolder(project.home) !== null;
    const { undo, undoFailure } = (await loadHistory(project)).state;
    if (undoFailure !== null) return { ok: false, message: `Nothing was changed. ${undoFailure}` };
    if (undo === null) return { ok: true, message: `Reverted and reopened ${accepted.features?.join(', ')}.` };
    if (!isAlive)
      return { ok: false, message: 'The runner stopped before the undo ended. `harness resume` finishes it.' };
    await sleep(4 * POLL_MILLISECONDS);
  }
}

/** Hands a small change to the live runner. Returns what that said, or null if there is none. */
export async function offerChange(project: Project, text: string): Promise<string | null> {
  const state = lockHolder(project.home) === null ? null : (await loadHistory(project)).state;
  if (!state?.runner) return null;
  const { checkUnseenWork } = await import('../workspace/unseen-work.ts');
  const { vcs, board } = state.run?.options ?? {};
  const unseen = vcs === 'git' && (await checkUnseenWork(project.root, text, board ? [board] : []));
  const response = await postRequest(project, { type: 'change', text });
  if (response?.ok === false) throw new UsageError(response.message);
  return response && [unseen, response.message].filter(Boolean).join('\n');
}
