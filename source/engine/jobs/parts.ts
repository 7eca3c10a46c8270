// What each persona is told, and what the harness makes of its reply.

import type { TurnResult } from '../../model/events.ts';
import { type Reply, replySchemas } from '../../model/replies.ts';
import { amyBrief } from '../../personas/briefs/amy.ts';
import { lucyBrief } from '../../personas/briefs/lucy.ts';
import { peterBrief } from '../../personas/briefs/peter.ts';
import { jeffBrief, neoBrief, robinBrief, splitBrief } from '../../personas/briefs/planning.ts';
import { scoutBrief } from '../../personas/briefs/scout.ts';
import type { Facts } from '../../personas/briefs/sections.ts';
import { saveSurvey } from '../../setup/save-survey.ts';
import { dataPaths } from '../../storage/data-folder.ts';
import { draftFaults } from '../../tasks/draft-faults.ts';
import { completedArchivedIds } from '../../tasks/read-archives.ts';
import type { Turn } from '../../workflow/actions.ts';
import { writeArtifact } from '../artifacts.ts';
import type { Runner } from '../runner.ts';
import { findFeature, recordOf, runOf, workOf } from './lookups.ts';

export interface Part {
  brief: string;
  /** Validates the reply, throwing a ZodError, and does what must be done before it is journalled. */
  accept(reply: unknown): TurnResult;
}

/** Null if the turn's feature has just left the board. */
export async function partFor(runner: Runner, turn: Turn, continuing: boolean): Promise<Part | null> {
  const { project, state, board, checks } = runner;
  const facts = { project, state, board, checks, run: runOf(runner) };
  return turn.feature === null
    ? partInRun(runner, facts, turn)
    : partInFeature(runner, facts, turn, turn.feature, continuing);
}

function partInRun(runner: Runner, facts: Facts, { persona }: Turn): Part {
  switch (persona) {
    case 'scout':
      return {
        brief: scoutBrief(facts.checks),
        accept: (reply) => acceptSurvey(runner, replySchemas.scout.parse(reply)),
      };
    case 'jeff':
      return { brief: jeffBrief(facts), accept: (reply) => ({ persona, reply: replySchemas.jeff.parse(reply) }) };
    case 'neo':
      return { brief: neoBrief(facts), accept: (reply) => ({ persona, reply: replySchemas.neo.parse(reply) }) };
    case 'amy':
      return { brief: amyBrief(facts), accept: (reply) => ({ persona, reply: replySchemas.amy.parse(reply) }) };
    default:
      return { brief: robinBrief(facts), accept: (reply) => acceptPlan(runner, replySchemas.robin.parse(reply)) };
  }
}

async function partInFeature(
  runner: Runner,
  facts: Facts,
  { persona }: Turn,
  key: string,
  continuing: boolean,
): Promise<Part | null> {
  const feature = findFeature(runner, key);
  if (!feature) return null;
  const record = recordOf(runner, key);
  if (persona === 'lucy') {
    return {
      brief: lucyBrief(facts, feature, record, continuing),
      accept: (reply) => ({ persona, reply: replySchemas.lucy.parse(reply) }),
    };
  }
  if (persona === 'robin') {
    const sound = replySchemas.robin.superRefine(({ sprint }, context) => {
      for (const fault of draftFaults(sprint, knownIds(runner))) context.addIssue(fault);
    });
    return {
      brief: splitBrief(feature, record),
      accept: (reply) => ({ persona, reply: sound.parse(reply), faults: [], adoptsGates: false }),
    };
  }

  const { workspace } = await runner.tools();
  const { base, commit } = workOf(runner, key);
  const reviewed = record.review?.base === base ? record.review.commit : null;
  const diff = await workspace.diff(reviewed ?? base, commit);
  const { criteria, fingerprint } = feature;
  return {
    brief: peterBrief(feature, record, diff, reviewed !== null),
    accept: (reply) => ({ persona: 'peter', reply: replySchemas.peter.parse(reply), criteria, fingerprint }),
  };
}

function knownIds({ board, project }: Runner): string[] {
  return [...board.features.map(({ id }) => id), ...completedArchivedIds(project.root)];
}

function acceptSurvey(runner: Runner, reply: Reply<'scout'>): TurnResult {
  saveSurvey(runner.project, reply, { refresh: false, file: runner.options.configFile });
  runner.sources.refreshConfig();
  return { persona: 'scout', reply };
}

function acceptPlan(runner: Runner, proposed: Reply<'robin'>): TurnResult {
  // A model never changes the checks that judge it: Robin's count only where the project has none.
  const adoptsGates =
    runner.config.gates === undefined && runner.checks.gates.length === 0 && proposed.gates.length > 0;
  const reply = adoptsGates ? proposed : { ...proposed, setup: null, gates: [] };
  writeArtifact(dataPaths(runner.project).finalPlan, runOf(runner).plan.edited ?? reply.plan ?? '');
  return { persona: 'robin', reply, faults: draftFaults(reply.sprint, knownIds(runner)), adoptsGates };
}
