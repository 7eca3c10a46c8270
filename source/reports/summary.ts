import { limitsOf } from '../config/limits.ts';
import type { Config } from '../config/schema.ts';
import type { Attention } from '../model/attention.ts';
import type { Board, Feature } from '../model/board.ts';
import { completedKeys, readyFeatures, statusOf, unfinishedFeatures } from '../model/features.ts';
import { describeProposed } from '../model/proposed-checks.ts';
import { personaName } from '../model/replies.ts';
import type { History, State } from '../model/state.ts';
import { DATA_FOLDER, type Project } from '../storage/project.ts';
import { whyNoBoard } from '../tasks/find-board.ts';
import { describeOtherLists } from '../tasks/other-lists.ts';
import { recentProgress } from '../tasks/progress.ts';
import { currentSprint } from '../tasks/sprints.ts';
import { bullets, joinParts } from '../text/markdown.ts';
import { clip, oneLine } from '../text/printable.ts';
import { firstOf, formatDuration } from '../text/quantities.ts';
import { ATTENTION_HEADING, attentionLines, howToAnswer, NO_ATTENTION } from './attention-text.ts';
import { describeOpenPoints } from './checkpoint-prompt.ts';
import { describePull } from './pull-status.ts';
import { activeWaits, describeStop } from './run-status.ts';
import { describeSpend } from './spend.ts';
import { statusJson } from './status.ts';
import { isOnSubscription } from './subscription.ts';

const LINES_LISTED = 15;
const EARLIER_HEADING = 'From earlier runs, until you mark it as seen in the TUI';

export interface Overview extends History {
  project: Project;
  board: Board | null;
  config: Config;
  pid: number | null;
}

/** What `status` prints, and `run_summary.md` holds. It reads well as plain text and as Markdown. */
export function summarise(overview: Overview, { progress = true, earlier = [] as Attention[] } = {}): string {
  const { project, state, board, config, pid } = overview;
  const status = statusJson(state, board, pid);
  const { total, completed, in_progress, pending, blocked, cancelled } = status.features;
  const sprint = board && sprintAtHand(board, state);
  // Some lists have no mark for work under way.
  const sprintStatus =
    sprint?.status === 'planning' && in_progress > 0 ? 'in progress' : sprint?.status.replace('_', ' ');
  const subscription = Boolean(state.run?.spend.usd) && isOnSubscription(project, config);
  const spend = { cap: limitsOf(state.run?.options, config).tokens, subscription };
  const facts = [
    board?.format === 'archive' && 'This file is an archived sprint, and is not run',
    sprint && `Sprint: ${oneLine(`${sprint.id} ${sprint.name === sprint.id ? '' : sprint.name}`)} (${sprintStatus})`,
    board
      ? `Features: ${completed}/${total} completed, ${in_progress} in progress, ${pending} pending, ${blocked} blocked${cancelled > 0 ? `, ${cancelled} cancelled` : ''}`
      : (whyNoBoard(project.root) ?? describeOtherLists(project.root) ?? 'There is no board yet'),
    status.next_feature && `Next feature: ${oneLine(status.next_feature)}`,
    `Phase: ${status.phase}; the runner is ${status.runner}${pid === null ? '' : ` (pid ${pid})`}`,
    ...(pid === null ? [] : describeActivity(state)),
    state.run && `Spend: ${describeSpend(state.run.spend, spend)}`,
    status.stop_reason && describeStop(status.stop_reason, blocked),
  ].filter((line) => typeof line === 'string');
  const stuck = board ? describeStuck(board, state) : [];
  const isClean =
    state.run !== null &&
    status.checkpoints.length + stuck.length + earlier.length === 0 &&
    status.stop_reason !== 'crashed';

  return joinParts(
    list(ATTENTION_HEADING, attentionLines(status.attention)) || (isClean && NO_ATTENTION),
    list(EARLIER_HEADING, attentionLines(earlier)),
    howToAnswer([...status.attention, ...earlier]),
    list(null, facts, Infinity),
    list(
      'Checkpoints',
      status.checkpoints.map(({ id, kind, title, detail, options }) =>
        [
          `${id} (${kind}) ${oneLine(title)}`,
          clip(detail, 1200),
          kind === 'plan' && state.run && clip(describeOpenPoints(state.run.plan), 1200),
          kind === 'plan' && describeDraft(state),
          ...options.map((option, index) => `${index + 1}. ${option}`),
        ]
          .filter(Boolean)
          .join('\n')
          .replaceAll('\n', '\n  '),
      ),
    ),
    list('Pull requests', state.pulls.map(describePull)),
    list('Not landed', stuck),
    progress && prefixed('Recent progress:\n\n', recentProgress(project.root, board, 700).trim()),
    prefixed('Next: ', status.next_action),
  );
}

/** Approving adopts the proposed commands, so they are shown wherever the checkpoint is. */
function describeDraft({ run }: State): string {
  const { draft, round } = run?.plan ?? {};
  const proposed = draft && describeProposed(draft);
  const where = `Read it in ${DATA_FOLDER}/plan/robin_r${round}.md. To change it, edit final_plan.md there.`;
  return proposed ? `${where}\n${oneLine(proposed)}` : where;
}

function prefixed(prefix: string, text: string | null): string | null {
  return text && prefix + text;
}

function list(heading: string | null, lines: string[], limit = LINES_LISTED): string | null {
  return prefixed(heading ? `${heading}:\n` : '', bullets(firstOf(lines, limit)));
}

function sprintAtHand(board: Board, state: State) {
  const id = (readyFeatures(board, state)[0] ?? unfinishedFeatures(board, state)[0])?.sprint;
  return board.sprints.find((sprint) => sprint.id === id) ?? currentSprint(board.sprints) ?? board.sprints.at(-1);
}

function describeActivity(state: State): string[] {
  const now = Date.now();
  return [
    ...state.steps.map(({ actor, feature, round, since }) => {
      const subject = feature === null ? '' : ` on ${oneLine(state.attempts[feature]?.id ?? feature)}`;
      return `Now: ${personaName(actor)}${subject}, round ${round}, for ${formatDuration(now - since)}`;
    }),
    ...activeWaits(state, now).map(
      ({ provider, reason, until }) => `${provider} ${reason}; trying it again in ${formatDuration(until - now)}`,
    ),
  ];
}

function describeStuck(board: Board, state: State): string[] {
  const completed = completedKeys(board, state);
  const ids = new Map(board.features.map(({ key, id, held }) => [key, held ? `${id} (on hold or in review)` : id]));
  const hasEnded =
    state.run?.life.stopReason?.startsWith('exhausted') || state.run?.life.stopReason === 'awaiting_merge';
  const why = (feature: Feature) => {
    if (feature.fault) return `cannot run: ${feature.fault}`;
    if (statusOf(feature, state) === 'blocked') return null;
    const awaited = feature.dependencies.filter((key) => !completed.has(key)).map((key) => ids.get(key));
    return hasEnded && awaited.length > 0 ? `waits for ${awaited.join(', ')}` : null;
  };
  return unfinishedFeatures(board, state).flatMap(
    (feature) => prefixed(`${oneLine(feature.id)} `, oneLine(why(feature) ?? '')) || [],
  );
}
