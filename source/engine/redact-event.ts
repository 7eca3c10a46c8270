import type { Redactor } from '../agents/redact.ts';
import type { JournalEvent } from '../model/events.ts';

/** A run finds things again by these names, which a variable such as PROJECT_KEY=shop-api may happen to spell. */
const NAMES = 'key keys id sprint feature provider board configFile references branch target base commit'.split(' ');

/** Text that is copied from the board stays as it is: the user keeps it in the open, and it goes into their commits. */
export function redactEvent(
  event: JournalEvent,
  { all, ownWords }: { all: Redactor; ownWords: Redactor },
): JournalEvent {
  switch (event.type) {
    case 'feature_taken':
    case 'feature_retried':
    case 'feature_cancelled':
    case 'feature_requested':
    case 'feature_reworded':
      return event;
    case 'terms_changed':
      // Its credentials are hidden already, in a way that lets the terms be compared.
      return event;
    case 'run_started':
    case 'options_changed':
    case 'message_sent':
    case 'comment_added':
    case 'checkpoint_answered':
    case 'plan_edited':
      return ownWords.value(event, NAMES);
    case 'checkpoint_opened':
      return all.value(event, [...NAMES, 'title']);
    case 'reply_received':
    case 'turn_replied':
      // The reply was redacted as it arrived, and the rest of the event was copied from the board.
      return event;
    default:
      return all.value(event, NAMES);
  }
}
