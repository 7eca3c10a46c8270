import { existsSync } from 'node:fs';
import { landedWithDependents, workOn } from '../../model/features.ts';
import { dataPaths } from '../../storage/data-folder.ts';
import type { App } from '../app.ts';
import { checkpointOf, featureAtHand, markedFeature } from '../scene.ts';
import type { Overlay } from '../stores/view.ts';
import { diffLines } from '../text/diff-lines.ts';
import { muted, span } from '../text/line.ts';

/** The key that opened an overlay closes it too. */
export function toggle(app: App, overlay: Overlay): void {
  const nameOf = (shown: Overlay | null) => (shown?.type === 'text' ? shown.title : shown?.type);
  app.set({ overlay: nameOf(app.scene.overlay) === nameOf(overlay) ? null : overlay, pageTop: 0, query: '' });
}

export function showDetails(app: App): void {
  const feature = markedFeature(app.scene);
  if (feature) toggle(app, { type: 'details', key: feature.key });
}

export function showEvidence(app: App): void {
  const { scene } = app;
  if (checkpointOf(scene) || scene.state.plan) toggle(app, { type: 'evidence' });
  else app.tell('There is no plan yet.');
}

export async function showDiff(app: App): Promise<void> {
  const { scene } = app;
  const { project, state } = scene;
  const feature = featureAtHand(scene);
  const work = feature && workOn(scene, feature.key)?.work;
  if (!work || work.commit === work.base) return app.tell(`${feature?.id ?? 'The board'} has no changes to show yet.`);
  const { readDiff } = await import('../../workspace/repository.ts');
  const diff = await readDiff(project, state.run?.target === null ? 'snapshot' : 'git', work.base, work.commit);
  toggle(app, { type: 'text', title: `Diff of ${feature.id} ${feature.title}`, lines: diffLines(diff) });
}

export async function retry(app: App): Promise<void> {
  const feature = markedFeature(app.scene);
  if (feature) await app.send({ type: 'retry', feature: feature.key });
}

export async function undo(app: App): Promise<void> {
  const { scene } = app;
  const { board, receipts } = scene;
  const feature = markedFeature(scene);
  if (!board || !feature) return;
  if (!receipts.get(feature.key)) return app.tell(`${feature.id} has no commit of ours to revert.`);
  const landed = landedWithDependents(board, receipts, feature.key);
  const answer = await app.choose({
    title: `Undo ${feature.id} ${feature.title}?`,
    lines: [
      [muted(landed.length > 1 ? 'It is reverted with what depends on it:' : 'A new commit reverts it:')],
      ...landed.map(({ id, title }) => [span(`  ${id} ${title}`)]),
    ],
    choices: [
      { key: 'y', label: 'Yes: revert and reopen' },
      { key: 'n', label: 'No' },
    ],
  });
  if (answer !== 'y') return;
  await app.whileBusy('Reverting, and running the gates…', () => app.send({ type: 'undo', feature: feature.key }));
}

export async function edit(app: App): Promise<void> {
  const { scene } = app;
  const isPlan = checkpointOf(scene)?.kind === 'plan';
  const file = isPlan ? dataPaths(scene.project).finalPlan : scene.board?.file;
  if (!file || !existsSync(file)) return app.tell('There is nothing to edit yet.');
  const editor = process.env.VISUAL || process.env.EDITOR || 'vi';
  const { runBlocking } = await import('../../processes/start.ts');
  await app.terminal.lend(() => {
    const { failed } = runBlocking('/bin/sh', ['-c', `${editor} "$1"`, 'sh', file], { stdio: 'inherit' });
    if (failed) throw new Error(`The editor, ${editor}, failed. Set $EDITOR to one that works here.`);
  });
  app.refresh();
  if (isPlan) app.tell('If you changed the plan, Robin fits the sprint to it when you approve.');
}
