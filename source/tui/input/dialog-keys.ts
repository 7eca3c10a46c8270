import type { App } from '../app.ts';
import type { Menu, Prompt } from '../stores/view.ts';
import { clamp } from '../text/line.ts';
import { editField, type Field, insert } from './field.ts';
import type { Input } from './keypress.ts';

export function moveCursor(app: App, key: string, count: number): void {
  const distance = key === '↑' || key === 'k' ? -1 : 1;
  app.set({ cursor: clamp(app.scene.cursor + distance, 0, count - 1) });
}

export function keyInMenu(app: App, { choices, close }: Menu, key: string): void {
  const chosen = key === 'Enter' ? choices[app.scene.cursor] : choices.find((choice) => choice.key === key);
  if (['↑', '↓', 'j', 'k'].includes(key)) moveCursor(app, key, choices.length);
  if (!chosen && key !== 'Esc') return;
  app.set({ dialog: null, cursor: 0 });
  close(chosen?.key ?? null);
}

export async function inputInPrompt(app: App, prompt: Prompt, input: Input): Promise<void> {
  const change = (field: Field): Prompt => {
    const dialog = { ...prompt, field };
    app.set({ dialog });
    prompt.onEdit?.(field.before + field.after);
    return dialog;
  };
  if (input.type !== 'key') {
    // Under tmux, typed text and its Enter arrive together. A real paste is bracketed, and never submits.
    const isEntered = input.type === 'burst' && input.text.endsWith('\r');
    const changed = change(insert(prompt.field, isEntered ? input.text.slice(0, -1) : input.text));
    if (isEntered) await submit(app, changed);
  } else if (input.key === 'Enter') await submit(app, prompt);
  else if (input.key === 'Tab')
    app.set({ dialog: { ...prompt, modes: [...prompt.modes.slice(1), ...prompt.modes.slice(0, 1)] } });
  else if (input.key === 'Esc') cancel(app, prompt);
  else change(editField(prompt.field, input.key));
}

function cancel(app: App, { onCancel }: Prompt): void {
  app.set({ dialog: null });
  onCancel?.();
}

/** What is refused comes back with its text, so nothing typed is lost. */
async function submit(app: App, prompt: Prompt): Promise<void> {
  const text = (prompt.field.before + prompt.field.after).trim();
  if (text === '') return prompt.onCancel && cancel(app, prompt);
  app.set({ dialog: null });
  try {
    await prompt.modes[0]?.submit(text);
  } catch (error) {
    if (!app.scene.dialog) app.set({ dialog: prompt });
    throw error;
  }
}
