import { resolve } from 'node:path';
import type { Checks } from '../../config/checks.ts';
import type { Board, Sprint } from '../../model/board.ts';
import type { TurnResult } from '../../model/events.ts';
import { describeFinding } from '../../model/findings.ts';
import type { PlanPhase } from '../../model/plan-phase.ts';
import type { Reply } from '../../model/replies.ts';
import { replySchemas } from '../../model/replies.ts';
import type { Run } from '../../model/state.ts';
import { runOf } from '../../model/state.ts';
import { draftFaults } from '../../tasks/draft-faults.ts';
import { diffLines } from '../../text/diff.ts';
import { bullets, fenced, joinParts, section } from '../../text/markdown.ts';
import { clip } from '../../text/printable.ts';
import { readText } from '../../text/read-text.ts';
import { type PlanEdit, readEdit } from '../briefs/plan-file.ts';
import { answersSection, checksSection, proposalSection, userNotes } from '../briefs/sections.ts';
import type { Needs, RunSettings } from '../job-context.ts';
import type { Brief } from '../turns/job.ts';

const REFERENCE_LIMIT = 200_000;
const FEATURES_LISTED = 60;
const TITLE_LIMIT = 200;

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

export function jeffBrief({ journal, tasks, settings }: Needs<'journal' | 'tasks' | 'settings'>): Brief<Reply<'jeff'>> {
  const run = runOf(journal.state);
  const { options } = run;
  const mayAsk = options.brainstorm && !options.unattended;
  const text = joinParts(
    request(run),
    references(referencesOf(run, settings)),
    boardSection(tasks.board),
    !mayAsk && section('No questions', 'The user will not answer any. Write the proposal now.'),
  );
  return { text, schema: replySchemas.jeff, accept: (reply) => ({ persona: 'jeff', reply }) };
}

export function robinBrief(context: Needs<'journal' | 'tasks' | 'settings' | 'planFile'>): Brief<Reply<'robin'>> {
  const { journal, tasks, settings, planFile } = context;
  const run = runOf(journal.state);
  const { proposal, draft, faults, edited } = run.plan;
  const { planMode } = run.options;
  const sprint = planMode === 'quick' ? openSprint(tasks.board) : undefined;
  // The user may have edited the file before sending it back.
  const edit = draft && readEdit(draft, planFile.read());
  const text = joinParts(
    planMode === 'split' ? "# Split the user's plan" : request(run),
    edited === null && proposalSection(run.plan),
    proposal === null && (draft ? referenceNames : references)(referencesOf(run, settings)),
    // A draft already holds what it took from the board.
    (!draft || faults.length > 0) && boardSection(tasks.board),
    sprint &&
      section(
        `Update ${sprint.id}: ${sprint.name}`,
        'Your features join this open sprint. To rewrite one of its own, use its id as the `key`.',
      ),
    checksSection(settings.checks),
    edited === null ? draft && revision(run.plan, draft, edit) : settledPlan(run.plan),
    section('Faults that keep the sprint off the board', bullets(faults)),
    section("The user's notes on the plan", userNotes(run.plan.notes)),
  );
  return {
    text,
    schema: replySchemas.robin,
    accept: (reply) => acceptPlan(context, { ...reply, plan: reply.plan ?? edit?.plan ?? null }),
  };
}

function revision({ findings }: PlanPhase, draft: Reply<'robin'>, edit: PlanEdit | null): string {
  return joinParts(
    draftSections({ ...draft, plan: edit?.plan ?? draft.plan }, 'Your last'),
    changesSection(edit?.changes),
    section("Neo's findings", findings.map(describeFinding).join('\n')),
  );
}

function settledPlan({ edited, changes, draft }: PlanPhase): string {
  return joinParts(
    section("The user's plan", 'The plan is settled. Make the sprint match it, and leave `plan` null.', edited),
    draft && draftSections({ ...draft, plan: null }, 'Your last'),
    changesSection(changes),
  );
}

function changesSection(changes: string | null | undefined): string {
  const advice = 'They edited the plan, or your features. Keep their words, and change only what follows from them.';
  return changes ? section('What the user changed', advice, fenced(changes, 'diff')) : '';
}

function acceptPlan({ tasks, settings }: Needs<'tasks' | 'settings'>, proposed: Reply<'robin'>): TurnResult {
  // A model never changes the checks that judge it: Robin's count only where the project has none.
  const hasNoGates = settings.config.gates === undefined && settings.checks.gates.length === 0;
  const adoptsGates = hasNoGates && proposed.gates.length > 0;
  const start = settings.config.start === undefined && settings.checks.start === null ? proposed.start : null;
  const reply = { ...proposed, start, ...(!adoptsGates && { setup: null, gates: [] }) };
  return { persona: 'robin', reply, faults: draftFaults(reply.sprint, tasks.knownIds()), adoptsGates };
}

export function neoBrief({ journal, tasks, settings }: Needs<'journal' | 'tasks' | 'settings'>): Brief<Reply<'neo'>> {
  const run = runOf(journal.state);
  const { draft, reviewed, findings, notes } = run.plan;
  const revised = draft && reviewed && changesForNeo(reviewed, draft);
  const text = joinParts(
    request(run),
    revised ||
      joinParts(
        proposalSection(run.plan),
        boardSection(tasks.board),
        (settings.checks.gates.length > 0 || !draft?.gates.length) && checksSection(settings.checks),
        draft && draftSections(draft, "Robin's"),
      ),
    section("The user's notes on the plan", userNotes(notes)),
    section('Your last findings', findings.map(describeFinding).join('\n')),
    section("Robin's responses", bullets(draft?.responses ?? [])),
  );
  return { text, schema: replySchemas.neo, accept: (reply) => ({ persona: 'neo', reply }) };
}

/** Null if Robin has rewritten so much that the whole draft is easier to read. */
function changesForNeo(reviewed: Reply<'robin'>, draft: Reply<'robin'>): string | null {
  const whole = draftSections(draft, "Robin's");
  const changes = diffLines(draftSections(reviewed, "Robin's"), whole);
  if (changes === null || changes.length > whole.length) return null;
  return joinParts(
    section('The features', bullets(draft.sprint.features.map(({ key, title }) => `${key}: ${title}`))),
    section('What Robin changed since your last review', fenced(changes, 'diff') || 'Nothing.'),
  );
}

function request(run: Run): string {
  return joinParts(
    '# What the user wants',
    run.options.idea ?? 'They gave no words. Work from the references, the board and the project.',
    answersSection(run.plan),
  );
}

function referencesOf({ options }: Run, { root }: RunSettings): string[] {
  return options.references.map((file) => resolve(root, file));
}

function referenceNames(files: string[]): string {
  return section('The references that you planned from, should you need them again', bullets(files));
}

/** Read from the checkout, since a lane has only what is committed. */
function references(files: string[]): string {
  const texts = files.map((file) =>
    section(`Reference: ${file}`, fenced(clip(readText(file) ?? 'This file is gone.', REFERENCE_LIMIT))),
  );
  return joinParts(...texts);
}

function boardSection(board: Board): string {
  const open = board.features.filter(({ status, held }) => status !== 'completed' && !held).slice(0, FEATURES_LISTED);
  const done = board.features.filter(({ status }) => status === 'completed').slice(-FEATURES_LISTED / 3);
  return section(
    'Already on the board',
    bullets([...done, ...open].map(({ id, status, title }) => `${id} (${status}): ${title.slice(0, TITLE_LIMIT)}`)),
  );
}

function draftSections({ plan, setup, start, gates, sprint }: Reply<'robin'>, whose: string): string {
  return joinParts(
    section(`${whose} plan`, plan),
    section(`${whose} sprint`, fenced(JSON.stringify({ setup, start, gates, sprint }, null, 1), 'json')),
  );
}
