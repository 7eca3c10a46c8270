import { messageOf, UsageError } from '../errors.ts';
import { featureByKey } from '../model/board.ts';
import { draftOf } from '../model/replies.ts';
import type { RunRequest, RunResponse } from '../model/requests.ts';
import { decideRequest } from '../pipeline/requests.ts';
import type { Services } from './scheduler.ts';
import { inputsOf } from './scheduler.ts';

export function respond(services: Services, request: Exclude<RunRequest, { type: 'stop' }>): RunResponse {
  const { journal, tasks } = services;
  try {
    if (request.type === 'add') {
      const draft = draftOf(request.title, { acceptance_criteria: request.criteria, priority: 'medium' });
      const [key = ''] = tasks.addFeatures(null, [draft]);
      return { ok: true, message: `Added ${featureByKey(tasks.board, key)?.id ?? key}.` };
    }
    if (request.type === 'config') {
      services.settings.takeUserEdit(request.file, request.paths);
      return { ok: true, message: 'The run has taken it.' };
    }
    const { events, ...response } = decideRequest(request, inputsOf(services), Date.now());
    for (const event of events) journal.record(event);
    return { ok: true, ...response };
  } catch (error) {
    if (error instanceof UsageError) return { ok: false, message: messageOf(error) };
    throw error;
  }
}
