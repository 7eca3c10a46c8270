import type { RunOptions } from '../../model/options.ts';
import type { Field } from '../input/field.ts';
import type { Line } from '../text/line.ts';
import type { Role, Theme } from '../theme.ts';
import type { ScrollPosition } from '../transcript/scroll.ts';

export const PANELS = ['board', 'main', 'budget'] as const;

export interface MenuItem {
  key: string;
  label: string;
}

/** A question that is answered with one key. */
export interface Menu {
  type: 'menu';
  title: string;
  lines: Line[];
  choices: MenuItem[];
  /** Null if the user backed out. */
  close(key: string | null): void;
}

/** A question that is answered with text. */
export interface Prompt {
  type: 'prompt';
  title: string;
  /** What Enter does. Tab goes round them, and the first is in force. */
  modes: Mode[];
  field: Field;
  onEdit?(text: string): void;
  onCancel?(): void;
}

export interface Mode {
  label: string;
  lines?: Line[];
  placeholder?: string;
  submit(text: string): unknown;
}

/** What covers the panels until Esc. */
export type Overlay =
  | { type: 'text'; title: string; lines: Line[] }
  | { type: 'details'; key: string }
  | { type: 'evidence' }
  | { type: 'help' };

/** What the user has done to this screen. None of it outlives the TUI. */
export interface View {
  theme: Theme;
  /** The command line's, with the budget and the branch as chosen here. */
  flags: Partial<RunOptions>;
  focus: (typeof PANELS)[number];
  zoomed: boolean;
  /** Null follows whatever is running. */
  selected: { key: string; at: number } | null;
  filter: string;
  query: string;
  /** Null follows the transcript's end. */
  transcriptTop: ScrollPosition | null;
  pageTop: number;
  expanded: boolean;
  overlay: Overlay | null;
  dialog: Menu | Prompt | null;
  /** The choice that Enter takes, in a menu or at a checkpoint. */
  cursor: number;
  notice: { text: string; role: Role } | null;
  /** What is being waited for, such as the runner's start. */
  busy: string | null;
  /** The checked-out branch, once git has said. */
  branch: string | null;
  /** When the user last pressed a key, and whether that was in this TUI. */
  seen: { at: number; isHere: boolean };
}

export function firstView(theme: Theme, flags: Partial<RunOptions>, seenAt: number): View {
  return {
    theme,
    flags,
    focus: 'board',
    zoomed: false,
    selected: null,
    filter: '',
    query: '',
    transcriptTop: null,
    pageTop: 0,
    expanded: false,
    overlay: null,
    dialog: null,
    cursor: 0,
    notice: null,
    busy: null,
    branch: null,
    seen: { at: seenAt, isHere: false },
  };
}
