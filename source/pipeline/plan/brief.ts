import type { Checks } from '../../config/checks.ts';
import type { Board, Sprint } from '../../model/board.ts';
import type { TurnResult } from '../../model/events.ts';
import { describeFinding } from '../../model/findings.ts';
import type { Reply } from '../../model/replies.ts';
import { replySchemas } from '../../model/replies.ts';
import type { Run } from '../../model/state.ts';
import { runOf } from '../../model/state.ts';
import { draftFaults } from '../../tasks/draft-faults.ts';
import { bullets, fenced, joinParts, section } from '../../text/markdown.ts';
import { clip } from '../../text/printable.ts';
import { readText } from '../../text/read-text.ts';
import { checksSection } from '../shared/brief-sections.ts';
import type { Needs } from '../shared/job-context.ts';
import type { Brief } from '../shared/turn-job.ts';

const REFERENCE_LIMIT = 200_000;
const FEATURES_LISTED = 60;

/** The sprint that a quick plan updates. */
export function openSprint({ sprints }: Board): Sprint | undefined {
  return sprints.find(({ status }) => status === 'in_progress') ?? sprints.find(({ status }) => status === 'planning');
}

export function scoutBrief(checks: Checks): string {
  return joinParts(
    '# Survey the project in this folder',
    'These checks were detected or configured:',
    checksSection(checks),
  );
}

export function jeffBrief({ journal, tasks }: Needs<'journal' | 'tasks'>): Brief {
  const run = runOf(journal.state);
  const { options } = run;
  const mayAsk = options.brainstorm && !options.unattended;
  const text = joinParts(
    request(run),
    references(run),
    boardSection(tasks.board),
    !mayAsk &&
      section('No questions', 'The user will not answer any. Write the proposal now, and list your assumptions.'),
  );
  return { text, accept: (reply) => ({ persona: 'jeff', reply: replySchemas.jeff.parse(reply) }) };
}

export function robinBrief(context: Needs<'journal' | 'tasks' | 'settings' | 'planFile'>): Brief {
  const { journal, tasks, settings, planFile } = context;
  const run = runOf(journal.state);
  const { proposal, draft, faults, findings, notes, edited } = run.plan;
  const sprint = run.options.planMode === 'quick' ? openSprint(tasks.board) : undefined;
  // The user may have edited the plan before sending it back.
  const plan = draft && { ...draft, plan: planFile.read() ?? draft.plan };
  const text = joinParts(
    edited === null
      ? joinParts(request(run), section("Jeff's proposal", proposal))
      : joinParts(
          "# Split the user's plan",
          'The plan is settled. Make the sprint match it, and leave `plan` null.',
          edited,
        ),
    proposal === null && references(run),
    boardSection(tasks.board),
    sprint &&
      section(
        `Update ${sprint.id}: ${sprint.name}`,
        'Your features join this open sprint. To rewrite one of its own, use its id as the `key`.',
      ),
    checksSection(settings.checks),
    plan && draftSections(edited === null ? plan : { ...plan, plan: null }, 'Your last'),
    section('Faults that keep the sprint off the board', bullets(faults)),
    edited === null && section("Neo's findings", findings.map(describeFinding).join('\n')),
    section("The user's notes on the plan", bullets(notes)),
  );
  return { text, accept: (reply) => acceptPlan(context, replySchemas.robin.parse(reply)) };
}

function acceptPlan({ tasks, settings }: Needs<'tasks' | 'settings'>, proposed: Reply<'robin'>): TurnResult {
  // A model never changes the checks that judge it: Robin's count only where the project has none.
  const hasNoGates = settings.config.gates === undefined && settings.checks.gates.length === 0;
  const adoptsGates = hasNoGates && proposed.gates.length > 0;
  const reply = adoptsGates ? proposed : { ...proposed, setup: null, gates: [] };
  return { persona: 'robin', reply, faults: draftFaults(reply.sprint, tasks.knownIds()), adoptsGates };
}

export function neoBrief({ journal, tasks, settings }: Needs<'journal' | 'tasks' | 'settings'>): Brief {
  const run = runOf(journal.state);
  const { proposal, draft, findings, notes } = run.plan;
  const text = joinParts(
    request(run),
    section("Jeff's proposal", proposal),
    section("The user's notes on the plan", bullets(notes)),
    boardSection(tasks.board),
    checksSection(settings.checks),
    draft && draftSections(draft, "Robin's"),
    section('Your last findings', findings.map(describeFinding).join('\n')),
    section("Robin's responses", bullets(draft?.responses ?? [])),
  );
  return { text, accept: (reply) => ({ persona: 'neo', reply: replySchemas.neo.parse(reply) }) };
}

function request(run: Run): string {
  const answers = run.plan.answers.map(
    ({ question, answer }) => `${question}\n  ${answer ?? '(Not answered: assume, and record the assumption.)'}`,
  );
  return joinParts(
    '# What the user wants',
    run.options.idea ?? 'They gave no words. Work from the references, the board and the project.',
    section('Their answers', bullets(answers)),
  );
}

/** Read from the checkout, since a lane has only what is committed. */
function references(run: Run): string {
  const texts = run.options.references.map((file) =>
    section(`Reference: ${file}`, fenced(clip(readText(file) ?? 'This file is gone.', REFERENCE_LIMIT))),
  );
  return joinParts(...texts);
}

function boardSection(board: Board): string {
  const open = board.features.filter(({ status, held }) => status !== 'completed' && !held).slice(0, FEATURES_LISTED);
  const done = board.features.filter(({ status }) => status === 'completed').slice(-FEATURES_LISTED / 3);
  return section(
    'Already on the board',
    bullets([...done, ...open].map(({ id, status, title }) => `${id} (${status}): ${title}`)),
  );
}

function draftSections({ plan, setup, gates, sprint }: Reply<'robin'>, whose: string): string {
  return joinParts(
    section(`${whose} plan`, plan),
    section(`${whose} sprint`, fenced(JSON.stringify({ setup, gates, sprint }, null, 1), 'json')),
  );
}
