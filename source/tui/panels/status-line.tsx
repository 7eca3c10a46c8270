import { Box } from 'ink';
import { memo } from 'react';
import { PHASES, type Phase } from '../../model/options.ts';
import { finishedAt } from '../../model/state.ts';
import { phaseOf } from '../../reports/run-status.ts';
import { formatCounted, formatDuration, plural } from '../../text/quantities.ts';
import { Facts, Row, Span } from '../components/text.tsx';
import { useSelector } from '../store/hooks.ts';
import { listingOf } from '../store/listing.ts';
import { activityOf, progressOf, projectName, shortfallOf } from '../store/progress.ts';
import { laneKeys } from '../store/selectors.ts';

const ALL_PHASES_FROM = 72;
const SPRINT_FROM = 100;

export const StatusLine = memo(({ width }: { width: number }) => {
  const isBrief = width < ALL_PHASES_FROM;
  const { name, sprint } = useSelector((app) => ({ name: projectName(app), sprint: listingOf(app).sprint?.id }));
  const phases = useSelector((app) => {
    const { run } = app.state;
    if (isBrief) return [run?.phase === 'plan' ? 'plan' : 'code'] as const;
    return PHASES.filter((phase) => run?.options.phases.includes(phase) ?? (phase !== 'plan' || !progressOf(app)));
  });
  return (
    <Box height={1} flexShrink={0} paddingX={1} columnGap={2} overflowX={isBrief ? 'hidden' : 'visible'}>
      <Row as="strong">
        {name}
        {sprint && width >= SPRINT_FROM && <Span as="muted"> · {sprint}</Span>}
      </Row>
      <Box flexShrink={0} flexGrow={1} columnGap={2}>
        {phases.map((phase) => (
          <PhaseMark key={phase} phase={phase} />
        ))}
      </Box>
      <Box flexShrink={0}>
        <Activity isBrief={isBrief} />
      </Box>
    </Box>
  );
});

const MARKS = {
  ahead: { mark: '○', role: 'muted' },
  done: { mark: '✓', role: 'good' },
  failed: { mark: '✗', role: 'bad' },
  current: { mark: '●', role: 'accent' },
} as const;

function PhaseMark({ phase }: { phase: Phase }) {
  const progress = useSelector((app) => ({ plan: '', code: progressOf(app), test: shortfallOf(app) })[phase]);
  const standing = useSelector(({ state }) => {
    const { run } = state;
    const distance = run ? PHASES.indexOf(phase) - PHASES.indexOf(run.phase) : 1;
    if (distance > 0) return 'ahead';
    if (distance < 0 || phaseOf(state) === 'done') return 'done';
    return finishedAt(run) ? 'failed' : 'current';
  });
  const { mark, role } = MARKS[standing];
  return (
    <Row as={standing === 'current' ? 'strong' : 'muted'}>
      {phase} <Span as={role}>{mark}</Span>
      {progress && <Span> {progress}</Span>}
    </Row>
  );
}

function Activity({ isBrief }: { isBrief: boolean }) {
  const activity = useSelector(activityOf);
  const label = useSelector((app) => app.label);
  const details = useSelector((app) => {
    const { alive, now, state } = app;
    const { run } = state;
    if (!run) return [];
    if (isBrief) return [formatCounted(run.spend)];
    const lanes = laneKeys(app).length;
    return [
      alive && run.options.unattended && 'unattended',
      lanes > 1 && plural(lanes, 'lane'),
      formatDuration((alive ? now : (finishedAt(run) ?? state.at)) - run.startedAt),
    ].filter(Boolean);
  });
  return (
    <Row>
      <Facts>
        {label !== null && !isBrief && <Span as="accent">{label}</Span>}
        <Span as={activity.role}>{activity.text}</Span>
        {details.length > 0 && <Span as="muted">{details.join(' · ')}</Span>}
      </Facts>
    </Row>
  );
}
