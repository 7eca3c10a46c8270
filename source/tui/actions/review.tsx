// What the user does with finished work: look at it, comment on it, ask about it and try it.

import { configToRunUnder } from '../../client/snapshot.ts';
import { messageOf } from '../../errors.ts';
import type { AppToTry } from '../../evidence/try-app.ts';
import type { Feature } from '../../model/board.ts';
import { statusOf, workOn } from '../../model/features.ts';
import { unfinishedRun } from '../../model/state.ts';
import { type CodeLine, describeComment } from '../../model/steering.ts';
import { changeDeskMemory } from '../../storage/seen.ts';
import { oneLine } from '../../text/printable.ts';
import type { App } from '../app.ts';
import { Paragraph } from '../components/text.tsx';
import { keyOf } from '../keys.ts';
import { type DeskItem, deskOf } from '../store/desk.ts';
import { mainContentOf, viewOfItem } from '../store/main-content.ts';
import { deskItemOf, featureAtHand, hasChanges, isSnapshot, nextMove } from '../store/selectors.ts';
import type { Mode, SideNote } from '../store/state.ts';
import { addWork } from './add.tsx';
import { requireFeature } from './board.tsx';
import { startRunner } from './run.tsx';

export function goToDesk(app: App): void {
  if (deskOf(app.state).length === 0) app.tell('Nothing needs your eyes.');
  else app.set({ focus: 'desk', overlay: null, query: '' });
}

export function openDeskItem(app: App): void {
  const item = deskItemOf(app.state);
  if (item) app.set({ overlay: viewOfItem(app.state, item) });
}

export async function openPage(app: App): Promise<void> {
  if (app.state.busy) return;
  const { file, isOpened } = await app.whileBusy('Writing the page…', () => app.controls.showPage());
  if (isOpened) return app.tell(`Opened ${file} in your browser.`);
  // This stays until the next key, so that the path can be copied.
  app.set({ notice: { text: `No browser can be opened from here. The page is ${file}`, role: 'accent' } });
}

/** A seen item sinks below the unseen ones, so the cursor is then on the next. */
export function toggleSeen(app: App): void {
  const item = deskItemOf(app.state);
  if (isCardHidden(app)) openDeskItem(app);
  else if (item) markSeen(app, item);
  else goToDesk(app);
}

/** A reading's card takes the keys that answer it. If one gets this far, the screen is too small to show the card. */
function isCardHidden({ state }: App): boolean {
  return mainContentOf(state).type === 'reading';
}

export async function answerReading(app: App, feature: string, number: number, isMeant: boolean): Promise<void> {
  const known = new Set(deskOf(app.state).map(({ id }) => id));
  const { features: [followUp] = [] } = await app.send({ type: 'meant', feature, number, isMeant });
  app.set({ overlay: null });
  if (!followUp) return;
  // The user need not be told of the amendment that they have just made.
  const amended = deskOf(app.state).find(
    ({ id, key, kind }) => kind === 'amended' && key === feature && !known.has(id),
  );
  if (amended) markSeen(app, amended);
  const builder = app.state.alive ? '' : ` ${keyOf('enter')} on the board builds it.`;
  app.tell(`The other reading is now the feature ${followUp}.${builder}`);
}

function markSeen(app: App, item: DeskItem): void {
  const deskMemory = changeDeskMemory(app.state.project, ({ seen }) => ({
    seen: [...seen.filter((id) => id !== item.id), ...(item.isSeen ? [] : [item.id])],
  }));
  app.set({ deskMemory, overlay: null });
  const items = deskOf(app.state);
  const lastUnseen = items.findLastIndex(({ isSeen }) => !isSeen);
  if (item.isSeen) app.set({ deskCursor: items.findIndex(({ id }) => id === item.id) });
  else if (lastUnseen !== -1) app.set({ deskCursor: Math.min(app.state.deskCursor, lastUnseen) });
  else {
    app.set({ focus: 'board', deskCursor: 0 });
    app.tell(`You have seen it all. ${keyOf('desk')} goes back to the list.`);
  }
}

const describePlace = ({ id }: Feature, at: CodeLine | null) => (at ? `${at.path}:${at.line}` : id);

export function commentOn(app: App, at: CodeLine | null = null): void {
  const item = deskItemOf(app.state);
  if (isCardHidden(app)) openDeskItem(app);
  // An item about the whole run has no feature to comment on, so the comment becomes new work.
  else if (item && !featureAtHand(app.state)) addWork(app, `Fix this: ${item.text}`);
  else writeComment(app, requireFeature(app), at);
}

function writeComment(app: App, feature: Feature, at: CodeLine | null): void {
  const { state } = app;
  const isLanded = statusOf(feature, state.state) === 'completed';
  const body = (
    <Paragraph as="muted">
      {isLanded
        ? `${feature.id} has landed, so this becomes a follow-up feature. Lucy writes it, and Peter checks it.`
        : 'Lucy must deal with it, and Peter checks that she has.'}
    </Paragraph>
  );
  const mode = (label: string, starts: boolean): Mode => ({
    label,
    body,
    placeholder: 'What should change?',
    submit: (text) => sendComment(app, feature, { text, at }, starts),
  });
  // A runner would build every open feature, so "fix it now" is offered only when no other work is open.
  const canStart = !state.alive && nextMove(state) === 'idea' && state.state.run !== null;
  const modes = canStart ? [mode('have it fixed now', true), mode('save it for later', false)] : [mode('send', false)];
  app.prompt({ title: `Comment on ${describePlace(feature, at)}`, modes });
}

async function sendComment(app: App, { key }: Feature, comment: Pick<SideNote, 'text' | 'at'>, starts: boolean) {
  const { message, features: [followUp] = [] } = await app.send({ type: 'comment', feature: key, ...comment });
  const reply = followUp ? `This is now the feature ${followUp}.` : message;
  app.set({ remarks: [...app.state.remarks, { key, ...comment, reply }] });
  if (followUp) app.tell(`Your comment is now the feature ${followUp}.`);
  if (!starts) return;
  // The comment is stored by now, so a failure here must not bring its field back.
  await app.attempt(async () => {
    await startRunner(app, unfinishedRun(app.state.state) ? {} : { sequel: 'follow_up' });
    app.set({ overlay: null });
    app.tell(`Lucy is starting on your comment${followUp ? `, as ${followUp}` : ''}.`);
  });
}

export function askAbout(app: App, at: CodeLine | null = null): void {
  const feature = requireFeature(app);
  const mode: Mode = {
    label: 'ask',
    body: (
      <Paragraph as="muted">Lucy reads the code and answers here. It costs one turn, and changes nothing.</Paragraph>
    ),
    placeholder: 'Your question',
    submit: (text) => ask(app, { key: feature.key, at, text, reply: 'Lucy is reading…' }),
  };
  app.prompt({ title: `Ask about ${describePlace(feature, at)}`, modes: [mode] });
}

async function ask(app: App, question: SideNote): Promise<void> {
  const { key, at } = question;
  const shown = mainContentOf(app.state);
  const isInView = 'key' in shown && shown.key === key && (at !== null || shown.type === 'details');
  app.set({ remarks: [...app.state.remarks, question], ...(!isInView && { overlay: { type: 'details', key } }) });
  const reply = await app.controls.ask(key, describeComment(question), app.closing.signal).then(
    (answer) => `Lucy: ${answer}`,
    (error) => `No answer: ${messageOf(error)}`,
  );
  app.set({ remarks: app.state.remarks.map((remark) => (remark === question ? { ...remark, reply } : remark)) });
  await app.refresh();
}

export async function tryFeature(app: App): Promise<void> {
  const { state } = app;
  const { project } = state;
  const { key, id } = requireFeature(app);
  const commit = hasChanges(state, key) && workOn(state, key)?.work?.commit;
  if (!commit) return app.tell(`${id} has no changes to try yet.`);
  const { openWork } = await import('../../workspace/read-work.ts');
  const { openScratchLane } = await import('../../workspace/lanes/scratch.ts');
  const { openShell, setUpOnTerminal } = await import('../../workspace/shell.ts');
  await app.refresh();
  const config = await configToRunUnder(app.state, state.flags);
  const { setup, start } = config;
  const choice = start ? await app.choose(howToTry(id, start)) : 's';
  if (choice === null) return;
  const purpose = choice === 'a' ? 'try' : 'shell';
  const { lane, remove } = await app.whileBusy(`Copying the code of ${id}…`, async () => {
    const { repository } = await openWork(project, isSnapshot(state));
    const warn = (text: string) => app.tell(text, 'warning');
    const scratch = await openScratchLane(project, repository, { purpose, config: () => config, warn });
    await scratch.lane.checkOut(commit);
    return scratch;
  });
  if (start && purpose === 'try') return await showApp(app, { lane, feature: id, setup, start }).finally(remove);

  const about = { feature: id, lane: 0 };
  await app.terminal.lend(async () => {
    if (setup) await setUpOnTerminal(lane, setup, about);
    process.stdout.write(`This is a scratch copy of the project as of ${oneLine(id)}. Type exit to go back.\n`);
    await openShell(lane, about);
  });
  await app.refresh();
  if (!(await remove())) app.tell(`You changed files in the copy, so it is kept: ${lane.directory}`, 'warning');
}

function howToTry(id: string, start: string) {
  return {
    title: `Try ${id}`,
    body: <Paragraph as="muted">Either one works in a scratch copy of its code.</Paragraph>,
    choices: [
      { key: 'a', label: `Start the app: ${oneLine(start)}` },
      { key: 's', label: 'Open a shell' },
    ],
  };
}

/** The app has the terminal until Ctrl-C. */
async function showApp(app: App, what: Omit<AppToTry, 'signal'>): Promise<void> {
  const { tryApp } = await import('../../evidence/try-app.ts');
  const interrupted = new AbortController();
  const interrupt = () => interrupted.abort();
  process.on('SIGINT', interrupt);
  try {
    await app.terminal.lend(() =>
      tryApp({ ...what, signal: AbortSignal.any([interrupted.signal, app.closing.signal]) }),
    );
  } finally {
    process.off('SIGINT', interrupt);
  }
}
