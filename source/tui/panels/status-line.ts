import { basename } from 'node:path';
import { PHASES, type Phase } from '../../model/options.ts';
import { counted } from '../../model/usage.ts';
import { activeWaits, phaseOf, stopReasonOf } from '../../reports/run-status.ts';
import { formatDuration, formatTokens, plural } from '../../text/quantities.ts';
import { listingOf } from '../listing.ts';
import { checkpointOf, laneKeys, runningSteps, type Scene } from '../scene.ts';
import { firstFitting, joined, type Line, muted, type Span, span, spread, truncate, widthOf } from '../text/line.ts';

export function projectName({ board, project }: Scene): string {
  return board?.name || basename(project.root);
}

export function progressOf(scene: Scene): string {
  const { completed, byKey } = listingOf(scene);
  return byKey.size > 0 ? `${completed.size}/${byKey.size}` : '';
}

/** Is it working, and does it need me? */
export function activityOf(scene: Scene): Span {
  const { state, alive } = scene;
  const isWorking = runningSteps(scene).length > 0;
  if (stopReasonOf(state, alive) === 'crashed') return span('runner died', 'bad');
  if (checkpointOf(scene)) return span('needs you', 'warning');
  if (alive && state.run?.paused) return span(isWorking ? 'pausing' : 'paused', 'warning');
  if (alive && !isWorking && activeWaits(state, scene.now).length > 0) return span('waiting', 'warning');
  if (alive) return span('running', 'good');
  if (!state.run) return muted('ready');
  return phaseOf(state) === 'done' ? span('done', 'good') : span('stopped', 'warning');
}

export function statusLine(scene: Scene): Line {
  const { state, alive, label } = scene;
  const { run } = state;
  const width = scene.size.width - 1;
  const { sprint } = listingOf(scene);
  const lanes = laneKeys(scene).length;
  const elapsed = run && formatDuration((alive ? scene.now : (run.finishedAt ?? state.at)) - run.startedAt);
  const tag = label !== null && span(label, 'accent');
  const activity = activityOf(scene);
  const name = truncate([span(projectName(scene), 'strong')], width / 4);

  const phases = joined(
    PHASES.filter((phase) => run?.options.phases.includes(phase) ?? (phase !== 'plan' || !progressOf(scene))).map(
      (phase) => phaseLine(scene, phase),
    ),
    '  ',
  );
  const details = [
    alive && run?.options.unattended && muted('unattended'),
    lanes > 1 && muted(plural(lanes, 'lane')),
    elapsed ? muted(elapsed) : null,
  ];
  const tokens = run && muted(formatTokens(counted(run.spend)));
  const right = width >= 70 ? joined([tag, activity, ...details]) : joined([activity, tokens]);
  const lefts = [
    joined([joined([name, sprint && muted(sprint.id)]), phases], '    '),
    joined([name, phases], '  '),
    joined([name, phaseLine(scene, run?.phase ?? 'code'), run?.phase === 'test' && span(progressOf(scene))], '  '),
  ];
  return [span(' '), ...spread(firstFitting(lefts, width - widthOf(right) - 3), right, width - 1)];
}

function phaseLine(scene: Scene, phase: Phase): Line {
  const { run } = scene.state;
  const progress = phase === 'code' && progressOf(scene) !== '' ? [span(` ${progressOf(scene)}`)] : [];
  const distance = run ? PHASES.indexOf(phase) - PHASES.indexOf(run.phase) : 1;
  if (distance > 0) return [muted(`${phase} ○`), ...progress];
  if (distance < 0 || phaseOf(scene.state) === 'done') return [muted(`${phase} `), span('✓', 'good'), ...progress];
  return [span(`${phase} `, 'strong'), run?.finishedAt ? span('✗', 'bad') : span('●', 'accent'), ...progress];
}
