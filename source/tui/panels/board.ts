import type { StageName } from '../../model/attempt.ts';
import type { Feature } from '../../model/board.ts';
import { openCheckpoints } from '../../model/checkpoints.ts';
import { statusOf, workOn } from '../../model/features.ts';
import { verdictOf } from '../../model/receipt.ts';
import { personaName } from '../../model/replies.ts';
import { counted } from '../../model/usage.ts';
import { formatDuration, formatTokens } from '../../text/quantities.ts';
import { type BoardRow, listingOf } from '../listing.ts';
import { markedFeature, runningSteps, type Scene, unfinishedRun } from '../scene.ts';
import {
  around,
  firstFitting,
  joined,
  type Line,
  linesOf,
  muted,
  type Size,
  type Span,
  span,
  spread,
  truncate,
  widthOf,
  wrapAll,
} from '../text/line.ts';
import { roleOf } from '../transcript/block-lines.ts';
import type { PanelContent } from './panel.tsx';

/** A row this wide has room for whole ids. */
const WIDE = 56;
const LONGEST_ID = 14;

export function boardContent(scene: Scene, room: Size): PanelContent {
  const { rows, rowPositions, shown, positions } = listingOf(scene);
  const marked = markedFeature(scene);
  const visible = around(rows, rowPositions.get(marked?.key ?? '') ?? 0, room.height);
  const place = rows.length > room.height && marked && `${Number(positions.get(marked.key)) + 1} of ${shown.length}`;
  return {
    title: [span('Board', 'strong')],
    note: joined([scene.filter !== '' && span(`/${scene.filter}`, 'accent'), place ? muted(place) : null]),
    lines:
      rows.length > 0
        ? visible.map((row) => rowLine(scene, row, marked, room.width))
        : wrapAll(emptyLines(scene), room.width),
  };
}

/** While the first sprint is planned, the board shows what it will hold. */
function emptyLines(scene: Scene): Line[] {
  const run = unfinishedRun(scene);
  if (listingOf(scene).byKey.size > 0) return [[muted('No feature matches.')]];
  if (run?.phase !== 'plan') return [[muted('No features yet.')]];
  const drafted = run.plan.draft?.sprint.features ?? [];
  if (drafted.length === 0) return [[muted('Planning:')], ...linesOf(run.options.idea?.slice(0, 2000) ?? '')];
  return [[muted('In the draft:')], ...drafted.map(({ title }) => [muted('○ '), span(title)])];
}

function rowLine(scene: Scene, row: BoardRow, marked: Feature | undefined, width: number): Line {
  if ('sprint' in row) {
    const { id, name } = row.sprint;
    return spread([span(name === id ? id : `${id} ${name}`, 'accent')], [muted(`${row.done}/${row.total}`)], width);
  }
  const { feature } = row;
  const { shortIds, idWidths } = listingOf(scene);
  const isWhole = width >= WIDE && idWidths.whole <= LONGEST_ID;
  const id = (isWhole ? feature.id : shortIds.get(feature.key)) ?? '';
  const idColumn = (id.length > LONGEST_ID ? `…${id.slice(1 - LONGEST_ID)}` : id).padEnd(
    Math.min(LONGEST_ID, isWhole ? idWidths.whole : idWidths.short),
  );
  const isMarked = feature === marked;
  const { mark, notes } = standingOf(scene, feature);
  const left = [
    span(isMarked ? '▸' : ' ', 'key'),
    mark,
    span(' '),
    span(`${idColumn} `, isMarked ? 'selected' : 'muted'),
    span(feature.title, isMarked ? 'selected' : 'text'),
  ];
  const spare = width - widthOf(left) - 1;
  return spread(left, truncate(firstFitting(notes, spare), Math.max(spare, Math.floor(width * 0.36))), width);
}

/** Who is about to act, between one step and the next. */
const ACTOR_IN: Partial<Record<StageName, string>> = {
  start: 'starting',
  implement: 'lucy',
  check: 'gates',
  prove: 'proof',
  review: 'peter',
  deliver: 'landing',
};

/** A feature's mark, and what there is to say of it, from the longest way of saying it to the shortest. */
function standingOf(scene: Scene, feature: Feature): { mark: Span; notes: Line[] } {
  const { state } = scene;
  const work = workOn(scene, feature.key);
  const status = statusOf(feature, state);
  const tokens = work && counted(work.spend) > 0 && muted(formatTokens(counted(work.spend)));
  const shortening = (...parts: (Span | false | undefined)[]) =>
    parts.map((_, dropped) => joined(parts.slice(0, parts.length - dropped), ' '));

  if (work?.stage === 'landed' && work.pullRequest) {
    const { number, state: standing } = work.pullRequest;
    const verdict = verdictOf(work);
    const pull = span(`#${number} ${standing}`, standing === 'closed' ? 'warning' : 'accent');
    const mark = status === 'completed' ? span('✓', 'good') : muted('●');
    return { mark, notes: shortening(pull, verdict !== 'verified' && span(verdict, 'warning'), tokens) };
  }
  if (status === 'completed') {
    const verdict = work?.stage === 'landed' ? verdictOf(work) : 'verified';
    const time = work?.endedAt ? muted(formatDuration(work.endedAt - work.startedAt)) : false;
    const grade = work?.stage === 'landed' ? work.proof?.grade : undefined;
    const caution = verdict === 'verified' ? grade === 'unproven' && grade : verdict;
    const notes = caution
      ? shortening(span(caution, 'warning'), tokens)
      : [joined([grade && muted(grade), time, tokens], ' '), joined([time, tokens], ' '), joined([tokens]), []];
    return { mark: span('✓', 'good'), notes };
  }
  if (feature.held) return { mark: muted('−'), notes: [[muted(feature.cancelled ? 'cancelled' : 'on hold')]] };
  if (openCheckpoints(state).some((checkpoint) => checkpoint.feature === feature.key)) {
    return { mark: span('◆', 'warning'), notes: shortening(span('needs you', 'warning'), tokens) };
  }
  if (feature.fault || status === 'blocked') {
    const reason = feature.fault ?? work?.blockedReason ?? feature.blockedReason ?? 'blocked';
    return { mark: span('✗', 'bad'), notes: [[span(reason, 'removed')]] };
  }
  if (status === 'in_progress') {
    const step = runningSteps(scene).find((running) => running.feature === feature.key);
    const actor =
      (step && work?.stage === 'prove' ? 'proof' : step?.actor) ??
      (scene.alive && work ? (ACTOR_IN[work.stage] ?? work.stage) : undefined) ??
      'stopped';
    const round = step?.round ?? work?.round;
    const name = roleOf(actor) === 'gates' ? actor : personaName(actor);
    const doing = span(round ? `${name} r${round}` : name, step ? roleOf(actor) : 'muted');
    const time = step && work && muted(formatDuration(scene.now - work.startedAt));
    return { mark: span('●', step ? 'accent' : 'muted'), notes: shortening(doing, time, tokens) };
  }
  const { completed, shortIds } = listingOf(scene);
  const awaited = feature.dependencies.filter((key) => !completed.has(key)).map((key) => shortIds.get(key));
  const all = [muted(`after ${awaited.slice(0, 6).join(', ')}${awaited.length > 6 ? '…' : ''}`)];
  const first = [muted(`after ${awaited[0]}${awaited.length > 1 ? '…' : ''}`)];
  return { mark: muted('○'), notes: awaited.length > 0 ? [all, first] : [[]] };
}
