import type { Feature } from '../../model/board.ts';
import type { Feedback } from '../../model/events.ts';
import { describeRedGates } from '../../model/gates.ts';
import { describeObjections } from '../../model/review.ts';
import type { FeatureRecord } from '../../model/state.ts';
import { recentProgress } from '../../tasks/progress.ts';
import { clip } from '../../text/printable.ts';
import { bullets, checksSection, type Facts, featureSections, joinParts, section } from './sections.ts';

const PLAN_LIMIT = 12_000;
const PROGRESS_LIMIT = 1200;
const NOTES_KEPT = 10;

const FEEDBACK: Record<Feedback['from'], (text: string) => string> = {
  policy: (text) => section('The harness refused your change', text),
  hooks: (text) => section("The project's commit hooks refused your change", text),
  gates: (text) => section('Gates failed', text),
  conflict: (text) =>
    section(
      'Resolve these conflicts',
      'Other work landed first. These files now hold conflict markers; keep what both sides meant.',
      text,
    ),
  // Both of these have a section of their own, which outlasts the round.
  review: () => '',
  user: () => section('The user sent this back', 'Their note is the last of those above.'),
  question: (answer) =>
    answer === ''
      ? section(
          'Nobody can answer your question',
          'Make the most reasonable assumption, state it in `notes`, and go on.',
        )
      : '',
};

/** `continuing`: she is in her own conversation, which already holds the background. */
export function lucyBrief(facts: Facts, feature: Feature, record: FeatureRecord, continuing: boolean): string {
  const { feedback, notes, lucy } = record;
  return joinParts(
    featureSections(feature),
    !continuing && background(facts, feature, record),
    !continuing && lucy && section('Your earlier work is in the folder', lucy.summary, lucy.notes),
    section('From the user', bullets(notes.slice(-NOTES_KEPT))),
    section("Open from Peter's review", describeObjections(record)),
    feedback && FEEDBACK[feedback.from](feedback.text),
  );
}

function background({ project, state, run, board, checks }: Facts, feature: Feature, record: FeatureRecord): string {
  const sprint = board.sprints.find(({ id }) => id === feature.sprint);
  const isFirst = run.features.every((key) => state.features[key]?.stage !== 'landed');
  return joinParts(
    section('Sprint goal', sprint?.goal),
    state.plan?.sprint === feature.sprint &&
      section('The plan, of which this feature is one part', clip(state.plan.text, PLAN_LIMIT)),
    checksSection({ ...checks, gates: checks.gates.filter(({ when }) => when !== 'sprint') }),
    isFirst &&
      record.round === 0 &&
      section('Red before you began: fix these too', describeRedGates(run.baseline.gates)),
    section('Recent progress notes', recentProgress(project.root, board, PROGRESS_LIMIT)),
  );
}
