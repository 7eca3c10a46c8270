import { limitsOf } from '../../config/limits.ts';
import { withCapsInForce } from '../../config/terms.ts';
import { formatTokens, formatUsd, parseTokens, parseUsd } from '../../text/quantities.ts';
import type { App } from '../app.ts';
import type { StartRequest } from '../controls.ts';
import { laneKeys, markedFeature, optionsOf, runningSteps, unfinishedRun } from '../scene.ts';
import { muted } from '../text/line.ts';

export async function launch(app: App, answers: Omit<StartRequest, 'flags'> = {}): Promise<void> {
  const { alive, busy, flags } = app.scene;
  if (alive || busy || app.isClosed) return;
  app.set({ selected: null, transcriptTop: null, overlay: null });
  const starting = app.whileBusy('Starting…', () => app.options.controls.start({ ...answers, flags }));
  app.starting = Promise.allSettled([starting]);
  await starting;
}

export async function saveAndExit(app: App): Promise<void> {
  await app.starting;
  app.refresh();
  if (app.scene.alive) {
    const stop = () => app.options.controls.send({ type: 'stop' });
    app.farewell = (await app.whileBusy('Stopping the agents and saving…', stop)).message;
  }
  app.terminal.exit();
}

export async function detach(app: App): Promise<void> {
  await app.starting;
  if (app.scene.alive) app.farewell = 'The run goes on. `harness tui` shows it again, and `harness stop` stops it.';
  app.terminal.exit();
}

export async function togglePause(app: App): Promise<void> {
  const { alive, state } = app.scene;
  if (!alive) return app.tell('Nothing is running.');
  const paused = !state.run?.paused;
  await app.send({ type: 'pause', paused }, paused ? 'Pausing after this turn. p goes on.' : 'Going on.');
}

export function writeMessage(app: App): void {
  const { scene } = app;
  const marked = markedFeature(scene);
  const feature = marked && laneKeys(scene).includes(marked.key) && laneKeys(scene).length > 1 ? marked : null;
  const hasTurn = runningSteps(scene).some(
    (running) => running.actor !== 'gates' && (!feature || running.feature === feature.key),
  );
  const mode = (label: string, interrupt: boolean) => ({
    label,
    submit: (text: string) => app.send({ type: 'say', text, feature: feature?.key ?? null, interrupt }),
  });
  app.prompt({
    title: feature ? `Message about ${feature.id}` : 'Message',
    modes: [mode('send for the next turn', false), ...(hasTurn ? [mode('interrupt this turn', true)] : [])],
  });
}

export function changeBudget(app: App): void {
  const { tokens, usd } = limitsOf(optionsOf(app.scene), withCapsInForce(app.scene.config, app.scene.state.terms));
  const lines = [[muted(`The cap is ${formatTokens(tokens)} tokens${usd === null ? '' : ` and ${formatUsd(usd)}`}.`)]];
  const placeholder = 'tokens, such as 2M, or dollars, such as $40';
  app.prompt({
    title: 'Change the budget',
    modes: [{ label: 'set the cap', lines, placeholder, submit: (text) => setCap(app, text) }],
  });
}

async function setCap(app: App, text: string): Promise<void> {
  const caps = text.startsWith('$') ? { tokens: null, usd: parseUsd(text) } : { tokens: parseTokens(text), usd: null };
  const { tokens, usd } = caps;
  if (tokens === null && usd === null)
    throw new Error(`Expected tokens such as 2M, or dollars such as $40, and got "${text}".`);
  const said = `The cap is now ${tokens === null ? formatUsd(usd) : `${formatTokens(tokens)} tokens`}.`;
  if (unfinishedRun(app.scene)) await app.send({ type: 'budget', ...caps }, said);
  else app.tell(said);
  app.set({
    flags: { ...app.scene.flags, ...(tokens === null ? { budgetUsd: usd } : { budgetTokens: tokens }) },
  });
}

export function toggleBranch(app: App): void {
  const { scene } = app;
  const suggested = scene.board?.suggestedBranch;
  if (!suggested || unfinishedRun(scene)) return;
  const { branch, ...flags } = scene.flags;
  app.set({ flags: branch === suggested ? flags : { ...flags, branch: suggested } });
}
