import type { Checkpoint } from '../../model/checkpoints.ts';
import { answerFor } from '../actions/answer.ts';
import { MOVES, perform } from '../actions/perform.ts';
import type { App } from '../app.ts';
import { choicesOf } from '../dialogs/checkpoint.ts';
import { actionOf, type KeyAction, keyOf } from '../keys.ts';
import { checkpointOf } from '../scene.ts';
import { markSeen } from '../stores/last-seen.ts';
import { inputInPrompt, keyInMenu, moveCursor } from './dialog-keys.ts';
import { type Input, nameOf, typedBy } from './keypress.ts';

/** At a question, a letter that another follows this soon begins an answer, and is not a key. */
const TYPING_MILLISECONDS = 400;
const OPENS_A_FIELD: KeyAction[] = ['search', 'message', 'add', 'budget', 'revise'];
const ONLY_LOOKS: KeyAction[] = [
  ...MOVES,
  'nextPanel',
  'zoom',
  'expand',
  'nextMatch',
  'previousMatch',
  'details',
  'diff',
  'help',
  'theme',
];

/** Returns what takes each piece of input to the dialog, the checkpoint or the action that it is for. */
export function inputRouter(app: App): (input: Input) => void {
  let held: { text: string; press(): void; timer: NodeJS.Timeout } | null = null;

  function atQuestion(checkpoint: Checkpoint, input: Input): boolean {
    const text = input.type === 'key' ? typedBy(input.key) : input.text;
    const earlier = held;
    held = null;
    clearTimeout(earlier?.timer);
    if (text === null) {
      earlier?.press();
      return earlier !== null;
    }
    const key = input.type === 'key' && !earlier ? input.key : '';
    if (key === 'a' || key === '?') return false;
    const answer = answerFor(app, checkpoint, key);
    if (answer || actionOf(key)) {
      const press = () => {
        held = null;
        void app.attempt(answer ?? (() => perform(app, actionOf(key) ?? 'back')));
      };
      held = { text, press, timer: setTimeout(press, TYPING_MILLISECONDS) };
      return true;
    }
    answerFor(app, checkpoint, keyOf('approve'))?.();
    route({ type: 'paste', text: (earlier?.text ?? '') + text.replace(/[\r\n]+$/, '') });
    return true;
  }

  function route(input: Input): unknown {
    const { dialog, overlay, state } = app.scene;
    const checkpoint = checkpointOf({ state });
    if (input.type === 'key' && input.key === 'Ctrl-C') return perform(app, 'stop');
    if (dialog && input.type === 'burst' && input.text.startsWith('\t')) {
      route({ type: 'key', key: 'Tab' });
      return route({ type: 'burst', text: input.text.slice(1) });
    }
    if (dialog?.type === 'prompt') return inputInPrompt(app, dialog, input);
    if (dialog) return input.type === 'key' && keyInMenu(app, dialog, input.key);
    if (checkpoint?.kind === 'question' && !overlay && atQuestion(checkpoint, input)) return;
    // Esc and the key after it arrive together over a slow link, and then read as Alt.
    if (input.type === 'key' && input.key.startsWith('Alt-')) {
      perform(app, 'back');
      return pressKeys(input.key.slice('Alt-'.length));
    }
    if (input.type === 'key') return pressKey(app, input.key);
    if (input.type === 'burst') return pressKeys(input.text);
    return app.tell('A paste goes only into a text field.', 'warning');
  }

  /** Keys that arrive together may be a paste from a terminal that does not mark one, so they decide nothing. */
  function pressKeys(text: string): unknown {
    const keys = [...text].map(nameOf);
    const isOneOf = (actions: KeyAction[], key = '') => actions.some((action) => action === actionOf(key));
    const looking = keys.findIndex((key) => !isOneOf(ONLY_LOOKS, key));
    if (looking !== -1 && !isOneOf(OPENS_A_FIELD, keys[looking])) {
      return app.tell('Several keys came at once, so they were taken for a paste and ignored.', 'warning');
    }
    for (const key of looking === -1 ? keys : keys.slice(0, looking + 1)) void app.attempt(() => pressKey(app, key));
    if (looking === -1 || !app.scene.dialog) return;
    const rest = text.slice(looking + 1);
    return route(keys[looking] === 'r' ? { type: 'paste', text: rest.trimEnd() } : { type: 'burst', text: rest });
  }

  return (input) => {
    app.set({ notice: null, seen: { at: Date.now(), isHere: true } });
    markSeen(app.options.project);
    void app.attempt(() => route(input));
  };
}

function pressKey(app: App, key: string): unknown {
  const { scene } = app;
  const checkpoint = checkpointOf(scene);
  const choices = checkpoint && scene.alive && !scene.overlay ? choicesOf(checkpoint) : [];
  if (choices.length > 0 && (key === '↑' || key === '↓')) return moveCursor(app, key, choices.length);
  const meant = (key === 'Enter' && choices[scene.cursor]?.key) || key;
  const answer = checkpoint && answerFor(app, checkpoint, meant);
  const action = actionOf(key);
  return answer ? answer() : action && perform(app, action);
}
