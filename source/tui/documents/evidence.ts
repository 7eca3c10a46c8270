import { messageOf } from '../../errors.ts';
import type { Checkpoint } from '../../model/checkpoints.ts';
import type { State } from '../../model/state.ts';
import { readEdit } from '../../pipeline/briefs/plan-file.ts';
import { describeSprint } from '../../reports/artifact-text.ts';
import { describeOpenPoints } from '../../reports/checkpoint-prompt.ts';
import { dataPaths } from '../../storage/data-folder.ts';
import type { Project } from '../../storage/project.ts';
import { readText } from '../../text/read-text.ts';
import { memoLast } from '../store/memo-last.ts';
import { checkpointOf } from '../store/selectors.ts';
import type { AppState } from '../store/state.ts';
import { type Line, linesOf } from '../text/line.ts';
import { markdownLines } from '../text/markdown.ts';
import { detailsOf } from './details.ts';

/** What there is to weigh at the open checkpoint, or else the latest plan. */
export function evidenceOf(app: AppState): { title: string; lines: Line[] } {
  const checkpoint = checkpointOf(app);
  const details = checkpoint?.feature ? detailsOf(app, checkpoint.feature).lines : null;
  return evidence(checkpoint, details, app.project, app.state, app.streamStamp);
}

const evidence = memoLast(
  (checkpoint: Checkpoint | undefined, details: Line[] | null, project: Project, state: State, _stamp: string) => {
    const isPlan = checkpoint?.kind === 'plan';
    const parts = isPlan
      ? [linesOf(checkpoint.detail, 'warning'), ...draftParts(project, state)]
      : [linesOf(checkpoint?.detail ?? ''), details ?? markdownLines(state.plan?.text ?? '')];
    return {
      title: isPlan || !checkpoint ? 'The plan' : checkpoint.title,
      lines: parts.flatMap((lines) => (lines.length > 0 ? [[], ...lines] : [])).slice(1),
    };
  },
);

/** What was assumed or is still open comes first. A plan that the user has edited is shown as they left it. */
function draftParts(project: Project, { run }: State): Line[][] {
  const draft = run?.plan.draft;
  if (!draft) return [];
  const points = linesOf(describeOpenPoints(run.plan), 'warning');
  try {
    const text = readText(dataPaths(project).finalPlan);
    if (!readEdit(draft, text)) return [points, markdownLines(`${draft.plan ?? ''}\n\n${describeSprint(draft)}`)];
    const edited = linesOf('You have edited this. Robin will redraw the sprint, and you will see it again.', 'accent');
    return [edited, points, markdownLines((text ?? '').replace(/^<!--.*/gm, ''))];
  } catch (error) {
    return [linesOf(messageOf(error), 'bad')];
  }
}
