import type { Checkpoint } from '../../model/checkpoints.ts';
import { recordKey } from '../../storage/seen.ts';
import { answerFor } from '../actions/answer.tsx';
import { perform } from '../actions/perform.ts';
import type { App } from '../app.ts';
import { actionOf, type KeyAction, keyOf, MOVES } from '../keys.ts';
import { mainContentOf } from '../store/main-content.ts';
import { checkpointOf, isChoosing } from '../store/selectors.ts';
import { type Input, nameOf, typedBy } from './keypress.ts';
import { afterRender } from './panel-keys.ts';
import { inputInPrompt } from './prompt-keys.ts';

/** At a question, a letter that another follows this soon begins an answer, and is not a key. */
const TYPING_MILLISECONDS = 400;
const CHOOSING_KEYS = ['↑', '↓', 'Enter'];
const OPENS_A_FIELD: KeyAction[] = ['search', 'message', 'add', 'budget', 'revise', 'comment', 'ask'];
const ONLY_LOOKS: KeyAction[] = [...MOVES, 'nextPanel', 'zoom', 'expand', 'details', 'diff', 'desk', 'help', 'theme'];

/** Returns the handler that passes each input to its checkpoint or its action. An open dialog reads the keys itself. */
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
    void inputInPrompt(app, { type: 'paste', text: (earlier?.text ?? '') + text.replace(/[\r\n]+$/, '') });
    return true;
  }

  function route(input: Input): unknown {
    const { dialog, overlay } = app.state;
    const checkpoint = checkpointOf(app.state);
    if (input.type === 'key' && input.key === 'Ctrl-C') return perform(app, 'stop');
    if (dialog) return;
    if (checkpoint?.kind === 'question' && !overlay && atQuestion(checkpoint, input)) return;
    // Esc and the key after it arrive together over a slow link, and then read as Alt.
    if (input.type === 'key' && input.key.startsWith('Alt-')) {
      perform(app, 'back');
      return afterRender().then(() => pressKeys(app, input.key.slice('Alt-'.length)));
    }
    if (input.type === 'key') return pressKey(app, input.key);
    if (input.type === 'burst') return pressKeys(app, input.text);
    return app.tell('A paste goes only into a text field.', 'warning');
  }

  return (input) => {
    app.set({ notice: null, lastKey: { at: Date.now(), isHere: true } });
    recordKey(app.state.project);
    void app.attempt(() => route(input));
  };
}

function pressKey(app: App, key: string): unknown {
  if (CHOOSING_KEYS.includes(key) && isChoosing(app.state)) return;
  const checkpoint = checkpointOf(app.state);
  const answer = checkpoint && answerFor(app, checkpoint, key);
  const action = actionOf(key);
  return answer ? answer() : action && perform(app, action);
}

/** Keys that arrive together may be a paste from a terminal that does not mark one, so they decide nothing. */
async function pressKeys(app: App, text: string): Promise<void> {
  const keys = [...text].map(nameOf);
  const isOneOf = (actions: KeyAction[], key = '') => actions.some((action) => action === actionOf(key));
  const looking = keys.findIndex((key) => !isOneOf(ONLY_LOOKS, key));
  const refuse = () => app.tell('Several keys came at once, so they were taken for a paste and ignored.', 'warning');
  if (looking !== -1 && !isOneOf(OPENS_A_FIELD, keys[looking])) return refuse();
  for (const key of looking === -1 ? keys : keys.slice(0, looking + 1)) {
    // On a reading's card, this key is an answer and opens no field.
    if (actionOf(key) === 'comment' && mainContentOf(app.state).type === 'reading') return refuse();
    void app.attempt(() => pressKey(app, key));
    await afterRender();
  }
  if (looking === -1) return;
  const rest = text.slice(looking + 1);
  // The text of these fields sets an agent to work, so an Enter in the same burst must not send it unseen.
  const waits = isOneOf(['revise', 'comment', 'ask'], keys[looking]);
  await inputInPrompt(app, waits ? { type: 'paste', text: rest.trimEnd() } : { type: 'burst', text: rest });
}
