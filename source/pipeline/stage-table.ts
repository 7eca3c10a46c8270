import type { Feature } from '../model/board.ts';
import type { Delivery } from '../model/delivery.ts';
import type { Phase } from '../model/options.ts';
import { boardHandlers } from './board/decision.ts';
import { checkStage } from './check/decision.ts';
import { codePhase } from './code/decision.ts';
import { readyingHandlers } from './code/ready-lanes.ts';
import { shareLanes } from './code/share-lanes.ts';
import { deliverHandlers, deliverStage, onceApproved } from './deliver/decision.ts';
import { landFeature, proposeFeature } from './deliver/job.ts';
import { implementStage } from './implement/decision.ts';
import { planPhase } from './plan/decision.ts';
import { proveStage } from './prove/decision.ts';
import { pullHandlers } from './pulls/events.ts';
import { pushFollowUp } from './pulls/follow-up-jobs.ts';
import { fetchStage, ifChanged } from './pulls/follow-ups.ts';
import { reviewStage } from './review/decision.ts';
import { runHandlers } from './run/events.ts';
import { splitStage } from './split/decision.ts';
import type { AnswerHandlers, EventHandlers, Handlers, ReplyHandlers, RunPhase, StageRow } from './stage.ts';
import { startStage } from './start/decision.ts';
import { steerHandlers } from './steer/decision.ts';
import { termsHandlers } from './terms/decision.ts';
import { testPhase } from './test/decision.ts';
import { trialHandlers, withTrialBeside } from './trial/decision.ts';
import { stepHandlers } from './turns/events.ts';
import { undoHandlers } from './undo/decision.ts';

/** Every stage that a feature can be in, and where each of its outcomes leads. */
const STAGES = {
  start: startStage({ ready: 'implement', editedByHand: 'check' }),
  implement: implementStage({ done: 'check', overridden: 'deliver', tooBig: 'split' }),
  check: checkStage({ passed: 'prove', passedWithoutProof: 'review', failed: 'implement' }),
  prove: proveStage({ measured: 'review', failed: 'implement' }),
  review: reviewStage({ passed: 'deliver', failed: 'implement' }),
  deliver: {
    ...onceApproved(deliverStage(landFeature)),
    ...deliverHandlers({ failed: 'implement', reworded: 'review' }),
  },
  split: splitStage,
} satisfies StageRow<Feature>;

const pushStage = deliverStage(pushFollowUp, { needsTarget: false });

/** The stages for each kind of delivery. A stage that takes another's place also leaves by its exits. */
export const ROWS = {
  land: STAGES,
  propose: { ...STAGES, deliver: onceApproved(deliverStage(proposeFeature)) },
  push: { ...STAGES, start: fetchStage, check: ifChanged(STAGES.check, pushStage), deliver: onceApproved(pushStage) },
} satisfies Record<Delivery, StageRow<Feature>>;

const workOnFeatures = shareLanes(ROWS);

/** Every phase that a run can be in. Coding and testing both take features through the stages. */
export const RUN_PHASES = {
  plan: withTrialBeside(planPhase),
  code: codePhase(workOnFeatures),
  test: testPhase(workOnFeatures),
} satisfies Record<Phase, RunPhase>;

const FOR_FEATURES = [...Object.values(STAGES), boardHandlers, undoHandlers, steerHandlers({ commented: 'implement' })];
const FOR_RUNS = [
  ...Object.values(RUN_PHASES),
  runHandlers,
  stepHandlers,
  termsHandlers,
  trialHandlers,
  readyingHandlers,
  pullHandlers,
];

// An event, a reply or a checkpoint that nothing handles is a type error here.
export const EVENT_HANDLERS: EventHandlers = merge([...FOR_FEATURES, ...FOR_RUNS], 'events');

// Robin's replies and questions to the user occur both on a feature and in a plan. Each side's own handler wins.
export const ANSWER_HANDLERS = {
  feature: { ...merge(FOR_RUNS, 'answers'), ...merge(FOR_FEATURES, 'answers') },
  run: { ...merge(FOR_FEATURES, 'answers'), ...merge(FOR_RUNS, 'answers') },
} satisfies Record<string, AnswerHandlers>;

export const REPLY_HANDLERS = {
  feature: { ...merge(FOR_RUNS, 'replies'), ...merge(FOR_FEATURES, 'replies') },
  run: { ...merge(FOR_FEATURES, 'replies'), ...merge(FOR_RUNS, 'replies') },
} satisfies Record<string, ReplyHandlers>;

/** The one object that has the keys of every member of the union. */
type Intersection<Union> = (Union extends unknown ? (member: Union) => void : never) extends (all: infer All) => void
  ? All
  : never;

function merge<Part extends Handlers, Kind extends keyof Handlers>(
  parts: Part[],
  kind: Kind,
): Intersection<Extract<Part, Record<Kind, object>>[Kind]> {
  return Object.assign({}, ...parts.map((part) => part[kind]));
}
