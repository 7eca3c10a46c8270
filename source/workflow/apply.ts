import { produce } from 'immer';
import type { Entry, Event, EventOf } from '../model/events.ts';
import type { State } from '../model/state.ts';
import { featureHandlers } from './apply/feature-events.ts';
import type { Handlers } from './apply/moves.ts';
import { runHandlers } from './apply/run-events.ts';
import { turnHandlers } from './apply/turn-events.ts';

const HANDLERS: Handlers = { ...runHandlers, ...turnHandlers, ...featureHandlers };

function handle<T extends Event['type']>(state: State, type: T, event: EventOf<T>): void {
  HANDLERS[type](state, event);
}

export function apply(state: State, entry: Entry): State {
  return produce(state, (draft) => {
    draft.seq = entry.seq;
    draft.at = entry.at;
    // Handlers keep parts of the event, and may go on to edit them.
    handle(draft, entry.type, JSON.parse(JSON.stringify(entry)));
  });
}
