import { existsSync } from 'node:fs';
import { UsageError } from '../../errors.ts';
import type { Feature } from '../../model/board.ts';
import { landedWithDependents, statusOf, workOn } from '../../model/features.ts';
import { asAmended } from '../../model/meaning.ts';
import { dataPaths } from '../../storage/data-folder.ts';
import type { App } from '../app.ts';
import { Paragraph, Row } from '../components/text.tsx';
import { keyOf } from '../keys.ts';
import { checkpointOf, featureAtHand } from '../store/selectors.ts';

export const FEATURE_FORM = 'A title, then one acceptance criterion a line.';

export function parseFeature(text: string): { title: string; criteria: string[] } {
  const [title = '', ...criteria] = text.split('\n').flatMap((line) => line.replace(/^\s*[-*] /, '').trim() || []);
  return { title, criteria };
}

export function requireFeature(app: App): Feature {
  const feature = featureAtHand(app.state);
  if (!feature) throw new UsageError('That key needs a feature. Select one on the board first.');
  return feature;
}

/** The marker would otherwise follow whatever runs next, and the next key would act on another feature. */
function holdSelection(app: App, { key }: Feature): void {
  app.set({ selected: { key, at: Date.now() } });
}

export function reword(app: App): void {
  const feature = requireFeature(app);
  const { key, id, title, criteria } = asAmended(feature, workOn(app.state, feature.key));
  const status = statusOf(feature, app.state.state);
  if (status === 'completed' || status === 'blocked')
    throw new UsageError(`${id} is ${status}, so it cannot be reworded. ${keyOf('comment')} comments on it.`);
  const mode = {
    label: 'save',
    body: <Paragraph as="muted">{FEATURE_FORM}</Paragraph>,
    submit: (text: string) => app.send({ type: 'reword', feature: key, ...parseFeature(text) }),
  };
  const lines = [title, ...criteria.map((text) => `- ${text}`)].map((line) => line.replace(/\s*\n\s*/g, ' '));
  app.prompt({ title: `Reword ${id}`, modes: [mode] }, lines.join('\n'));
}

export async function move(app: App, direction: 'up' | 'down'): Promise<void> {
  const feature = requireFeature(app);
  holdSelection(app, feature);
  await app.send({ type: 'move', feature: feature.key, direction });
}

export async function drop(app: App): Promise<void> {
  const feature = requireFeature(app);
  const { key, id, title } = feature;
  const body = <Paragraph>{`What depends on it goes on without it. ${keyOf('retry')} brings it back.`}</Paragraph>;
  if (!(await app.confirm(`Drop ${id} ${title}?`, body, 'do not build it'))) return;
  holdSelection(app, feature);
  await app.send({ type: 'drop', feature: key });
}

export async function retry(app: App): Promise<void> {
  await app.send({ type: 'retry', feature: requireFeature(app).key });
  if (!app.state.alive) app.set({ focus: 'board', overlay: null });
}

export async function undo(app: App): Promise<void> {
  const { board, receipts } = app.state;
  const { key, id, title } = requireFeature(app);
  if (!board || !receipts.get(key)) return app.tell(`${id} has no commit of ours to revert.`);
  const landed = landedWithDependents(board, receipts, key);
  const body = (
    <>
      <Row as="muted">{landed.length > 1 ? 'It is reverted with what depends on it:' : 'A new commit reverts it:'}</Row>
      {landed.map((receipt) => (
        <Row key={receipt.key}>{`  ${receipt.id} ${receipt.title}`}</Row>
      ))}
    </>
  );
  if (!(await app.confirm(`Undo ${id} ${title}?`, body, 'revert and reopen'))) return;
  await app.whileBusy('Reverting, and running the gates…', () => app.send({ type: 'undo', feature: key }));
  app.set({ overlay: null });
}

export async function edit(app: App): Promise<void> {
  const { state } = app;
  const isPlan = checkpointOf(state)?.kind === 'plan';
  const file = isPlan ? dataPaths(state.project).finalPlan : state.board?.file;
  if (!file || !existsSync(file)) return app.tell('There is nothing to edit yet.');
  const { editFile } = await import('../../processes/editor.ts');
  await app.terminal.lend(() => editFile(file));
  await app.refresh();
  if (isPlan) app.tell('If you changed the plan, approving has Robin redraw the sprint, which you then see again.');
}
