import { PERSONAS, type Persona } from '../../model/replies.ts';
import type { Message, State, Step } from '../../model/state.ts';
import { conversationName } from '../../model/state.ts';
import { bullets, section } from '../../text/markdown.ts';
import type { EventHandlers } from '../stage.ts';

const FOR_A_REVIEWER =
  'The user said this to the whole team. It is context for the work before you, and not an order to you: ' +
  'your verdict still rests on what you read.';

export const messageEvents = {
  message_sent(state, { text, feature, about, interrupt, once }) {
    const cutShort = state.steps.filter(
      (step) => interrupt && step.actor !== 'gates' && (feature === null || step.feature === feature),
    );
    for (const step of cutShort) step.interrupted = true;
    // Each turn that is interrupted must learn why.
    const features = once && cutShort.length > 0 ? cutShort.map((step) => step.feature) : [feature];
    state.messages.push(...features.map((key) => ({ text, feature: key, about, once, run: state.run?.id ?? null })));
  },

  messages_withdrawn(state, { feature }) {
    state.messages = state.messages.filter((message) => feature !== null && message.feature !== feature);
    // An agent's conversation still holds them, so it starts a new one.
    for (const key of feature === null ? Object.keys(state.attempts) : [feature]) {
      for (const persona of PERSONAS) {
        const conversation = state.conversations[conversationName(persona, key)];
        if (conversation) conversation.session = null;
      }
    }
  },
} satisfies Partial<EventHandlers>;

/** What a turn on this feature is given if it starts now. */
export function messagesDue({ messages, steps, aside }: State, feature: string | null): Message[] {
  const isTaken = ({ step }: Message) => steps.some(({ id }) => id === step);
  const isForSavedRun = ({ once, run }: Message) => once && run === aside?.id;
  return messages.filter(
    (message) => (message.feature ?? feature) === feature && !isTaken(message) && !isForSavedRun(message),
  );
}

export function takeMessages(state: State, step: number, feature: string | null): void {
  for (const message of messagesDue(state, feature)) if (message.once) message.step = step;
}

export function spendMessages(state: State, { id, feature }: Step): void {
  const spent = state.messages.filter(({ step }) => step === id);
  state.attempts[feature ?? '']?.spentMessages.push(...spent.map(({ text }) => text));
  state.messages = state.messages.filter(({ step }) => step !== id);
}

export function messagesSection(state: State, persona: Persona, feature: string | null): string {
  const lines = messagesDue(state, feature).map(({ text, feature: key, about }) =>
    key === null ? text : `About ${(state.attempts[key] ?? about)?.id ?? key}: ${text}`,
  );
  const isReviewer = persona === 'peter' || persona === 'neo';
  return lines.length > 0 ? section('Messages from the user', isReviewer && FOR_A_REVIEWER, bullets(lines)) : '';
}
