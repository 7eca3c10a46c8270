import { Box } from 'ink';
import { memo } from 'react';
import type { StageName } from '../../model/attempt.ts';
import { workInRun } from '../../model/features.ts';
import { finishedAt } from '../../model/state.ts';
import { activeWaits, describeStop } from '../../reports/run-status.ts';
import { clip } from '../../text/printable.ts';
import { formatClock, formatDuration, plural } from '../../text/quantities.ts';
import { Rows } from '../components/panel.tsx';
import { Paragraph, Row, Span } from '../components/text.tsx';
import { keyOf } from '../keys.ts';
import { useSelector } from '../store/hooks.ts';
import { listingOf } from '../store/listing.ts';
import type { AppState } from '../store/state.ts';

/** After this long with no key, the user is taken to be away. */
const AWAY_MILLISECONDS = 5 * 60_000;
const NAMED = 4;
const LONGEST_NOTICE = 2000;
const LONGEST_MESSAGE = 200;

const FALLBACKS = { board: 'the last good board', config: 'the last good settings', journal: 'the last good state' };

/** Passing news, above the key bar. */
export const Banners = memo(({ maxHeight }: { maxHeight: number }) => {
  const { notice, busy, away, messages } = useSelector((app) => ({
    notice: app.notice,
    busy: app.busy,
    away: awayNews(app),
    messages: describeMessages(app),
  }));
  const warnings = useSelector((app) => [...describeFaults(app), ...describeWaits(app)]);
  return (
    <Box flexDirection="column" flexShrink={0} paddingX={1} maxHeight={maxHeight} overflowY="hidden">
      <Rows>
        {notice && <Paragraph as={notice.role}>{clip(notice.text, LONGEST_NOTICE)}</Paragraph>}
        {busy && <Row as="accent">{busy}</Row>}
        {warnings.map((text, index) => (
          <Paragraph key={index} as="warning">
            {clip(text, LONGEST_NOTICE)}
          </Paragraph>
        ))}
        {away && (
          <Row>
            <Span as="key">Since you last looked:</Span> {away}
          </Row>
        )}
        {messages && (
          <Row as="muted">
            <Span as="key">{keyOf('withdraw')}</Span> withdraws {messages}
          </Row>
        )}
      </Rows>
    </Box>
  );
});

function describeFaults({ faults }: AppState): string[] {
  return (['board', 'config', 'journal'] as const).flatMap((name) =>
    faults[name] ? `Showing ${FALLBACKS[name]}. ${faults[name]}` : [],
  );
}

function describeWaits({ state, alive, now }: AppState): string[] {
  return (alive ? activeWaits(state, now) : []).map(
    ({ provider, reason, until }) =>
      `${provider} ${reason}; trying again in ${countdown(until - now)}, at ${formatClock(until)}`,
  );
}

function countdown(milliseconds: number): string {
  const seconds = Math.ceil(milliseconds / 1000);
  if (seconds < 60 || seconds >= 3600) return formatDuration(seconds * 1000);
  return `${Math.floor(seconds / 60)}m${String(seconds % 60).padStart(2, '0')}s`;
}

function describeMessages(app: AppState): string {
  const { messages, run } = app.state;
  const latest = messages.at(-1);
  if (!latest || finishedAt(run)) return '';
  const feature = listingOf(app).byKey.get(latest.feature ?? '');
  const reach = `${latest.once ? 'the next turn' : 'every turn'}${feature ? ` on ${feature.id}` : ''}`;
  const which = messages.length > 1 ? ', the latest' : '';
  return `${plural(messages.length, 'message')}${which} for ${reach}: ${latest.text.slice(0, LONGEST_MESSAGE)}`;
}

function awayNews(app: AppState): string {
  const { state, lastKey, now } = app;
  const { run } = state;
  if (!run || (lastKey.isHere && now - lastKey.at < AWAY_MILLISECONDS)) return '';
  const { shortIds, blocked } = listingOf(app);
  const ended = (stage: StageName) => {
    const ids = workInRun(app)
      .filter((work) => work.stage === stage && (work.endedAt ?? 0) > lastKey.at)
      .map(({ key, id }) => shortIds.get(key) ?? id);
    return (
      ids.length > 0 && `${ids.length} ${stage} (${ids.slice(0, NAMED).join(', ')}${ids.length > NAMED ? '…' : ''})`
    );
  };
  const ending =
    (finishedAt(run) ?? 0) > lastKey.at && run.life.stopReason && describeStop(run.life.stopReason, blocked.length);
  return [ended('landed'), ended('blocked'), ending].filter(Boolean).join(' · ');
}
