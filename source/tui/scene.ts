import type { Feature } from '../model/board.ts';
import type { Checkpoint } from '../model/checkpoints.ts';
import { openCheckpoints } from '../model/checkpoints.ts';
import type { RunOptions } from '../model/options.ts';
import type { Run, Step } from '../model/state.ts';
import type { Project } from '../storage/project.ts';
import { listingOf } from './listing.ts';
import type { ProjectData } from './stores/project-data.ts';
import type { View } from './stores/view.ts';
import type { Size } from './text/line.ts';

/** All that a frame is drawn from. */
export interface Scene extends ProjectData, View {
  project: Project;
  label: string | null;
  size: Size;
}

/** A dead runner leaves its steps in the state. */
export function runningSteps({ alive, state }: Scene): Step[] {
  return alive ? state.steps : [];
}

export function checkpointOf({ state }: Pick<Scene, 'state'>): Checkpoint | undefined {
  return openCheckpoints(state)[0];
}

export function unfinishedRun({ state: { run } }: Scene): Run | null {
  return run?.finishedAt === null ? run : null;
}

/** The options in force, or those that Enter would start or resume with. */
export function optionsOf(scene: Scene): Partial<RunOptions> {
  const saved = unfinishedRun(scene)?.options;
  return saved && scene.alive ? saved : { ...saved, ...scene.flags };
}

/** The keys of the features that hold a lane, in the lanes' order. */
export function laneKeys({ alive, state }: Scene): string[] {
  return Object.values(alive ? state.attempts : {})
    .filter(({ lane }) => lane !== null)
    .sort((one, other) => Number(one.lane) - Number(other.lane))
    .map(({ key }) => key);
}

/** The row with the marker: the user's choice, else what needs them, is running or comes next. */
export function markedFeature(scene: Scene): Feature | undefined {
  const { shown, positions, next } = listingOf(scene);
  const keys = [scene.selected?.key, checkpointOf(scene)?.feature, ...laneKeys(scene), next?.key];
  return shown[keys.map((key) => positions.get(key ?? '')).find((position) => position !== undefined) ?? 0];
}

/** A checkpoint's feature, unless the user has moved on to another since it opened. */
export function featureAtHand(scene: Scene): Feature | undefined {
  const { feature, at = 0 } = checkpointOf(scene) ?? {};
  const isMovedOn = (scene.selected?.at ?? 0) > at;
  return (feature && !isMovedOn && listingOf(scene).byKey.get(feature)) || markedFeature(scene);
}
