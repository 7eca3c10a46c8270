import type { StageName } from '../../model/attempt.ts';
import { workInRun } from '../../model/features.ts';
import { activeWaits, STOP_REASONS } from '../../reports/run-status.ts';
import { formatDuration, plural } from '../../text/quantities.ts';
import type { Scene } from '../scene.ts';
import { joined, type Line, linesOf, muted, span, wrapAll } from '../text/line.ts';
import { clockTime } from './budget.ts';

/** After this long with no key, the user is taken to be away. */
const AWAY_MILLISECONDS = 5 * 60_000;
const NAMED = 4;

const FALLBACKS = { board: 'the last good board', config: 'the last good settings', journal: 'the last good state' };

/** Passing news, above the key bar. */
export function bannerLines(scene: Scene): Line[] {
  const { state, alive, now, faults, notice, busy, size } = scene;
  const waits = alive ? activeWaits(state, now) : [];
  const lines = [
    ...(notice ? linesOf(notice.text, notice.role) : []),
    ...(busy ? [[span(busy, 'accent')]] : []),
    ...(['board', 'config', 'journal'] as const).flatMap((name) =>
      faults[name] ? [[span(`Showing ${FALLBACKS[name]}. `, 'warning'), span(faults[name])]] : [],
    ),
    ...waits.map(({ provider, reason, until }) => [
      span(`${provider} ${reason}; trying again in ${countdown(until - now)}`, 'warning'),
      muted(`, at ${clockTime(until)}`),
    ]),
    ...awayNews(scene),
    ...(alive && state.messages.length > 0
      ? [
          [
            muted(
              `${plural(state.messages.length, 'message')} for the next turn: ${state.messages.at(-1)?.text.slice(0, 40)}`,
            ),
          ],
        ]
      : []),
  ];
  return wrapAll(lines, size.width - 2)
    .slice(0, Math.floor(size.height / 4))
    .map((line) => [span(' '), ...line]);
}

function countdown(milliseconds: number): string {
  const seconds = Math.ceil(milliseconds / 1000);
  if (seconds < 60 || seconds >= 3600) return formatDuration(seconds * 1000);
  return `${Math.floor(seconds / 60)}m${String(seconds % 60).padStart(2, '0')}s`;
}

function awayNews(scene: Scene): Line[] {
  const { state, seen, now } = scene;
  const { run } = state;
  if (!run || (seen.isHere && now - seen.at < AWAY_MILLISECONDS)) return [];
  const ended = (stage: StageName) => {
    const ids = workInRun(scene)
      .filter((work) => work.stage === stage && (work.endedAt ?? 0) > seen.at)
      .map(({ id }) => id);
    const names = `${ids.slice(0, NAMED).join(', ')}${ids.length > NAMED ? '…' : ''}`;
    return ids.length > 0 && span(`${ids.length} ${stage} (${names})`);
  };
  const isOver = (run.finishedAt ?? 0) > seen.at;
  const news = joined([
    ended('landed'),
    ended('blocked'),
    isOver && run.stopReason && span(STOP_REASONS[run.stopReason]),
  ]);
  return news.length > 0 ? [[span('Since you last looked: ', 'key'), ...news]] : [];
}
