import { withStronger } from '../../config/resolve-route.ts';
import type { Config } from '../../config/schema.ts';
import { providersOf } from '../../config/schema.ts';
import type { EventOf, TurnFailure } from '../../model/events.ts';
import type { Persona } from '../../model/replies.ts';
import { personaName } from '../../model/replies.ts';
import type { Conversation, State, Step } from '../../model/state.ts';
import { runOf } from '../../model/state.ts';
import { openCheckpoint } from '../state-edits.ts';

interface RetryRule {
  says: string;
  /** Seconds to wait before each further try; when they are used up, a person is asked. */
  retries: number[];
  /** The provider is at fault and not the feature, so the whole run is held. */
  holdsRun?: true;
  losesSession?: true;
}

const RETRY_RULES: Record<Exclude<TurnFailure, 'limit' | 'timeout'>, RetryRule> = {
  login: { says: 'could not log in', retries: [], holdsRun: true },
  credit: { says: 'is out of credit', retries: [], holdsRun: true },
  missing: { says: 'could not be started', retries: [], holdsRun: true },
  overload: { says: 'is overloaded or out of reach', retries: [2, 6, 20, 60, 180, 300], holdsRun: true },
  context: { says: 'ran out of context', retries: [0], losesSession: true },
  session: { says: 'lost its conversation', retries: [0], losesSession: true },
  crash: { says: 'failed', retries: [2], losesSession: true },
  idle: { says: 'went silent', retries: [0] },
  unusable: { says: 'gave no usable reply', retries: [0] },
};

/** Seconds, for a limit with no stated reset. The last one repeats. */
const LIMIT_BACKOFF = [15, 60, 180, 600, 1800];

export function handleFailure(
  state: State,
  step: Step,
  conversation: Conversation,
  { failure, message, resetsAt }: EventOf<'turn_failed'>,
): void {
  const provider = step.provider ?? '';
  const persona = personaName(step.actor);
  const earlier = conversation.failures.filter((kind) => kind === failure).length;
  conversation.failures.push(failure);

  if (failure === 'limit') {
    const backoff = LIMIT_BACKOFF[Math.min(earlier, LIMIT_BACKOFF.length - 1)] ?? 0;
    const until = resetsAt !== null && resetsAt > state.at ? resetsAt : state.at + backoff * 1000;
    state.waits[provider] = { until, reason: 'reached its limit', isLimit: true };
    return;
  }
  if (failure === 'timeout') {
    openCheckpoint(state, {
      cause: 'turn_minutes',
      feature: step.feature,
      title: `${persona}'s turn ran out of time`,
      detail: message,
    });
    return;
  }

  const { says, retries, holdsRun, losesSession } = RETRY_RULES[failure];
  if (losesSession) conversation.session = null;
  if (failure === 'unusable') conversation.complaint = message;
  const seconds = retries[earlier];
  if (seconds !== undefined) {
    const until = state.at + seconds * 1000;
    const wait = state.waits[provider];
    const isLimited = wait?.isLimit && wait.until > state.at;
    if (seconds > 0 && !isLimited && until > (wait?.until ?? 0))
      state.waits[provider] = { until, reason: says, isLimit: false };
    return;
  }

  conversation.failures = [];
  // The survey is a help, not a need: the detected gates will do.
  if (step.actor === 'scout' && !holdsRun) runOf(state).surveyed = true;
  else {
    const title = `${provider}, playing ${persona}, ${says}`;
    openCheckpoint(state, { cause: 'agent', feature: holdsRun ? null : step.feature, title, detail: message });
  }
}

/**
 * Who plays the persona next, and from when. Only a limit passes the turn to a fallback, which may cost more: after any
 * other failure the same provider is tried again.
 */
export function chooseProvider(
  { waits, at }: State,
  config: Config,
  { persona, isStronger }: { persona: Persona; isStronger?: boolean },
): { provider: string; freeAt: number } | null {
  const providers = providersOf(isStronger ? withStronger(config) : config, persona);
  const choices = providers.map((provider) => ({ provider, freeAt: waits[provider]?.until ?? 0 }));
  const unlimited = choices.find(({ provider, freeAt }) => freeAt <= at || !waits[provider]?.isLimit);
  return unlimited ?? choices.sort((one, other) => one.freeAt - other.freeAt)[0] ?? null;
}
