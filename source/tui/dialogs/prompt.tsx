import { LineField, ProseField } from '../components/fields.tsx';
import { Clipped, inside, Panel } from '../components/panel.tsx';
import { Span } from '../components/text.tsx';
import type { Input } from '../input/keypress.ts';
import { changeField, inputInPrompt } from '../input/prompt-keys.ts';
import { useApp } from '../store/hooks.ts';
import type { Prompt } from '../store/state.ts';
import { clamp, type Size } from '../text/line.ts';

const FIELD_ROWS = 6;

export function PromptDialog({ prompt, room }: { prompt: Prompt; room: Size }) {
  const app = useApp();
  const [mode, other] = prompt.modes;
  const { width, height } = inside(room);
  const field = {
    field: prompt.field,
    placeholder: mode?.placeholder ?? '',
    onInput: (input: Input) => app.attempt(() => inputInPrompt(app, input)),
  };
  return (
    <Panel
      title={mode?.title ?? prompt.title}
      note={mode && other && <Span as="accent">{mode.label}</Span>}
      edge="focus"
      maxHeight={room.height}
    >
      <Clipped>{mode?.body}</Clipped>
      {prompt.isOneLine ? (
        <LineField {...field} onType={(typed) => changeField(app, typed)} />
      ) : (
        <ProseField {...field} room={{ width, height: clamp(height - 1, 1, FIELD_ROWS) }} />
      )}
    </Panel>
  );
}
