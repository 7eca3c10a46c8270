import type { StoreApi } from 'zustand/vanilla';
import { messageOf } from '../errors.ts';
import type { RunRequest } from '../model/requests.ts';
import type { TuiOptions } from './controls.ts';
import { EMPTY_FIELD } from './input/field.ts';
import type { Scene } from './scene.ts';
import type { ProjectData } from './stores/project-data.ts';
import type { Menu, Prompt, View } from './stores/view.ts';
import type { Terminal } from './terminal/full-screen.tsx';
import type { Role } from './theme.ts';

const NOTICE_MILLISECONDS = 5000;

/** What an action works with: the scene to read, the view to change, and the way to the runner. */
export class App {
  terminal: Terminal = { size: { width: 80, height: 24 }, exit() {}, lend: async () => {} };
  /** Reads the files now, without waiting for the watcher. */
  refresh = () => {};
  /** The checkpoint on screen, and when it appeared. */
  shown = { id: '', at: 0 };
  /** The checkpoints answered from this screen. */
  readonly answered = new Set<string>();
  /** Printed once the terminal is the shell's again. */
  farewell: string | null = null;
  /** The latest start of a runner, which must be over before it can be stopped. */
  starting: Promise<unknown> = Promise.resolve();
  isClosed = false;

  constructor(
    readonly options: TuiOptions,
    readonly data: StoreApi<ProjectData>,
    readonly view: StoreApi<View>,
  ) {}

  get scene(): Scene {
    const { project, label } = this.options;
    return { ...this.data.getState(), ...this.view.getState(), project, label, size: this.terminal.size };
  }

  set(change: Partial<View>): void {
    this.view.setState(change);
  }

  /** Bad news stays until the next key. */
  tell(text: string, role: Role = 'accent'): void {
    const notice = { text, role };
    this.set({ notice });
    if (role === 'bad') return;
    setTimeout(() => this.view.getState().notice === notice && this.set({ notice: null }), NOTICE_MILLISECONDS).unref();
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
      this.refresh();
      this.set({ busy: null });
    }
  }

  /** Throws if the request is refused. `said` takes the place of a reply that is worded for the command line. */
  async send(request: RunRequest, said?: string): Promise<void> {
    const { ok, message } = await this.options.controls.send(request);
    this.refresh();
    if (!ok) throw new Error(message);
    this.tell(said ?? message);
  }

  prompt(prompt: Omit<Prompt, 'type' | 'field'>, text = ''): void {
    this.set({ dialog: { type: 'prompt', field: { ...EMPTY_FIELD, before: text }, ...prompt } });
  }

  /** The key of the choice made; null if the user backed out. */
  choose(menu: Omit<Menu, 'type' | 'close'>): Promise<string | null> {
    return new Promise((close) => this.set({ dialog: { type: 'menu', ...menu, close }, cursor: 0 }));
  }
}
