import { limitsOf } from '../../config/limits.ts';
import { TRAITS } from '../../config/providers.ts';
import { resolveRoute } from '../../config/resolve-route.ts';
import { type Config, providersOf } from '../../config/schema.ts';
import { withCapsInForce } from '../../config/terms.ts';
import type { Board } from '../../model/board.ts';
import { workInRun } from '../../model/features.ts';
import type { Receipts } from '../../model/receipt.ts';
import { personaName } from '../../model/replies.ts';
import type { Run, State } from '../../model/state.ts';
import { costOf, counted } from '../../model/usage.ts';
import { forecast, shareSpent, WARNING_SHARE } from '../../pipeline/shared/budget.ts';
import { isOnSubscription, personasIn } from '../../reports/personas-in-run.ts';
import { formatTokens, formatUsd, plural } from '../../text/quantities.ts';
import { memoLast } from '../memo-last.ts';
import { optionsOf, runningSteps, type Scene, unfinishedRun } from '../scene.ts';
import { clamp, firstFitting, joined, type Line, muted, type Size, span, spread, widthOf } from '../text/line.ts';
import { roleOf } from '../transcript/block-lines.ts';
import type { PanelContent } from './panel.tsx';

const BARS = '▁▂▃▄▅▆▇█';
const MINUTES_SHOWN = 10;
const MINUTES_AVERAGED = 5;

const onSubscription = memoLast(isOnSubscription);

const isCappedLate = memoLast((config: Config) =>
  personasIn({}).some((persona) =>
    providersOf(config, persona).some((provider) => !TRAITS[resolveRoute(config, persona, provider).agent].liveUsage),
  ),
);

const capsOf = memoLast(withCapsInForce);

const outlookOf = memoLast((state: State, receipts: Receipts, board: Board | null, config: Config) => ({
  toFinish: board && forecast(state, board, config),
  costliest: workInRun({ state, receipts })
    .filter(({ tokens }) => tokens > 0)
    .sort((one, other) => other.tokens - one.tokens),
}));

/** The rows that are never left out. */
export function leastBudgetRows({ config }: Scene): number {
  return isCappedLate(config) ? 3 : 2;
}

/** The most needed first, since a small panel shows only the first rows. */
export function budgetContent(scene: Scene, { width, height }: Size): PanelContent {
  const { state, board } = scene;
  const config = capsOf(scene.config, state.terms);
  const { run } = state;
  const limits = limitsOf(run?.finishedAt ? run.options : optionsOf(scene), config);
  const share = shareSpent(state, config);
  const { toFinish, costliest } = outlookOf(state, scene.receipts, board, config);
  const isEquivalent = Boolean(run?.spend.usd) && onSubscription(scene.project, config);
  const lines = [
    gauge(share, `${formatTokens(run ? counted(run.spend) : 0)} / ${formatTokens(limits.tokens)}`, width),
    run ? cost(run, limits.usd, isEquivalent, width) : [muted('Nothing is spent yet.')],
    isCappedLate(config) && [span('the cap applies between turns', 'warning')],
    run && scene.alive && burn(run, scene.now),
    toFinish &&
      toFinish.tokens > 0 && [
        muted('to finish: about '),
        span(`${formatTokens(toFinish.tokens)}, `),
        toFinish.fits ? span('fits', 'good') : span('over the cap', 'warning'),
      ],
    run && shares(run, width),
    unfinishedRun(scene) && limits.until !== null && [muted(`until ${clockTime(limits.until)}`)],
    contextFill(scene),
    ...costliest
      .slice(0, height)
      .map(({ id, title, tokens }) => spread([muted(`${id} ${title}`)], [muted(formatTokens(tokens))], width)),
  ];
  return {
    title: [span('Budget', 'strong')],
    note: share >= WARNING_SHARE ? [span(`${Math.floor(share * 100)}% spent!`, 'warning')] : [],
    lines: lines.filter((line): line is Line => Array.isArray(line) && line.length > 0),
  };
}

export function clockTime(time: number): string {
  return new Date(time).toTimeString().slice(0, 5);
}

function gauge(share: number, figures: string, width: number): Line {
  const length = Math.max(0, width - Math.max(figures.length, 11) - 2);
  const filled = clamp(Math.ceil(share * length), 0, length);
  const bar = [
    span('█'.repeat(filled), share >= WARNING_SHARE ? 'warning' : 'good'),
    muted('░'.repeat(length - filled)),
  ];
  return spread(bar, [span(figures, 'strong')], width);
}

function cost({ spend }: Run, cap: number | null, isEquivalent: boolean, width: number): Line {
  const usd = costOf(spend);
  const dollars = [
    span(`${formatUsd(usd)}${cap === null ? '' : ` / ${formatUsd(cap)}`}`),
    muted(isEquivalent && usd !== null ? ' API-equivalent' : ''),
  ];
  const uncounted = spend.uncountedTurns > 0 && span(`${plural(spend.uncountedTurns, 'turn')} uncounted`, 'warning');
  const cached = (words: string) => spend.cache_read > 0 && muted(`${words} ${formatTokens(spend.cache_read)}`);
  const lines = ['cache reads', 'cache'].map((words) => joined([dollars, uncounted, cached(words)]));
  return firstFitting(lines, width);
}

function burn({ burn: minutes, startedAt }: Run, now: number): Line {
  const latest = Math.floor(now / 60_000);
  const amounts = Array.from(
    { length: MINUTES_SHOWN },
    (_, index) => minutes.find(({ minute }) => minute === latest - MINUTES_SHOWN + 1 + index)?.tokens ?? 0,
  );
  const most = Math.max(1, ...amounts);
  const bars = amounts.map((tokens) => BARS.charAt(Math.ceil((tokens / most) * (BARS.length - 1))));
  const since = Math.max(startedAt, (latest - MINUTES_AVERAGED + 1) * 60_000);
  const recent = amounts.slice(-MINUTES_AVERAGED).reduce((sum, tokens) => sum + tokens);
  const rate = recent / Math.max(1, (now - since) / 60_000);
  return [span(bars.join(''), 'accent'), span(`  ${formatTokens(rate)}`), muted(' a minute')];
}

function shares({ tokensByPersona, spend }: Run, width: number): Line {
  const parts = Object.entries(tokensByPersona)
    .filter(([, tokens]) => tokens > 0)
    .sort(([, one], [, other]) => other - one)
    .map(([persona, tokens]) => [
      span(personaName(persona), roleOf(persona)),
      muted(` ${Math.round((100 * tokens) / counted(spend))}%`),
    ]);
  return joined(
    parts.filter((_, index) => widthOf(joined(parts.slice(0, index + 1), ' ')) <= width),
    ' ',
  );
}

function contextFill(scene: Scene): Line {
  const fills = runningSteps(scene).flatMap(({ actor, context }) => {
    if (!context) return [];
    const { used, size } = context;
    return [span(`${personaName(actor)} ${size ? `${Math.round((100 * used) / size)}%` : formatTokens(used)}`)];
  });
  return fills.length > 0 ? [muted('context: '), ...joined(fills)] : [];
}
