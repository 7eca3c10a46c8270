import { describeProblem } from '../errors.ts';
import { isDropped, type Scope } from '../model/features.ts';
import type { State } from '../model/state.ts';
import { boardWarnings, type ParsedBoard } from '../tasks/read-board.ts';
import { oneLine } from '../text/printable.ts';
import { firstOf } from '../text/quantities.ts';

/** All that a board holds and a run will not do, so that no task goes missing unsaid. */
export function describeLeftOutTasks(
  board: ParsedBoard,
  { sprint, tag, state }: Scope & { state?: State },
  limit = 5,
): string[] {
  const open = board.entries.filter(({ feature }) => feature.status !== 'completed');
  const isChosen = (id: string) => id === (sprint ?? tag ?? id);
  const held = open.flatMap(({ feature, item }) => {
    const why = item.state.held ?? (state && isDropped(feature, state) && 'dropped');
    return why && isChosen(feature.sprint) ? `${feature.id} (${why})` : [];
  });
  const others = new Set(
    open.flatMap(({ feature }) => (feature.held || isChosen(feature.sprint) ? [] : feature.sprint)),
  );
  const lines = firstOf(boardWarnings(board).map(describeProblem), limit);
  if (held.length > 0) lines.push(`Not run: ${firstOf(held, limit).join(', ')}.`);
  if (sprint === null && others.size > 0)
    lines.push(`The current tag is ${tag}. --sprint runs another: ${firstOf([...others], limit).join(', ')}.`);
  return lines.map(oneLine);
}
