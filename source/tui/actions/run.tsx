import { limitsOf } from '../../config/limits.ts';
import { isAboutOwnPulls, unfinishedRun } from '../../model/state.ts';
import { changeDeskMemory } from '../../storage/seen.ts';
import { formatTokens, formatUsd, parseTokens, parseUsd } from '../../text/quantities.ts';
import type { App } from '../app.ts';
import { Paragraph, Row } from '../components/text.tsx';
import type { StartRequest } from '../controls.ts';
import { keyOf } from '../keys.ts';
import { unseenOfRun } from '../store/desk.ts';
import { laneKeys, markedFeature, optionsOf, runningSteps } from '../store/selectors.ts';
import type { Mode } from '../store/state.ts';

const MAY_MISS_LUCY = `Peter may be next. For a change that Lucy must make, comment with ${keyOf('comment')} instead.`;

type StartWith = Omit<StartRequest, 'flags'>;

/** Starts or resumes, and turns the screen to the run. */
export async function launch(app: App, request: StartWith = {}): Promise<void> {
  const { alive, busy, focus } = app.state;
  if (alive || busy) return;
  app.set({ selected: null, transcriptTop: null, overlay: null, focus: focus === 'desk' ? 'board' : focus });
  await startRunner(app, request);
}

export async function startRunner(app: App, request: StartWith): Promise<void> {
  const { alive, busy, flags, project } = app.state;
  if (alive || busy || app.closing.signal.aborted) return;
  // The state forgets a run's own notes when the next run begins, so the unseen ones are saved for the desk.
  const carried = unseenOfRun(app.state);
  if (carried.length > 0) app.set({ deskMemory: changeDeskMemory(project, () => ({ carried })) });
  const starting = app.whileBusy('Starting…', () => app.controls.start({ ...request, flags }));
  app.starting = Promise.allSettled([starting]);
  await starting;
}

export async function runTestPhase(app: App): Promise<void> {
  const { alive, state } = app.state;
  if (alive) return app.tell('A run is under way. The test phase can be started once it has stopped.');
  if (state.run?.phase === 'plan' || !app.state.board) return app.tell('There is nothing to test yet.');
  const what = isAboutOwnPulls(state.run)
    ? 'Amy tries each open pull request, and the result goes in its body.'
    : 'Amy tries the result as a user would, and Lucy fixes what she finds.';
  const body = <Row as="muted">{what}</Row>;
  if (await app.confirm('Run the test phase?', body, 'start it')) await launch(app, { sequel: 'test' });
}

export async function saveAndExit(app: App): Promise<void> {
  await app.starting;
  await app.refresh();
  if (app.state.alive) {
    const stop = () => app.controls.send({ type: 'stop' });
    app.farewell = (await app.whileBusy('Stopping the agents and saving…', stop)).message;
  }
  app.terminal.exit();
}

export async function detach(app: App): Promise<void> {
  await app.starting;
  if (app.state.backToList) app.state.backToList();
  else if (app.state.alive)
    app.farewell = 'The run goes on. `harness tui` shows it again, and `harness stop` stops it.';
  app.terminal.exit();
}

export async function togglePause(app: App): Promise<void> {
  const { alive, state } = app.state;
  if (!alive) return app.tell('Nothing is running.');
  const paused = !state.runner?.paused;
  await app.send(
    { type: 'pause', paused },
    paused ? `Pausing after this turn. ${keyOf('pause')} goes on.` : 'Going on.',
  );
}

/** A message for one turn goes to the marked feature, if that is at work. A standing one does if it was picked. */
export function writeMessage(app: App): void {
  const { state } = app;
  const marked = markedFeature(state);
  const feature = marked && laneKeys(state).includes(marked.key) ? marked : null;
  const hasTurn = runningSteps(state).some(
    (step) => step.actor !== 'gates' && (!feature || step.feature === feature.key),
  );
  const mode = (label: string, about: typeof feature, once: boolean, interrupt = false): Mode => ({
    title: `Message to ${once ? 'the next agent' : 'every agent'}${about ? ` on ${about.id}` : ''}`,
    label,
    body: about && once && !interrupt && <Paragraph as="muted">{MAY_MISS_LUCY}</Paragraph>,
    submit: (text) => app.send({ type: 'say', text, feature: about?.key ?? null, interrupt, once }),
  });
  const picked = state.selected && feature;
  app.prompt({
    title: 'Message',
    modes: [
      mode('send for the next turn', feature, true),
      ...(hasTurn ? [mode('interrupt this turn', feature, true, true)] : []),
      mode(picked ? `keep for every turn on ${picked.id}` : 'keep for every turn of the run', picked, false),
    ],
  });
}

export function changeBudget(app: App): void {
  const { tokens, usd } = limitsOf(optionsOf(app.state), app.state.config);
  const mode: Mode = {
    label: 'set the cap',
    body: (
      <Row as="muted">{`The cap is ${formatTokens(tokens)} tokens${usd === null ? '' : ` and ${formatUsd(usd)}`}.`}</Row>
    ),
    placeholder: 'tokens, such as 2M, or dollars, such as $40',
    submit: (text) => setCap(app, text),
  };
  app.prompt({ title: 'Change the budget', isOneLine: true, modes: [mode] });
}

async function setCap(app: App, text: string): Promise<void> {
  const caps = text.startsWith('$') ? { tokens: null, usd: parseUsd(text) } : { tokens: parseTokens(text), usd: null };
  const { tokens, usd } = caps;
  if (tokens === null && usd === null)
    throw new Error(`Expected tokens such as 2M, or dollars such as $40, and got "${text}".`);
  const said = `The cap is now ${tokens === null ? formatUsd(usd) : `${formatTokens(tokens)} tokens`}.`;
  if (unfinishedRun(app.state.state)) await app.send({ type: 'budget', ...caps }, said);
  else app.tell(said);
  app.set({ flags: { ...app.state.flags, ...(tokens === null ? { budgetUsd: usd } : { budgetTokens: tokens }) } });
}
