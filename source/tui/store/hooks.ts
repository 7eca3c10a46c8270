import { createContext, use } from 'react';
import { useStore } from 'zustand';
import { useShallow } from 'zustand/react/shallow';
import type { App } from '../app.ts';
import type { AppState } from './state.ts';

export const AppContext = createContext<App | null>(null);

export function useApp(): App {
  const app = use(AppContext);
  if (!app) throw new Error('Expected an AppContext above this component');
  return app;
}

/** The component renders again only when the result, or one of its members, changes. */
export function useSelector<T>(selector: (state: AppState) => T): T {
  return useStore(useApp().store, useShallow(selector));
}
