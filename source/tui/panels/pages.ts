import { messageOf } from '../../errors.ts';
import type { Feature } from '../../model/board.ts';
import type { Checkpoint } from '../../model/checkpoints.ts';
import type { Receipts } from '../../model/receipt.ts';
import type { State } from '../../model/state.ts';
import { describeSprint } from '../../reports/artifact-text.ts';
import { dataPaths } from '../../storage/data-folder.ts';
import type { Project } from '../../storage/project.ts';
import { subjectOf } from '../../storage/transcripts.ts';
import { readText } from '../../text/read-text.ts';
import type { Page } from '../dialogs/pager.ts';
import { listingOf } from '../listing.ts';
import { memoLast } from '../memo-last.ts';
import { checkpointOf, markedFeature, type Scene } from '../scene.ts';
import { type Line, linesOf, muted, span } from '../text/line.ts';
import { markdownLines } from '../text/markdown.ts';
import { detailLines } from './details.ts';
import { helpLines } from './help.ts';

const WELCOME: Line[] = [
  [span('From an idea to tested, committed code.', 'strong')],
  [],
  [muted('plan  '), span('Jeff', 'jeff'), span(' asks what you want.')],
  [span('      '), span('Robin', 'robin'), span(' plans, '), span('Neo', 'neo'), span(' objects, you approve.')],
  [muted('code  '), span('Lucy', 'lucy'), span(' writes each feature, the gates run,')],
  [span('      '), span('Peter', 'peter'), span(' reviews, and it lands as a commit.')],
  [muted('test  '), span('Amy', 'amy'), span(' tries the result as a user would.')],
];

/** The text that covers the panels, or that takes the transcript's place; null while the transcript is shown. */
export function pageOf(scene: Scene): Page | null {
  const content = overlayOf(scene) ?? standInOf(scene);
  return content && { ...content, top: scene.pageTop };
}

export function overlayOf(scene: Scene): Omit<Page, 'top'> | null {
  const { overlay } = scene;
  if (overlay?.type === 'details') return detailsOf(scene, listingOf(scene).byKey.get(overlay.key));
  if (overlay?.type === 'evidence') return evidenceOf(scene);
  if (overlay?.type === 'help') return { title: 'Help: keys', lines: helpLines(scene.size.width - 4) };
  return overlay;
}

function standInOf(scene: Scene): Omit<Page, 'top'> | null {
  const { selected, transcripts, alive } = scene;
  if (!selected && checkpointOf(scene)?.kind === 'plan') return evidenceOf(scene);
  const feature = markedFeature(scene);
  const subject = feature && subjectOf(feature.key);
  const hasTranscript = selected
    ? transcripts.some((file) => file.subject === subject)
    : alive || transcripts.length > 0;
  if (hasTranscript) return null;
  return detailsOf(scene, feature) ?? { title: 'harness', lines: WELCOME };
}

const details = memoLast((feature: Feature, state: State, receipts: Receipts, byKey: Map<string, Feature>) =>
  detailLines(feature, { state, receipts }, byKey),
);

function detailsOf(scene: Scene, feature: Feature | undefined) {
  if (!feature) return null;
  return {
    title: `${feature.id} ${feature.title}`,
    lines: details(feature, scene.state, scene.receipts, listingOf(scene).byKey),
  };
}

function evidenceOf(scene: Scene) {
  const { project, state, receipts, streamStamp } = scene;
  return evidence(checkpointOf(scene), project, state, receipts, listingOf(scene).byKey, streamStamp);
}

const evidence = memoLast(
  (
    checkpoint: Checkpoint | undefined,
    project: Project,
    state: State,
    receipts: Receipts,
    byKey: Map<string, Feature>,
    _stamp: string,
  ) => {
    const feature = byKey.get(checkpoint?.feature ?? '');
    const draft = checkpoint?.kind === 'plan' && state.run?.plan.draft;
    const plan = draft ? `${planOnDisk(project) ?? draft.plan ?? ''}\n\n${describeSprint(draft)}` : state.plan?.text;
    const parts = [
      linesOf(checkpoint?.detail ?? '', draft ? 'warning' : 'text'),
      feature ? detailLines(feature, { state, receipts }, byKey) : markdownLines(plan ?? ''),
    ];
    return {
      title: draft || !checkpoint ? 'The plan' : checkpoint.title,
      lines: parts.flatMap((lines) => (lines.length > 0 ? [[], ...lines] : [])).slice(1),
    };
  },
);

function planOnDisk(project: Project): string | null {
  try {
    return readText(dataPaths(project).finalPlan)?.trim() || null;
  } catch (error) {
    return messageOf(error);
  }
}
