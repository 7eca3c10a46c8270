import type { ReactNode } from 'react';
import type { LiveSnapshot } from '../../client/subscribe.ts';
import type { RunOptions } from '../../model/options.ts';
import type { CodeLine } from '../../model/steering.ts';
import type { DeskMemory } from '../../storage/seen.ts';
import type { TranscriptFile } from '../../storage/transcripts.ts';
import type { MenuItem } from '../components/choices.tsx';
import type { Spot } from '../diff/rows.ts';
import type { Field } from '../input/field.ts';
import type { Theme, ThemeRole } from '../theme.ts';
import type { ScrollPosition } from '../transcript/scroll.ts';

/** All that a frame is drawn from. */
export interface AppState extends ProjectData, View {
  /** Shown in the status line. */
  label: string | null;
}

/** The project's snapshot, and what else the screen reads from its files. */
export interface ProjectData extends LiveSnapshot {
  /** A subscription covers the run, so its cost is only what the API would have charged. */
  isCostNotional: boolean;
  deskMemory: DeskMemory;
  transcripts: TranscriptFile[];
  /** Changes whenever a running step's transcript, or the plan, does. */
  streamStamp: string;
  /** This clock moves only while something on screen counts time, so that an idle screen is never drawn again. */
  now: number;
}

export const PANELS = ['board', 'main', 'budget', 'desk'] as const;
export type PanelName = (typeof PANELS)[number];

/** A question that is answered with one key. */
export interface Menu {
  type: 'menu';
  title: string;
  body: ReactNode;
  choices: MenuItem[];
  /** Null if the user backed out. */
  close(key: string | null): void;
}

/** A question that is answered with text. */
export interface Prompt {
  type: 'prompt';
  title: string;
  /** What Enter can do. Tab goes round them, and the first is in force. */
  modes: Mode[];
  field: Field;
  isOneLine?: boolean;
  onEdit?(text: string): void;
  onCancel?(): void;
}

export interface Mode {
  /** It is shown in place of the prompt's title. */
  title?: string;
  label: string;
  body?: ReactNode;
  placeholder?: string;
  submit(text: string): unknown;
}

/** What covers the panels until Esc. */
export type Overlay =
  | { type: 'diff'; key: string; start: Spot | null }
  | { type: 'details'; key: string }
  | { type: 'reading'; key: string; number: number }
  | { type: 'text'; title: string; markdown: string }
  | { type: 'evidence' }
  | { type: 'help' };

/** A comment or a question of the user's on the feature `key`, and what came of it. */
export interface SideNote {
  key: string;
  at: CodeLine | null;
  text: string;
  reply: string;
}

/** What the user has done to this screen. None of it outlives the TUI. */
export interface View {
  theme: Theme;
  /** The command line's flags, with the budget and the branch as they were chosen on screen. */
  flags: Partial<RunOptions>;
  focus: PanelName;
  zoomed: boolean;
  /** Null follows whatever is running. */
  selected: { key: string; at: number } | null;
  deskCursor: number;
  filter: string;
  query: string;
  /** Null follows the transcript's end. */
  transcriptTop: ScrollPosition | null;
  expanded: boolean;
  overlay: Overlay | null;
  dialog: Menu | Prompt | null;
  remarks: SideNote[];
  notice: { text: string; role: ThemeRole } | null;
  /** What is being waited for, such as the runner's start. */
  busy: string | null;
  /** The checked-out branch, once git has said. */
  branch: string | null;
  /** Set if the project was opened from the list of projects, to which detaching then goes back. */
  backToList: (() => void) | null;
  /** When the user last pressed a key, and whether that was in this TUI. */
  lastKey: { at: number; isHere: boolean };
}

export function firstView(theme: Theme, flags: Partial<RunOptions>, lastKeyAt: number): View {
  return {
    theme,
    flags,
    focus: 'board',
    zoomed: false,
    selected: null,
    deskCursor: 0,
    filter: '',
    query: '',
    transcriptTop: null,
    expanded: false,
    overlay: null,
    dialog: null,
    remarks: [],
    notice: null,
    busy: null,
    branch: null,
    backToList: null,
    lastKey: { at: lastKeyAt, isHere: false },
  };
}
