import { messageOf, UsageError } from '../errors.ts';
import { featureByKey } from '../model/board.ts';
import { draftOf } from '../model/replies.ts';
import type { RunRequest, RunResponse } from '../model/requests.ts';
import { refuseIfProposed } from '../pipeline/pulls/requests.ts';
import { decideRequest, oneFeature } from '../pipeline/requests.ts';
import { capOnQuestions } from '../pipeline/turns/budget.ts';
import type { Runner } from './runner.ts';
import { inputsOf } from './scheduler.ts';
import {
  restoreCancelled,
  serveChange,
  serveComment,
  serveDrop,
  serveMeant,
  serveMove,
  serveReword,
} from './steer-features.ts';

type ServedRequest = Exclude<RunRequest, { type: 'stop' }>;

export function respond(runner: Runner, request: ServedRequest): RunResponse {
  try {
    return { ok: true, ...carryOut(runner, request) };
  } catch (error) {
    if (error instanceof UsageError) return { ok: false, message: messageOf(error) };
    throw error;
  }
}

function carryOut(runner: Runner, request: ServedRequest): Omit<RunResponse, 'ok'> {
  const { journal, tasks, settings, services } = runner;
  if ('feature' in request && request.feature !== null)
    refuseIfProposed(request.type, oneFeature(tasks.board, request.feature), inputsOf(services));
  switch (request.type) {
    case 'add': {
      const draft = draftOf(request.title, { acceptance_criteria: request.criteria, priority: 'medium' });
      const [key = ''] = tasks.addFeatures(null, [draft]);
      return { message: `Added ${featureByKey(tasks.board, key)?.id ?? key}.` };
    }
    case 'config':
      settings.takeUserEdit(request.file, request.paths);
      return { message: 'The run has taken it.' };
    case 'spend': {
      journal.record({ type: 'question_spent', usage: request.usage, usd: request.usd });
      const cap = capOnQuestions(journal.state, settings.config);
      if (cap) throw new UsageError(cap.title);
      return { message: 'Counted.' };
    }
    case 'change':
      return serveChange(runner, request);
    case 'comment':
      return serveComment(runner, request);
    case 'meant':
      if (!request.isMeant) refuseIfProposed('comment', oneFeature(tasks.board, request.feature), inputsOf(services));
      return serveMeant(runner, request);
    case 'drop':
      return serveDrop(runner, request);
    case 'move':
      return serveMove(runner, request);
    case 'reword':
      return serveReword(runner, request);
    default: {
      const restored = request.type === 'retry' && restoreCancelled(runner, request);
      if (restored) return restored;
      const { events, ...response } = decideRequest(request, inputsOf(services), Date.now());
      for (const event of events) journal.record(event);
      return response;
    }
  }
}
