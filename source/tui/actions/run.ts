import { limitsOf } from '../../model/options.ts';
import { formatTokens, formatUsd, parseTokens, parseUsd } from '../../text/quantities.ts';
import type { Cockpit } from '../cockpit.ts';
import type { Launch } from '../controls.ts';
import { laneKeys, markedFeature, optionsOf, runningSteps, unfinishedRun } from '../scene.ts';
import { muted } from '../text/line.ts';

export async function launch(cockpit: Cockpit, answers: Omit<Launch, 'flags'> = {}): Promise<void> {
  const { alive, busy, flags } = cockpit.scene;
  if (alive || busy || cockpit.isClosed) return;
  cockpit.set({ selected: null, transcriptTop: null, overlay: null });
  const starting = cockpit.whileBusy('Starting…', () => cockpit.options.controls.start({ ...answers, flags }));
  cockpit.starting = Promise.allSettled([starting]);
  await starting;
}

export async function saveAndExit(cockpit: Cockpit): Promise<void> {
  await cockpit.starting;
  cockpit.refresh();
  if (cockpit.scene.alive) {
    const stop = () => cockpit.options.controls.send({ type: 'stop' });
    cockpit.farewell = (await cockpit.whileBusy('Stopping the agents and saving…', stop)).message;
  }
  cockpit.terminal.exit();
}

export async function detach(cockpit: Cockpit): Promise<void> {
  await cockpit.starting;
  if (cockpit.scene.alive)
    cockpit.farewell = 'The run goes on. `harness tui` shows it again, and `harness stop` stops it.';
  cockpit.terminal.exit();
}

export async function togglePause(cockpit: Cockpit): Promise<void> {
  const { alive, state } = cockpit.scene;
  if (!alive) return cockpit.tell('Nothing is running.');
  const paused = !state.run?.paused;
  await cockpit.send({ type: 'pause', paused }, paused ? 'Pausing after this turn. p goes on.' : 'Going on.');
}

export function writeMessage(cockpit: Cockpit): void {
  const { scene } = cockpit;
  const marked = markedFeature(scene);
  const feature = marked && laneKeys(scene).includes(marked.key) && laneKeys(scene).length > 1 ? marked : null;
  const hasTurn = runningSteps(scene).some(
    (running) => running.actor !== 'gates' && (!feature || running.feature === feature.key),
  );
  const mode = (label: string, interrupt: boolean) => ({
    label,
    submit: (text: string) => cockpit.send({ type: 'say', text, feature: feature?.key ?? null, interrupt }),
  });
  cockpit.prompt({
    title: feature ? `Message about ${feature.id}` : 'Message',
    modes: [mode('send for the next turn', false), ...(hasTurn ? [mode('interrupt this turn', true)] : [])],
  });
}

export function changeBudget(cockpit: Cockpit): void {
  const { tokens, usd } = limitsOf(optionsOf(cockpit.scene), cockpit.scene.config);
  const lines = [[muted(`The cap is ${formatTokens(tokens)} tokens${usd === null ? '' : ` and ${formatUsd(usd)}`}.`)]];
  const placeholder = 'tokens, such as 2M, or dollars, such as $40';
  cockpit.prompt({
    title: 'Change the budget',
    modes: [{ label: 'set the cap', lines, placeholder, submit: (text) => setCap(cockpit, text) }],
  });
}

async function setCap(cockpit: Cockpit, text: string): Promise<void> {
  const caps = text.startsWith('$') ? { tokens: null, usd: parseUsd(text) } : { tokens: parseTokens(text), usd: null };
  const { tokens, usd } = caps;
  if (tokens === null && usd === null)
    throw new Error(`Expected tokens such as 2M, or dollars such as $40, and got "${text}".`);
  const said = `The cap is now ${tokens === null ? formatUsd(usd) : `${formatTokens(tokens)} tokens`}.`;
  if (unfinishedRun(cockpit.scene)) await cockpit.send({ type: 'budget', ...caps }, said);
  else cockpit.tell(said);
  cockpit.set({
    flags: { ...cockpit.scene.flags, ...(tokens === null ? { budgetUsd: usd } : { budgetTokens: tokens }) },
  });
}

export function toggleBranch(cockpit: Cockpit): void {
  const { scene } = cockpit;
  const suggested = scene.board?.suggestedBranch;
  if (!suggested || unfinishedRun(scene)) return;
  const { branch, ...flags } = scene.flags;
  cockpit.set({ flags: branch === suggested ? flags : { ...flags, branch: suggested } });
}
