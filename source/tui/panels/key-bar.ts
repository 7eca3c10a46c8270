import { choicesAt } from '../../model/checkpoints.ts';
import { statusOf, workOn } from '../../model/features.ts';
import { nextMove } from '../dialogs/start.ts';
import { hint, keyBar, keyHint } from '../keys.ts';
import { checkpointOf, markedFeature, type Scene } from '../scene.ts';
import { type Line, span } from '../text/line.ts';

/** The keys that matter now, the most needed first. */
export function keyBarLine(scene: Scene, isCovered: boolean): Line {
  const { dialog, alive, size } = scene;
  const bar = (hints: (Line | false)[], always: Line[]) => [span(' '), ...keyBar(hints, always, size.width - 2)];
  if (dialog?.type === 'menu') return bar([hint('enter', 'choose')], [hint('back', 'cancel')]);
  if (dialog) {
    const [mode, other] = dialog.modes;
    const switching = other !== undefined && hint('nextPanel', other.label);
    return bar([hint('enter', mode?.label), switching, keyHint('Ctrl-J', 'new line')], [hint('back', 'cancel')]);
  }

  const checkpoint = checkpointOf(scene);
  const answers = (checkpoint ? choicesAt(checkpoint) : []).map(({ choice }) =>
    hint(choice, checkpoint?.kind === 'question' && choice === 'approve' ? 'answer' : undefined),
  );
  if (isCovered) {
    const reading = [hint('down', 'scroll'), hint('nextSection', 'next section'), hint('search')];
    return bar([...(size.height < 18 ? answers : []), ...reading], [hint('back', 'close')]);
  }
  const leaving = [...(alive ? [hint('stop')] : []), hint('detach', alive ? 'detach' : 'quit'), hint('help')];
  const hints = [...(checkpoint ? answers : steering(scene)), ...browsing(scene)];
  return bar(hints, size.width >= 70 ? leaving : leaving.slice(checkpoint ? -1 : -2));
}

function steering(scene: Scene): Line[] {
  if (scene.alive) return [hint('message'), hint('pause', scene.state.run?.paused ? 'go on' : 'pause')];
  const move = nextMove(scene);
  return [hint('enter', move === 'idea' ? 'new idea' : move)];
}

function browsing(scene: Scene): (Line | false)[] {
  const { state, alive, query, filter, focus, selected } = scene;
  if (!scene.board && !state.run) return [hint('budget')];
  const feature = markedFeature(scene);
  const evidence = feature && workOn(scene, feature.key);
  return [
    query !== '' && hint('nextMatch'),
    query + filter !== '' && hint('back', 'clear'),
    feature !== undefined && statusOf(feature, state) === 'blocked' && hint('retry'),
    Boolean(evidence?.work) && hint('diff'),
    hint('search'),
    hint('nextPanel'),
    feature !== undefined && hint('details'),
    evidence?.stage === 'landed' && hint('undo'),
    alive && selected !== null && query + filter === '' && hint('back', 'follow the run'),
    focus === 'main' && hint('expand'),
    hint('add'),
    hint('edit'),
    hint('budget'),
    hint('zoom'),
  ];
}
