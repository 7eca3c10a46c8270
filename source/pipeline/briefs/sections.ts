import { existsSync } from 'node:fs';
import { join } from 'node:path';
import { accountOf } from '../../model/account.ts';
import type { Evidence } from '../../model/attempt.ts';
import type { Assignment } from '../../model/board.ts';
import { workOn } from '../../model/features.ts';
import { describeRewording } from '../../model/meaning.ts';
import type { Interview } from '../../model/plan-phase.ts';
import type { ProposedChecks } from '../../model/proposed-checks.ts';
import type { State } from '../../model/state.ts';
import { describeComment, openComments } from '../../model/steering.ts';
import { bullets, joinParts, numbered, section } from '../../text/markdown.ts';
import { clip } from '../../text/printable.ts';
import type { Needs } from '../job-context.ts';

// Each part of a brief that grows with a project's history is cut to a fixed size.
const REQUEST_LIMIT = 4000;
const PROPOSAL_LIMIT = 8000;
const PLAN_LIMIT = 12_000;
const NOTES_KEPT = 10;

export function featureSections({ id, title, description, criteria, notes, files }: Assignment): string {
  return joinParts(
    `# Feature ${id}: ${title}`,
    description,
    section('Acceptance criteria', numbered(criteria)),
    section('Notes', notes, files.length > 0 && `Files expected to change: ${files.join(', ')}`),
  );
}

export function commentsSection(work: Evidence, instruction: string): string {
  const open = bullets(openComments(work).map(describeComment));
  return open && section("The user's comments on this feature", open, instruction);
}

export function answersSection({ answers }: Interview): string {
  const lines = answers.map(
    ({ question, answer }) => `${question}\n  ${answer ?? '(Not answered: left to be assumed.)'}`,
  );
  return section('Their answers', bullets(lines));
}

export function proposalSection({ proposal, assumptions }: Interview): string {
  return joinParts(section("Jeff's proposal", proposal), section("Jeff's assumptions", bullets(assumptions)));
}

/** What was asked for, and how it is to be built. */
export function planSections({ request, interview, text }: NonNullable<State['plan']>): string {
  return joinParts(
    // With `code --plan`, the request is the plan.
    request.planMode !== 'split' && section('What the user asked for', clip(request.idea ?? '', REQUEST_LIMIT)),
    clip(answersSection(interview), REQUEST_LIMIT),
    clip(proposalSection(interview), PROPOSAL_LIMIT),
    section('The plan', clip(text, PLAN_LIMIT)),
  );
}

/** Why a feature exists. It is the same for a whole sprint, so it goes first, where a provider can cache it. */
export function sprintBackground({ journal, tasks }: Needs<'journal' | 'tasks'>, { sprint }: Assignment): string {
  const { plan } = journal.state;
  const goal = tasks.board.sprints.find(({ id }) => id === sprint)?.goal ?? '';
  const background = joinParts(
    section('Sprint goal', clip(goal, REQUEST_LIMIT)),
    plan?.sprint === sprint && planSections(plan),
    section('The spec', tasks.describeSpec()),
  );
  return background && joinParts('# Background', 'The feature that follows is one part of this.', background);
}

/**
 * The plan keeps the words that the user began with. A persona that is shown it must learn what has changed since, or
 * it would take the new behaviour for a fault.
 */
export function changesSincePlan({ journal, tasks }: Needs<'journal' | 'tasks'>, sprints: string[]): string {
  const planned = journal.state.plan?.sprint;
  if (!planned || !sprints.includes(planned)) return '';
  const changes = tasks.board.features
    .filter(({ sprint }) => sprint === planned)
    .flatMap(({ key, id }) =>
      (workOn(journal, key)?.amendments ?? []).map((one) => `${id}: ${describeRewording(one)}`),
    );
  if (changes.length === 0) return '';
  return section(
    'Criteria that the user has changed since the plan',
    'These win over the request, the answers and the plan.',
    clip(bullets(changes), REQUEST_LIMIT),
  );
}

/** The latest of what the user wrote at checkpoints. */
export function userNotes(notes: string[]): string {
  return bullets(notes.slice(-NOTES_KEPT));
}

export function listGates(gates: ProposedChecks['gates']): string {
  return bullets(gates.map(({ name, run }) => `${name}: \`${run}\``));
}

export function listChecks({ setup, gates, start }: ProposedChecks, ifNoGates = ''): string {
  return joinParts(setup && `Setup: \`${setup}\``, listGates(gates) || ifNoGates, start && `Start: \`${start}\``);
}

export function checksSection(checks: ProposedChecks): string {
  return section('Gates', listChecks(checks, 'The project has no gates.'));
}

/** Lucy's words on the whole feature, then on her last round if they add anything. */
export function lucysWords(attempt: Evidence): string {
  const { summary, notes } = accountOf(attempt);
  const latest = attempt.lucy?.summary?.trim();
  return joinParts(
    summary && clip(summary, REQUEST_LIMIT),
    latest && !summary?.includes(latest) && `In the last round: ${clip(latest, REQUEST_LIMIT)}`,
    clip(bullets(notes), REQUEST_LIMIT),
  );
}

const GUIDES = ['AGENTS.md', 'CLAUDE.md', 'GEMINI.md'];

/** Names the project's guide for agents. With none, nobody is sent to look for one. */
export function guideLine(directory: string): string {
  const guide = GUIDES.find((name) => existsSync(join(directory, name)));
  return guide ? `This project's guide for agents is \`${guide}\`. Read it first, unless you were given it.` : '';
}
