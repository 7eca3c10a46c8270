import type { Attempt } from '../../model/attempt.ts';
import type { Assignment } from '../../model/board.ts';
import type { Feedback } from '../../model/events.ts';
import { landedInRun } from '../../model/features.ts';
import { describeObjections, reviewInForce } from '../../model/findings.ts';
import { describeRedGates } from '../../model/gates.ts';
import { asAmended } from '../../model/meaning.ts';
import { type LucyReply, lucyWithReplies, replySchemas } from '../../model/replies.ts';
import { attemptOf, runOf } from '../../model/state.ts';
import { nameTests } from '../../model/trial.ts';
import { joinParts, section } from '../../text/markdown.ts';
import {
  changesSincePlan,
  checksSection,
  commentsSection,
  featureSections,
  lucysWords,
  sprintBackground,
  userNotes,
} from '../briefs/sections.ts';
import { gatesDue } from '../gates/run-gates.ts';
import type { Needs } from '../job-context.ts';
import type { Brief } from '../turns/job.ts';

const PROGRESS_LIMIT = 1200;

const FEEDBACK: Record<Feedback['from'], (text: string) => string> = {
  policy: (text) => section('The harness refused your change', text),
  hooks: (text) => section("The project's commit hooks refused your change", text),
  gates: (text) => section('Gates failed', text),
  proof: (text) =>
    section(
      'The gates pass, but your tests do not show that the change works',
      text,
      'Add or strengthen tests, so that one fails by an assertion without your change, they run each line that is listed, and they notice each break. ' +
        'Do not bend the source to suit this measurement. If no test could show the change, say why in `untested_because`.',
    ),
  conflict: (text) =>
    section(
      'Resolve these conflicts',
      'Other work landed first. These files now hold conflict markers; keep what both sides meant.',
      text,
    ),
  // A review and a comment each have a section of the brief, which outlasts the round.
  review: () => '',
  comment: () => '',
  user: () => section('The user sent this back', 'Their note is the last of those above.'),
  question: (answer) =>
    answer === ''
      ? section(
          'Nobody can answer your question',
          'Make the most reasonable assumption, state it in `notes`, and go on.',
        )
      : '',
};

type LucyNeeds = Needs<'journal' | 'tasks' | 'settings'>;

export function lucyBrief(context: LucyNeeds, feature: Assignment, continuing: boolean): Brief<LucyReply> {
  const attempt = attemptOf(context.journal.state, feature.key);
  const { feedback, notes } = attempt;
  const review = reviewInForce(attempt, feature);
  return {
    text: joinParts(
      !continuing && background(context, feature),
      featureSections(asAmended(feature, attempt)),
      changesSincePlan(context, [feature.sprint]),
      !continuing && workSoFar(context, attempt),
      section('From the user', userNotes(notes)),
      section("Open from Peter's review", describeObjections({ ...attempt, review })),
      commentsSection(attempt, 'Deal with each, and say how in your summary. Peter checks that you have.'),
      feedback && FEEDBACK[feedback.from](feedback.text),
    ),
    schema: replySchemas.lucy,
    accept: (reply) => ({ persona: 'lucy', reply }),
    ...(feature.wantsReplies && withReplies(attempt)),
  };
}

/** A reply from an earlier round stands until she gives another. */
function withReplies({ lucy }: Attempt): Omit<Brief<LucyReply>, 'text'> {
  return {
    schema: lucyWithReplies,
    accept(reply) {
      const all = [...(lucy?.replies ?? []), ...(reply.replies ?? [])];
      const replies = [...new Map(all.map((one) => [one.comment, one])).values()];
      return { persona: 'lucy', reply: { ...reply, replies } };
    },
  };
}

/** Nothing here may differ between the features of a sprint. */
function background(context: LucyNeeds, feature: Assignment): string {
  const { journal, settings } = context;
  const { accepted } = runOf(journal.state).trial;
  return joinParts(
    sprintBackground(context, feature),
    checksSection({ ...settings.checks, gates: gatesDue(settings, 'round', 'land') }),
    section('Tests that failed before you began: the user has accepted them, so leave them', nameTests(accepted)),
  );
}

function workSoFar({ journal, tasks }: LucyNeeds, attempt: Attempt): string {
  const isFirst = attempt.round === 0 && landedInRun(journal).length === 0;
  // Jeff's assumptions are in the background already.
  const known = new Set(journal.state.plan?.interview.assumptions.map((text) => `- Assumed: ${text}`));
  const progress = tasks
    .recentProgress(PROGRESS_LIMIT)
    .split('\n')
    .filter((line) => !known.has(line));
  return joinParts(
    isFirst && section('Red before you began: fix these too', describeRedGates(runOf(journal.state).trial.red)),
    section('Recent progress notes', progress.join('\n')),
    section('Your earlier work is in the folder', lucysWords(attempt)),
  );
}
