// Which keys the key bar offers, the most needed first.

import { choicesAt } from '../../model/checkpoints.ts';
import { statusOf, workOn } from '../../model/features.ts';
import { hintOf, type KeyAction, keyOf } from '../keys.ts';
import type { Size } from '../text/line.ts';
import { deskOf } from './desk.ts';
import { mainContentOf } from './main-content.ts';
import { checkpointOf, deskItemOf, featureAtHand, focusOf, hasChanges, nextMove } from './selectors.ts';
import type { AppState, Prompt } from './state.ts';

/** A key's name and what it does. It is a string so that a selector can tell that nothing changed. */
export type KeyOffer = `${string}\t${string}`;
type Offers = (KeyOffer | false)[];

const ROOMY: Size = { width: 70, height: 18 };

const offer = (action: KeyAction, words = hintOf(action)): KeyOffer => `${keyOf(action)}\t${words}`;

export function offeredKeys(app: AppState, size: Size): KeyOffer[] {
  return offersFor(app, size).filter((entry) => entry !== false);
}

/** The keys that lead out of the screen, which stay on the bar when the others do not fit. */
export function leavingKeys(app: AppState, { width }: Size): KeyOffer[] {
  const { dialog, overlay, alive } = app;
  if (dialog) return [offer('back', 'cancel')];
  if (overlay) return [offer('back', 'close')];
  const detaching = offer('detach', (app.backToList && 'projects') || (alive ? 'detach' : 'quit'));
  const leaving = [...(alive ? [offer('stop')] : []), detaching, offer('help')];
  const isCrowded = focusOf(app) === 'desk' ? width < 1.5 * ROOMY.width : width < ROOMY.width && checkpointOf(app);
  if (isCrowded) return leaving.slice(-1);
  return width < ROOMY.width ? leaving.slice(-2) : leaving;
}

function offersFor(app: AppState, { height }: Size): Offers {
  const { dialog, overlay } = app;
  if (dialog) return dialog.type === 'menu' ? [offer('enter', 'choose')] : inPrompt(dialog);
  if (mainContentOf(app).type === 'reading')
    return [offer('seen', 'yes'), offer('comment', 'no, the other'), offer('diff'), offer('ask'), offer('nextPanel')];
  if (overlay) return [...(height < ROOMY.height ? answers(app) : []), ...inOverlay(app)];
  if (focusOf(app) === 'desk')
    return [offer('enter'), ...reviewing(app), offer('page'), offer('nextPanel'), offer('add')];
  return [...(checkpointOf(app) ? answers(app) : steering(app)), ...browsing(app)];
}

function inPrompt({ modes: [mode, other], isOneLine }: Prompt): Offers {
  return [offer('enter', mode?.label), !!other && offer('nextPanel', other.label), !isOneLine && 'Ctrl-J\tnew line'];
}

function inOverlay(app: AppState): Offers {
  const { overlay, query } = app;
  const isDiff = overlay?.type === 'diff';
  const isWork = isDiff || overlay?.type === 'details' || (overlay?.type === 'text' && !!deskItemOf(app));
  return [
    query !== '' && offer('nextMatch'),
    offer('down', isDiff ? 'next line' : 'scroll'),
    ...(isWork ? reviewing(app) : []),
    offer('nextSection', isDiff ? 'next file' : 'next section'),
    offer('search'),
  ];
}

function answers(app: AppState): Offers {
  const checkpoint = checkpointOf(app);
  return (checkpoint ? choicesAt(checkpoint) : []).map(({ choice }) =>
    offer(choice, checkpoint?.kind === 'question' && choice === 'approve' ? 'answer' : undefined),
  );
}

function steering(app: AppState): Offers {
  if (app.alive) return [offer('message'), offer('pause', app.state.runner?.paused ? 'go on' : 'pause')];
  const move = nextMove(app);
  return [offer('enter', move === 'idea' ? 'new idea' : move)];
}

function reviewing(app: AppState): Offers {
  const feature = featureAtHand(app);
  const item = deskItemOf(app);
  return [
    !!feature && statusOf(feature, app.state) === 'blocked' && offer('retry'),
    offer('comment'),
    !!item && offer('seen', item.isSeen ? 'unseen' : 'seen'),
    !!feature && offer('ask'),
    hasChanges(app, feature?.key) && offer('shell'),
    !!feature && workOn(app, feature.key)?.stage === 'landed' && offer('undo'),
  ];
}

function browsing(app: AppState): Offers {
  const { state, alive, query, filter, focus, selected } = app;
  if (!app.board && !state.run) return [offer('budget')];
  const feature = featureAtHand(app);
  const status = feature && (feature.cancelled ? 'cancelled' : statusOf(feature, state));
  const isPicked = selected !== null && focus === 'board';
  const editing = [offer('reword'), offer('moveUp'), offer('moveDown'), offer('drop')];
  return [
    query !== '' && offer('nextMatch'),
    query + filter !== '' && offer('back', 'clear'),
    (status === 'blocked' || status === 'cancelled') && offer('retry'),
    hasChanges(app, feature?.key) && offer('diff'),
    deskOf(app).some(({ isSeen }) => !isSeen) && offer('desk'),
    ...(isPicked && status === 'pending' ? editing : []),
    isPicked && status === 'in_progress' && offer('reword'),
    isPicked && offer('comment'),
    offer('search'),
    offer('nextPanel'),
    !!feature && offer('details'),
    !!feature && workOn(app, feature.key)?.stage === 'landed' && offer('undo'),
    alive && selected !== null && query + filter === '' && offer('back', 'follow the run'),
    focus === 'main' && offer('expand'),
    offer('add'),
    offer('edit'),
    offer('budget'),
    offer('zoom'),
  ];
}
