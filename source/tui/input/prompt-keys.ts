import type { App } from '../app.ts';
import type { Prompt } from '../store/state.ts';
import { editField, type Field, insert, textOfField } from './field.ts';
import type { Input } from './keypress.ts';

const promptOf = ({ state: { dialog } }: App) => (dialog?.type === 'prompt' ? dialog : null);

export function changeField(app: App, field: Field): void {
  const prompt = promptOf(app);
  if (!prompt) return;
  app.set({ dialog: { ...prompt, field } });
  prompt.onEdit?.(textOfField(field));
}

/** What a key, a burst or a paste does to the open prompt. */
export async function inputInPrompt(app: App, input: Input): Promise<void> {
  const prompt = promptOf(app);
  if (!prompt) return;
  const { field, modes, isOneLine } = prompt;
  if (input.type === 'burst' && input.text.startsWith('\t')) {
    void inputInPrompt(app, { type: 'key', key: 'Tab' });
    await inputInPrompt(app, { type: 'burst', text: input.text.slice(1) });
  } else if (input.type !== 'key') {
    // Under tmux, typed text and its Enter arrive together. A real paste is bracketed, and never submits.
    const isEntered = input.type === 'burst' && input.text.endsWith('\r');
    const text = isEntered ? input.text.slice(0, -1) : input.text;
    changeField(app, insert(field, isOneLine ? text.replace(/[\r\n\t]+/g, ' ') : text));
    if (isEntered) await submit(app);
  } else if (input.key === 'Enter') await submit(app);
  else if (input.key === 'Tab') app.set({ dialog: { ...prompt, modes: [...modes.slice(1), ...modes.slice(0, 1)] } });
  else if (input.key === 'Esc') cancel(app, prompt);
  else if (!isOneLine || input.key !== 'Ctrl-J') changeField(app, editField(field, input.key));
}

function cancel(app: App, { onCancel }: Prompt): void {
  app.set({ dialog: null });
  onCancel?.();
}

/** If the text is refused, the prompt opens again with it, so nothing typed is lost. */
async function submit(app: App): Promise<void> {
  const prompt = promptOf(app);
  if (!prompt) return;
  const text = textOfField(prompt.field).trim();
  if (text === '') return prompt.onCancel && cancel(app, prompt);
  app.set({ dialog: null });
  try {
    await prompt.modes[0]?.submit(text);
  } catch (error) {
    if (!app.state.dialog) app.set({ dialog: prompt });
    throw error;
  }
}
