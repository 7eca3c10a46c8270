import { openProject } from '../../checks/project-folder.ts';
import { startCommands } from '../../checks/start-commands.ts';
import { accountOf } from '../../model/account.ts';
import type { Board, Feature } from '../../model/board.ts';
import { statusOf, workInRun } from '../../model/features.ts';
import { describeRedGates, describeResult } from '../../model/gates.ts';
import { asAmended } from '../../model/meaning.ts';
import { isEvidence, type Reply, replySchemas } from '../../model/replies.ts';
import type { History } from '../../model/state.ts';
import { runOf } from '../../model/state.ts';
import { bullets, joinParts, numbered, section } from '../../text/markdown.ts';
import { clip } from '../../text/printable.ts';
import { RUN_LANE } from '../actions.ts';
import { planSections } from '../briefs/sections.ts';
import type { Needs } from '../job-context.ts';
import type { Brief } from '../turns/job.ts';

const ADVICE_LIMIT = 4000;
const FEATURES_LIMIT = 40_000;

/** The sprints that this run worked on, else the one in which a feature last landed, else the last with any done. */
export function featuresUnderTest(history: History, board: Board): Feature[] {
  const landedAt = new Map(history.receipts.list().map(({ key, endedAt }) => [key, endedAt ?? 0]));
  const byLanding = (one: Feature, other: Feature) => (landedAt.get(one.key) ?? 0) - (landedAt.get(other.key) ?? 0);
  const completed = board.features.filter((feature) => statusOf(feature, history.state) === 'completed');
  const inRun = new Set(workInRun(history).map(({ key }) => key));
  const worked = board.features.filter(({ key }) => inRun.has(key));
  const sprints = new Set(
    (worked.length > 0 ? worked : completed.sort(byLanding).slice(-1)).map(({ sprint }) => sprint),
  );
  return board.features
    .filter(({ sprint }) => sprints.has(sprint))
    .map((feature) => asAmended(feature, history.receipts.get(feature.key)));
}

export async function amyBrief(
  context: Needs<'journal' | 'tasks' | 'settings' | 'openWorkspace'>,
): Promise<Brief<Reply<'amy'>>> {
  const { journal, tasks, settings } = context;
  const { directory } = (await context.openWorkspace()).lane(RUN_LANE);
  const { state, receipts } = journal;
  const run = runOf(state);
  const features = featuresUnderTest(journal, tasks.board);
  const landed = features.filter((feature) => statusOf(feature, state) === 'completed');
  const missing = features.filter((feature) => !landed.includes(feature));
  const leftToHer = landed.flatMap(({ key, id }) =>
    (receipts.get(key)?.review?.criteria ?? []).flatMap(({ text, met, disproof }, position) =>
      met === null || disproof !== null ? [`feature ${id}, index ${position + 1}: ${text}`] : [],
    ),
  );
  const described = landed.map(({ id, title, criteria }) => `### ${id}: ${title}\n${numbered(criteria)}`);
  const notes = landed.flatMap(({ key, id }) =>
    accountOf({ reports: receipts.get(key)?.reports ?? [] }).notes.map((note) => `${id}: ${note}`),
  );
  const earlier = run.test.iterations.at(-1)?.failures ?? [];
  const text = joinParts(
    '# Test the sprint',
    state.plan && features.some(({ sprint }) => sprint === state.plan?.sprint) && planSections(state.plan),
    section('The spec', tasks.describeSpec()),
    startSection(directory, settings.checks.setup),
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
        'Add each to `confirmed` with what you ran and saw, or report a failure.',
      ),
    section(
      'Gates',
      bullets(run.test.gates.map(describeResult)) || 'The project has none.',
      describeRedGates(run.test.gates),
    ),
    earlier.length > 0 &&
      section(
        'Failures in the last iteration',
        bullets(earlier.map(({ kind, title, detail }) => `[${kind}] ${title}: ${clip(detail ?? '', 1500)}`)),
        'Try each again, and keep its title if it still happens.',
      ),
    section(
      'Observations that the user has already: do not repeat them',
      clip(bullets(run.test.observations), ADVICE_LIMIT),
    ),
  );
  return {
    text,
    schema: replySchemas.amy,
    accept(reply) {
      const confirmed = reply.confirmed.filter(({ evidence }) => isEvidence(evidence));
      return { persona: 'amy', reply: { ...reply, confirmed } };
    },
  };
}

function startSection(directory: string, setup: string | null): string {
  const { folder } = openProject(directory);
  const readme = folder.names.find((name) => /^readme\b/i.test(name));
  return section(
    'How to start it',
    setup && `The project's set-up is \`${setup}\`.`,
    clip(bullets(startCommands(folder)), ADVICE_LIMIT) || 'No start script was found, so look for its entry point.',
    readme && `\`${readme}\` may say more.`,
  );
}
