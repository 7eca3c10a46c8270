import { openProject } from '../../checks/project-folder.ts';
import { startCommands } from '../../checks/start-commands.ts';
import type { Checks } from '../../config/checks.ts';
import { accountOf } from '../../model/account.ts';
import { statusOf } from '../../model/features.ts';
import { describeRedGates, describeResult } from '../../model/gates.ts';
import { describeCheck, type KeptCheck } from '../../model/kept-checks.ts';
import { amend } from '../../model/meaning.ts';
import { type Reply, replySchemas } from '../../model/replies.ts';
import { runOf } from '../../model/state.ts';
import { bullets, fenced, joinParts, numbered, section } from '../../text/markdown.ts';
import { clip } from '../../text/printable.ts';
import { RUN_LANE } from '../actions.ts';
import { changesSincePlan, planSections } from '../briefs/sections.ts';
import type { Needs } from '../job-context.ts';
import type { Brief } from '../turns/job.ts';
import { currentIteration } from './checks.ts';
import { featuresUnderTest, pullUnderTest } from './subject.ts';

const ADVICE_LIMIT = 4000;
const FEATURES_LIMIT = 40_000;
const OUTPUT_LIMIT = 1500;

export async function amyBrief(
  context: Needs<'journal' | 'tasks' | 'settings' | 'openWorkspace'>,
): Promise<Brief<Reply<'amy'>>> {
  const { journal, tasks, settings } = context;
  const { directory } = (await context.openWorkspace()).lane(RUN_LANE);
  const { state, receipts } = journal;
  const run = runOf(state);
  const features = featuresUnderTest(journal, tasks.board);
  const pull = pullUnderTest(state);
  const landed = features.filter((feature) => pull || statusOf(feature, state) === 'completed');
  const missing = features.filter((feature) => !landed.includes(feature));
  const leftToHer = landed.flatMap(({ key, id }) =>
    (receipts.get(key)?.review?.criteria ?? []).flatMap(({ text, met, by, disproof }, position) =>
      met === null || by === 'amy' || disproof !== null ? [`feature ${id}, index ${position + 1}: ${text}`] : [],
    ),
  );
  // A check names a criterion by its number in the review, which the board's may differ from.
  const described = landed.map(({ key, id, title, criteria }) => {
    const { review, amendments = [] } = receipts.get(key) ?? {};
    const answered = amendments.filter(({ by }) => by === 'reading');
    const reviewed =
      review &&
      amend(
        review.criteria.map(({ text }) => text),
        answered,
      );
    return `### ${id}: ${title}\n${numbered(reviewed ?? criteria)}`;
  });
  const notes = landed.flatMap(({ key, id }) =>
    accountOf({ reports: receipts.get(key)?.reports ?? [] }).notes.map((note) => `${id}: ${note}`),
  );
  const {
    failures: earlier = [],
    checks = [],
    notTried = [],
  } = run.test.iterations.findLast((one) => one.pull === (pull?.id ?? null)) ?? {};
  const isCorrection = run.test.step === 'correction';
  const text = joinParts(
    isCorrection ? correctionSection(currentIteration(run.test).sentBack) : '# Test the sprint',
    state.plan && features.some(({ sprint }) => sprint === state.plan?.sprint) && planSections(state.plan),
    changesSincePlan(
      context,
      features.map(({ sprint }) => sprint),
    ),
    section('The spec', tasks.describeSpec()),
    startSection(directory, settings.checks),
    section('Notes from those who built it', clip(bullets(notes), ADVICE_LIMIT)),
    section('Features that landed', clip(described.join('\n\n'), FEATURES_LIMIT)),
    section(
      'Not built, so not to be tested',
      clip(bullets(missing.map(({ id, title }) => `${id}: ${title}`)), FEATURES_LIMIT),
    ),
    leftToHer.length > 0 &&
      section(
        'Criteria that are left to you',
        clip(bullets(leftToHer), FEATURES_LIMIT),
        'Each counts as met only if you give a check for it, and that holds. Otherwise report a failure, or say why in `not_tried`.',
      ),
    section(
      'Gates',
      bullets(run.test.gates.map(describeResult)) || 'The project has none.',
      describeRedGates(run.test.gates),
    ),
    section(
      'Your earlier checks, which the harness runs again: do not repeat those that held',
      clip(bullets(checks.map(nameCheck)), FEATURES_LIMIT),
    ),
    !isCorrection &&
      earlier.length > 0 &&
      section(
        'Failures in the last iteration',
        bullets(earlier.map(({ kind, title, detail }) => `[${kind}] ${title}: ${clip(detail ?? '', 1500)}`)),
        'Try each again, and keep its title if it still happens.',
      ),
    !isCorrection &&
      section(
        'What you could not try last time: say it again if you still cannot',
        clip(bullets(notTried), ADVICE_LIMIT),
      ),
    section(
      'Observations that the user has already: do not repeat them',
      clip(bullets(run.test.observations), ADVICE_LIMIT),
    ),
  );
  return { text, schema: replySchemas.amy, accept: (reply) => ({ persona: 'amy', reply }) };
}

function nameCheck(check: KeptCheck): string {
  return `feature ${check.feature}, index ${check.index}: ${describeCheck(check)}`;
}

function correctionSection(sentBack: KeptCheck[]): string {
  const described = sentBack.map((check) =>
    joinParts(
      nameCheck(check),
      check.output && fenced(clip([check.output, ...check.consoleErrors].join('\n'), OUTPUT_LIMIT)),
    ),
  );
  return joinParts(
    '# Some of your checks did not hold',
    'You have tested the sprint, and the harness ran your checks in a fresh copy. Look only at those below, which you get back once. ' +
      'If a check was wrong, give it again in `checks`, corrected, with the same `feature`, `index` and `title`. ' +
      'If the product is wrong, report a failure, and never change `expect` to fit it. The rest of your last reply stands.',
    clip(described.join('\n\n'), FEATURES_LIMIT),
  );
}

function startSection(directory: string, { setup, start }: Checks): string {
  const { folder } = openProject(directory);
  const readme = folder.names.find((name) => /^readme\b/i.test(name));
  return section(
    'How to start it',
    setup && `The project's set-up is \`${setup}\`.`,
    start
      ? `\`${start}\` starts it on \`$PORT\`. The harness does that before your checks, which reach it at \`http://localhost:$PORT\`.`
      : 'The harness cannot start it, so give no `page` checks. A command that needs a server must start one on `$PORT`.',
    clip(bullets(startCommands(folder)), ADVICE_LIMIT) ||
      (!start && 'No start script was found, so look for its entry point.'),
    readme && `\`${readme}\` may say more.`,
  );
}
