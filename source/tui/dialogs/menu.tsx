import { Choices } from '../components/choices.tsx';
import { BORDER_ROWS, Clipped, Panel } from '../components/panel.tsx';
import { type Input, Keypress } from '../input/keypress.ts';
import { useApp } from '../store/hooks.ts';
import type { Menu } from '../store/state.ts';

export function MenuDialog({ menu, maxHeight }: { menu: Menu; maxHeight: number }) {
  const app = useApp();
  const { title, body, choices } = menu;

  function close(key: string | null): void {
    app.set({ dialog: null });
    menu.close(key);
  }

  function take(input: Input): void {
    if (input.type !== 'key') return;
    if (input.key === 'Esc') close(null);
    else if (choices.some(({ key }) => key === input.key)) close(input.key);
  }

  return (
    <Panel title={title} edge="focus" maxHeight={maxHeight}>
      <Keypress onInput={take} />
      <Clipped>{body}</Clipped>
      <Choices choices={choices} isFocused limit={maxHeight - BORDER_ROWS} onChoose={close} />
    </Panel>
  );
}
