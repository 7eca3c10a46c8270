// Where work lands, and the pull request of work that has.

import type { RunOptions } from '../../model/options.ts';
import { unfinishedRun } from '../../model/state.ts';
import type { App } from '../app.ts';
import { Paragraph, Row } from '../components/text.tsx';
import { keyOf } from '../keys.ts';
import { canOpenPull, checkpointOf, nextMove } from '../store/selectors.ts';
import { answerFor } from './answer.tsx';

export function pullRequest(app: App): unknown {
  const { state } = app;
  const checkpoint = checkpointOf(state);
  if (checkpoint?.kind === 'push') return answerFor(app, checkpoint, keyOf('approve'))?.();
  if (state.alive) return app.tell('The run is still going. A pull request can be opened once it has stopped.');
  return unfinishedRun(state.state) || (nextMove(state) === 'idea' && canOpenPull(state))
    ? openPull(app)
    : choosePlace(app);
}

async function openPull(app: App): Promise<void> {
  const preview = await app.whileBusy('Looking at the remote…', () => app.controls.previewPullRequest());
  if ('url' in preview) return app.tell(`The pull request is open already: ${preview.url}`, 'strong');
  const { destination, title, body } = preview;
  const shown = app.state.overlay;
  app.set({ overlay: { type: 'text', title, markdown: body } });
  const isWanted = await app.confirm(
    'Open this pull request?',
    <Paragraph>{destination}</Paragraph>,
    'push, and open it',
  );
  app.set({ overlay: shown });
  if (!isWanted) return;
  const { number, url } = await app.whileBusy('Pushing…', () => app.controls.openPullRequest());
  app.tell(`Opened pull request #${number}: ${url}`, 'strong');
}

async function choosePlace(app: App): Promise<void> {
  const key = await app.choose({
    title: 'Where should the work land?',
    body: <Row as="muted">This is for the next run. Nothing starts yet.</Row>,
    choices: [
      { key: 'h', label: `Here, on ${app.state.branch ?? 'the current branch'}` },
      { key: 'b', label: 'On a branch that I name' },
      { key: 'p', label: 'In one pull request' },
      { key: 'e', label: 'In a pull request for each feature' },
      ...(canOpenPull(app.state) ? [{ key: 'o', label: 'Or: open a pull request for what has landed' }] : []),
    ],
  });
  if (key === 'h') landAt(app, {});
  if (key === 'p' || key === 'e') landAt(app, { pullRequests: key === 'p' ? 'one' : 'each' });
  if (key === 'o') await openPull(app);
  if (key !== 'b') return;
  const mode = { label: 'land there', placeholder: 'Its name', submit: (branch: string) => landAt(app, { branch }) };
  app.prompt({ title: 'Land on a branch', isOneLine: true, modes: [mode] });
}

export function toggleBranch(app: App): void {
  const { board, flags } = app.state;
  const branch = board?.suggestedBranch;
  if (branch && !unfinishedRun(app.state.state)) landAt(app, flags.branch === branch ? {} : { branch });
}

function landAt(app: App, place: Partial<RunOptions>): void {
  const { branch: _branch, pullRequests: _pullRequests, ...flags } = app.state.flags;
  app.set({ flags: { ...flags, ...place } });
}
