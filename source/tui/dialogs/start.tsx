import { limitsOf } from '../../config/limits.ts';
import { landedInRun } from '../../model/features.ts';
import type { Phase, RunOptions } from '../../model/options.ts';
import { isOutsideGit } from '../../model/options.ts';
import { finishedAt, unfinishedRun } from '../../model/state.ts';
import { NO_ATTENTION } from '../../reports/attention-text.ts';
import { describeStop, stopReasonOf } from '../../reports/run-status.ts';
import { formatCounted, formatDuration, plural } from '../../text/quantities.ts';
import { Hint, Hints } from '../components/hints.tsx';
import { Panel, Rows } from '../components/panel.tsx';
import { Facts, Paragraph, Row, Span, StyledParagraph } from '../components/text.tsx';
import { keyOf } from '../keys.ts';
import { deskOf } from '../store/desk.ts';
import { useSelector } from '../store/hooks.ts';
import { listingOf } from '../store/listing.ts';
import { awaitsTesting, canOpenPull, focusOf, nextMove, optionsOf } from '../store/selectors.ts';
import type { AppState } from '../store/state.ts';
import { muted, span } from '../text/line.ts';
import { agentProblemsOf, RunTerms } from './terms.tsx';

const OPEN_FEATURE_PHASES: Phase[] = ['code', 'test'];

/** While no runner is at work: what Enter would start, or how the last run ended. */
export function StartDialog({ maxHeight }: { maxHeight: number }) {
  const options = useSelector((app) => ({ phases: OPEN_FEATURE_PHASES, ...optionsOf(app) }));
  const problems = useSelector((app) => agentProblemsOf(app, options));
  const { move, reason, ending, isBlocked } = useSelector((app) => {
    const stop = stopReasonOf(app.state, false);
    const { length } = listingOf(app).blocked;
    return { move: nextMove(app), reason: stop, ending: stop && describeStop(stop, length), isBlocked: length > 0 };
  });
  if (problems) {
    return (
      <Panel title="No agent is ready" edge="warning" maxHeight={maxHeight}>
        <Rows>
          <Paragraph>{problems}</Paragraph>
        </Rows>
      </Panel>
    );
  }
  if (move === 'idea') {
    const isBad = isBlocked || reason === 'tests_failed' || reason === 'exhausted_stop';
    return (
      <Panel title={ending ?? 'Nothing to run'} edge={isBad ? 'warning' : 'good'} maxHeight={maxHeight}>
        <Outcome />
      </Panel>
    );
  }
  const title = move === 'resume' && ending && reason !== 'exhausted_stop' ? ending : 'Ready';
  return (
    <Panel title={title} edge={reason === 'crashed' ? 'bad' : 'focus'} maxHeight={maxHeight}>
      <Outlook options={options} />
    </Panel>
  );
}

function Outlook({ options }: { options: Partial<RunOptions> }) {
  const { sentence, order, isNew, branchOffer, isAtDesk } = useSelector((app) => ({
    sentence: describeStart(app),
    order: describeOrder(app),
    isNew: !unfinishedRun(app.state),
    branchOffer: describeBranchOffer(app),
    isAtDesk: focusOf(app) === 'desk',
  }));
  return (
    <Rows>
      <Row>
        <Span as="key">{isAtDesk ? `${keyOf('back')}, then ${keyOf('enter')}` : keyOf('enter')}</Span> {sentence}
      </Row>
      <RunTerms options={options} />
      {order && <StyledParagraph line={[muted('Order: '), span(order)]} />}
      {isNew && (
        <Hints>
          {branchOffer && <Hint action="branch">{branchOffer}</Hint>}
          <Hint action="pullRequest">choose where it lands</Hint>
          <Hint action="add">make a small change first</Hint>
        </Hints>
      )}
    </Rows>
  );
}

function describeStart(app: AppState): string {
  const options = optionsOf(app);
  const { unfinished, blocked } = listingOf(app);
  const { lanes } = limitsOf(options, app.config);
  const work = unfinishedRun(app.state)
    ? 'resumes the run'
    : `starts on ${plural(unfinished.length - blocked.length, 'feature')}`;
  const branch = options.branch ?? unfinishedRun(app.state)?.target ?? app.branch;
  const places = {
    one: 'in one pull request',
    each: 'with a pull request for each',
    none: branch && !isOutsideGit(options.vcs) && `landing on ${branch}`,
  };
  return [work, lanes > 1 && `${lanes} at a time`, places[options.pullRequests ?? 'none']].filter(Boolean).join(', ');
}

function describeOrder(app: AppState): string {
  const { planned, shortIds, unfinished, blocked } = listingOf(app);
  const more = unfinished.length - blocked.length > planned.length ? ' …' : '';
  return planned.length > 1 ? `${planned.map(({ key }) => shortIds.get(key)).join(' → ')}${more}` : '';
}

function describeBranchOffer({ board, branch, flags }: AppState): string {
  const suggested = board?.suggestedBranch;
  if (!suggested || suggested === branch) return '';
  return flags.branch === suggested
    ? 'land on the current branch after all'
    : `land on ${suggested}, as the board suggests`;
}

function Outcome() {
  const { result, blocked, figures, isClean, hasLanded, offersTest, offersPull } = useSelector((app) => {
    const { run, at } = app.state;
    return {
      result: describeResult(app),
      blocked: listingOf(app).blocked.length,
      figures: run && `${formatDuration((finishedAt(run) ?? at) - run.startedAt)} · ${formatCounted(run.spend)} tokens`,
      isClean: run !== null && deskOf(app).length === 0,
      hasLanded: landedInRun(app).length > 0,
      offersTest: awaitsTesting(app),
      offersPull: canOpenPull(app),
    };
  });
  return (
    <Rows>
      {figures && (
        <Row>
          <Facts>
            {result}
            {blocked > 0 && <Span as="bad">{blocked} blocked</Span>}
            <Span as="muted">{figures}</Span>
          </Facts>
        </Row>
      )}
      {isClean && <Row as="muted">{NO_ATTENTION}</Row>}
      <Hints>
        {blocked > 0 && <Hint action="retry">retry the selected feature</Hint>}
        {offersTest && <Hint action="test">run the test phase</Hint>}
        {offersPull && <Hint action="pullRequest">open a pull request</Hint>}
        {hasLanded && <Hint action="page">see the evidence</Hint>}
        <Hint action="add">build something new</Hint>
      </Hints>
    </Rows>
  );
}

function describeResult(app: AppState): string {
  const { run } = app.state;
  const { length } = landedInRun(app);
  if (length > 0) return `${plural(length, 'feature')} landed${run?.target ? ` on ${run.target}` : ''}`;
  if (run?.phase !== 'test') return 'Nothing landed';
  return `The test phase found ${plural(run.test.iterations.at(-1)?.failures.length ?? 0, 'failure')}`;
}
