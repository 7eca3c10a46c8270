import { createContext, use, useLayoutEffect } from 'react';
import type { KeyAction } from '../keys.ts';

export type KeyHandlers = Partial<Record<KeyAction, () => unknown>>;

/** The keys that the panels on screen take. A list that has the focus is asked first, and then the text beside it. */
export type PanelKeys = Partial<Record<'list' | 'reader', KeyHandlers>>;

export const PanelKeysContext = createContext<PanelKeys>({});

export function usePanelKeys(kind: keyof PanelKeys, handlers: KeyHandlers | false): void {
  const keys = use(PanelKeysContext);
  useLayoutEffect(() => {
    if (!handlers) return;
    keys[kind] = handlers;
    return () => void delete keys[kind];
  });
}

export function handlerOf({ list, reader }: PanelKeys, action: KeyAction) {
  return list?.[action] ?? reader?.[action];
}

/** Lets React take in what a key did, so that the next key of a burst meets the screen that it led to. */
export const afterRender = (): Promise<void> => Promise.resolve();
