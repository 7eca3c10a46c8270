import { CHECKPOINT_KEYS } from '../reports/checkpoint-prompt.ts';

interface Binding {
  keys: string[];
  /** For the key bar. */
  hint: string;
  /** For the help and the manual. */
  does: string;
}

const bind = (keys: string, hint: string, does: string): Binding => ({ keys: keys.split(' '), hint, does });

/** Every key, by heading. The key bar, the help and the table in docs/tui.md all come from here. */
export const KEYS = {
  Checkpoints: {
    approve: bind(CHECKPOINT_KEYS.approve, 'approve', 'Approve, or type an answer'),
    unattended: bind(CHECKPOINT_KEYS.unattended, "don't ask again", 'Approve, and go on unattended'),
    skip: bind(CHECKPOINT_KEYS.skip, 'skip', 'Skip'),
    revise: bind(CHECKPOINT_KEYS.revise, 'revise', 'Revise, with a note'),
    option: bind('1-9', 'choose', 'Choose an answer; so do ↑ ↓ Enter'),
    evidence: bind('v', 'evidence', 'View the plan or the evidence'),
  },
  'The run': {
    enter: bind('Enter', 'open', 'Start, resume, or open the selection'),
    message: bind('m', 'message', 'Message the persona, or interrupt'),
    withdraw: bind('M', 'withdraw', 'Withdraw your messages'),
    pause: bind('p', 'pause', 'Pause after this turn, or go on'),
    budget: bind('b', 'budget', 'Change the budget'),
    branch: bind('B', 'branch', "Land on the board's own branch"),
    pullRequest: bind('P', 'pull request', 'Pull request; or where work lands'),
    test: bind('T', 'test', 'Run the test phase'),
    stop: bind('x Ctrl-C', 'save and exit', 'Stop the agents, save and exit'),
    detach: bind('q', 'detach', 'Detach; the run goes on'),
  },
  Reviewing: {
    desk: bind('w', 'needs your eyes', 'Go to what needs your eyes'),
    seen: bind('.', 'seen', 'Mark it as seen, or as unseen'),
    diff: bind('d', 'diff', "Show the feature's diff"),
    details: bind('i', 'details', 'Show criteria, evidence, findings'),
    comment: bind('c', 'comment', 'Comment on the line or the feature'),
    ask: bind('Q', 'ask', 'Ask Lucy about it'),
    shell: bind('!', 'try it', 'Try it: the app, or a shell'),
    page: bind('O', 'web page', 'Open the evidence in your browser'),
    undo: bind('u', 'undo', 'Undo a landed feature'),
  },
  'The board': {
    add: bind('+', 'new', 'Add an idea, a change or a feature'),
    reword: bind('E', 'reword', 'Reword the feature and its criteria'),
    moveDown: bind('J', 'move down', 'Move the feature down'),
    moveUp: bind('K', 'move up', 'Move the feature up'),
    drop: bind('D', 'drop', 'Drop the feature'),
    retry: bind('R', 'retry', 'Retry a blocked or dropped feature'),
    edit: bind('e', 'edit', 'Edit the plan or board in $EDITOR'),
  },
  Moving: {
    down: bind('j ↓', 'down', 'Move down'),
    up: bind('k ↑', 'up', 'Move up'),
    pageDown: bind('PgDn Space', 'page', 'Move a page down'),
    pageUp: bind('PgUp', 'page up', 'Move a page up'),
    top: bind('g Home', 'top', 'Go to the top'),
    bottom: bind('G End', 'follow', 'Go to the end, and follow it'),
    nextSection: bind('] →', 'next file', 'Go to the next file or heading'),
    previousSection: bind('[ ←', 'previous file', 'Go to the previous file or heading'),
    search: bind('/', 'search', 'Search the text, or filter the board'),
    nextMatch: bind('n', 'next match', 'Go to the next match'),
    previousMatch: bind('N', 'previous match', 'Go to the previous match'),
    back: bind('Esc', 'back', 'Close, or clear search and selection'),
  },
  'The screen': {
    nextPanel: bind('Tab', 'panel', 'Go to the next panel'),
    zoom: bind('z', 'zoom', 'Zoom the panel'),
    expand: bind('o', 'output', 'Show or hide tool and gate output'),
    theme: bind('t', 'theme', 'Go to the next theme'),
    redraw: bind('Ctrl-L', 'redraw', 'Draw the screen again'),
    suspend: bind('Ctrl-Z', 'suspend', 'Suspend; fg comes back'),
    help: bind('?', 'help', 'Show this help'),
  },
};

type NamesOf<T> = T extends unknown ? keyof T : never;
export type KeyAction = NamesOf<(typeof KEYS)[keyof typeof KEYS]>;

export const MOVES: KeyAction[] = [
  ...(['down', 'up', 'pageDown', 'pageUp', 'top', 'bottom'] as const),
  ...(['nextSection', 'previousSection', 'nextMatch', 'previousMatch'] as const),
];

const BINDINGS: Record<KeyAction, Binding> = Object.assign({}, ...Object.values(KEYS));

export function actionOf(key: string): KeyAction | undefined {
  return (Object.keys(BINDINGS) as KeyAction[]).find((action) => BINDINGS[action].keys.includes(key));
}

export function keyOf(action: KeyAction): string {
  return BINDINGS[action].keys[0] ?? '';
}

export function hintOf(action: KeyAction): string {
  return BINDINGS[action].hint;
}
