import type { Board, Feature, Sprint } from '../../model/board.ts';
import type { Reply } from '../../model/replies.ts';
import { describeFinding } from '../../model/review.ts';
import type { FeatureRecord } from '../../model/state.ts';
import { dataPaths } from '../../storage/data-folder.ts';
import { clip } from '../../text/printable.ts';
import { readText } from '../../text/read-text.ts';
import { bullets, checksSection, type Facts, featureSections, fenced, joinParts, section } from './sections.ts';

const REFERENCE_LIMIT = 200_000;
const FEATURES_LISTED = 60;

/** The sprint that a quick plan updates. */
export function openSprint({ sprints }: Board): Sprint | undefined {
  return sprints.find(({ status }) => status === 'in_progress') ?? sprints.find(({ status }) => status === 'planning');
}

export function jeffBrief(facts: Facts): string {
  const { options } = facts.run;
  const mayAsk = options.brainstorm && !options.unattended;
  return joinParts(
    request(facts),
    references(facts),
    boardSection(facts),
    !mayAsk &&
      section('No questions', 'The user will not answer any. Write the proposal now, and list your assumptions.'),
  );
}

export function robinBrief(facts: Facts): string {
  const { project, run, board, checks } = facts;
  const { proposal, draft, faults, findings, notes, edited } = run.plan;
  const sprint = run.options.planMode === 'quick' ? openSprint(board) : undefined;
  // The user may have edited the plan before sending it back.
  const plan = draft && { ...draft, plan: readText(dataPaths(project).finalPlan) ?? draft.plan };
  return joinParts(
    edited === null
      ? joinParts(request(facts), section("Jeff's proposal", proposal))
      : joinParts(
          "# Split the user's plan",
          'The plan is settled. Make the sprint match it, and leave `plan` null.',
          edited,
        ),
    proposal === null && references(facts),
    boardSection(facts),
    sprint &&
      section(
        `Update ${sprint.id}: ${sprint.name}`,
        'Your features join this open sprint. To rewrite one of its own, use its id as the `key`.',
      ),
    checksSection(checks),
    plan && draftSections(edited === null ? plan : { ...plan, plan: null }, 'Your last'),
    section('Faults that keep the sprint off the board', bullets(faults)),
    edited === null && section("Neo's findings", findings.map(describeFinding).join('\n')),
    section("The user's notes on the plan", bullets(notes)),
  );
}

export function neoBrief(facts: Facts): string {
  const { proposal, draft, findings, notes } = facts.run.plan;
  return joinParts(
    request(facts),
    section("Jeff's proposal", proposal),
    section("The user's notes on the plan", bullets(notes)),
    boardSection(facts),
    checksSection(facts.checks),
    draft && draftSections(draft, "Robin's"),
    section('Your last findings', findings.map(describeFinding).join('\n')),
    section("Robin's responses", bullets(draft?.responses ?? [])),
  );
}

export function splitBrief(feature: Feature, record: FeatureRecord): string {
  return joinParts(
    'This feature did not get done in its rounds. Split it into smaller ones that together meet its criteria. ' +
      'The folder holds the failed attempt; the parts will start without it. Leave `plan` null.',
    featureSections(feature),
    section('What held it back', record.feedback?.text),
    section('From the user', bullets(record.notes)),
  );
}

function request({ run }: Facts): string {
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
function references({ run }: Facts): string {
  const texts = run.options.references.map((file) =>
    section(`Reference: ${file}`, fenced(clip(readText(file) ?? 'This file is gone.', REFERENCE_LIMIT))),
  );
  return joinParts(...texts);
}

function boardSection({ board }: Facts): string {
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
