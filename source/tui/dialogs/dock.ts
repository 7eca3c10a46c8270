import { fieldLines } from '../input/field.ts';
import { hint, keyBar } from '../keys.ts';
import type { PanelContent } from '../panels/panel.tsx';
import { checkpointOf, type Scene } from '../scene.ts';
import type { MenuItem, Prompt } from '../stores/view.ts';
import { around, joined, type Line, muted, type Size, span, wrap, wrapAll } from '../text/line.ts';
import type { Role } from '../theme.ts';
import { checkpointDock } from './checkpoint.ts';
import { startDock } from './start.ts';

/** The box at the foot of the screen, which says what the user can decide now. */
export interface Dock {
  title: string;
  note?: string;
  edge: Role;
  lines: Line[];
  choices?: MenuItem[];
  hasCursor?: boolean;
  hints?: (Line | false)[];
}

const FIELD_ROWS = 6;
/** What the panels above keep: a border and two rows on a small screen, more on a usual one. */
const keptForPanels = (height: number) => (height < 16 ? 4 : 9);

/** `room` is all that lies between the status line and the key bar. */
export function dockContent(scene: Scene, room: Size, isCovered: boolean): (PanelContent & { edge: Role }) | null {
  const { dialog, alive, busy, cursor } = scene;
  const checkpoint = checkpointOf(scene);
  const width = room.width - 4;
  const polite = { width, height: room.height - 2 - keptForPanels(room.height) };
  const urgent = room.height < 16 ? { width, height: room.height - 2 } : polite;

  if (dialog?.type === 'prompt') return promptContent(dialog, urgent);
  if (dialog) return fit({ ...dialog, edge: 'focus', hasCursor: true }, cursor, urgent);
  if (checkpoint && !isCovered) return fit(checkpointDock(scene, checkpoint), cursor, urgent);
  if (polite.height < 1) return null;
  if (checkpoint && room.height >= 16) return fit(inBrief(checkpointDock(scene, checkpoint)), 0, polite);
  return alive || busy || isCovered ? null : fit(startDock(scene), 0, scene.board ? polite : urgent);
}

function inBrief({ title, edge, choices = [] }: Dock): Dock {
  const keys = choices.map(({ key, label }) => [span(key, 'key'), span(` ${label.split(':')[0]}`)]);
  return { title, edge, lines: [joined(keys, '   ')] };
}

/** When room is short the hints go first, since the key bar has them too; then text and choices share what is left. */
function fit({ title, note, edge, lines, choices = [], hasCursor, hints }: Dock, cursor: number, room: Size) {
  const text = wrapAll(lines, room.width);
  const menu = choices.map(({ key, label }, index) => {
    const isAtCursor = hasCursor && index === cursor;
    const [first = [], ...rest] = wrap([span(label, isAtCursor ? 'strong' : 'text')], room.width - 5);
    return [
      [span(`${isAtCursor ? '❯' : ' '} ${key}  `, 'key'), ...first],
      ...rest.map((row) => [span('     '), ...row]),
    ];
  });
  const menuRows = menu.flat();
  const textHeight = Math.min(text.length, Math.max(room.height - menuRows.length, Math.floor(room.height / 2)));
  const isCut = textHeight < text.length && hints !== undefined;
  const rows = [
    ...text.slice(0, textHeight),
    ...around(menuRows, menu.slice(0, cursor).flat().length, room.height - textHeight),
    ...(hints ? [[span('  '), ...keyBar(hints, [], room.width - 2)]] : []),
  ];
  return {
    title: [span(title, edge === 'focus' ? 'strong' : edge)],
    note: joined([isCut && hint('evidence', 'more'), note ? muted(note) : null]),
    edge,
    lines: rows.slice(0, room.height),
  };
}

function promptContent({ title, modes: [mode, other], field }: Prompt, room: Size): PanelContent & { edge: Role } {
  const height = Math.max(1, Math.min(FIELD_ROWS, room.height - 1));
  const typed = fieldLines(field, mode?.placeholder ?? '', { width: room.width, height });
  return {
    title: [span(title, 'strong')],
    note: mode && other ? [span(mode.label, 'accent')] : [],
    edge: 'focus',
    lines: [...wrapAll(mode?.lines ?? [], room.width).slice(0, Math.max(0, room.height - typed.length)), ...typed],
  };
}
