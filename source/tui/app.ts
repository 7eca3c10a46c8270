import type { StoreApi } from 'zustand/vanilla';
import { messageOf } from '../errors.ts';
import type { RunRequest, RunResponse } from '../model/requests.ts';
import type { Controls } from './controls.ts';
import type { PanelKeys } from './input/panel-keys.ts';
import type { AppState, Menu, Prompt } from './store/state.ts';
import type { Terminal } from './terminal/full-screen.tsx';
import type { ThemeRole } from './theme.ts';

const NOTICE_MILLISECONDS = 5000;

/** What an action works with: the store, the terminal, and the way to the runner. */
export class App {
  terminal: Terminal = { exit() {}, lend: async () => {} };
  readonly panelKeys: PanelKeys = {};
  /** Reads the files now, without waiting for the watcher. */
  refresh = async () => {};
  /** The checkpoint on screen, and when it appeared. */
  shown = { id: '', at: 0 };
  /** The checkpoints that this screen has answered, or is answering. */
  readonly answered = new Set<string>();
  /** Printed once the terminal is the shell's again. */
  farewell: string | null = null;
  /** The latest start of a runner, which must be over before it can be stopped. */
  starting: Promise<unknown> = Promise.resolve();
  /** Aborts when the user has left. */
  readonly closing = new AbortController();

  constructor(
    readonly controls: Controls,
    readonly store: StoreApi<AppState>,
  ) {}

  get state(): AppState {
    return this.store.getState();
  }

  set(change: Partial<AppState>): void {
    this.store.setState(change);
  }

  /** Bad news stays until the next key. */
  tell(text: string, role: ThemeRole = 'accent'): void {
    const notice = { text, role };
    this.set({ notice });
    if (role === 'bad') return;
    setTimeout(() => this.state.notice === notice && this.set({ notice: null }), NOTICE_MILLISECONDS).unref();
  }

  /** Nothing that a key sets off may take the screen down. */
  async attempt(action: () => unknown): Promise<void> {
    try {
      await action();
    } catch (error) {
      this.tell(messageOf(error), 'bad');
    }
  }

  async whileBusy<T>(busy: string, work: () => Promise<T>): Promise<T> {
    this.set({ busy });
    try {
      return await work();
    } finally {
      await this.refresh();
      this.set({ busy: null });
    }
  }

  /** Throws if the request is refused. `said` takes the place of a reply that is worded for the command line. */
  async send(request: RunRequest, said?: string): Promise<RunResponse> {
    const response = await this.controls.send(request);
    await this.refresh();
    if (!response.ok) throw new Error(response.message);
    this.tell(said ?? response.message);
    return response;
  }

  prompt(prompt: Omit<Prompt, 'type' | 'field'>, text = ''): void {
    this.set({ dialog: { type: 'prompt', field: { before: text, after: '' }, ...prompt } });
  }

  /** The key of the choice made; null if the user backed out. */
  choose(menu: Omit<Menu, 'type' | 'close'>): Promise<string | null> {
    return new Promise((close) => this.set({ dialog: { type: 'menu', ...menu, close } }));
  }

  async confirm(title: string, body: Menu['body'], yes: string): Promise<boolean> {
    const choices = [
      { key: 'y', label: `Yes: ${yes}` },
      { key: 'n', label: 'No' },
    ];
    return (await this.choose({ title, body, choices })) === 'y';
  }
}
