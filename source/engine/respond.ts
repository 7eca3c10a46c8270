import { messageOf, UsageError } from '../errors.ts';
import type { Request, Response } from '../model/requests.ts';
import { addFeatures } from '../tasks/edit-board.ts';
import { decide } from '../workflow/decide.ts';
import { draftOf } from './jobs/board.ts';
import { findFeature } from './jobs/lookups.ts';
import type { Runner } from './runner.ts';

export function respond(runner: Runner, request: Exclude<Request, { type: 'stop' }>): Response {
  const { project, state, board, config } = runner;
  try {
    if (request.type === 'add') {
      const [key = ''] = addFeatures(board.file, project.root, null, [
        draftOf(request.title, null, request.criteria, 'medium'),
      ]);
      return { ok: true, message: `Added ${findFeature(runner, key)?.id ?? key}.` };
    }
    const { events, message } = decide(request, state, board, config, Date.now());
    for (const event of events) runner.record(event);
    return { ok: true, message };
  } catch (error) {
    if (error instanceof UsageError) return { ok: false, message: messageOf(error) };
    throw error;
  }
}
