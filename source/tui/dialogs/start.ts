import { limitsOf } from '../../config/limits.ts';
import { landedInRun } from '../../model/features.ts';
import { attentionInRun } from '../../model/run-attention.ts';
import { attentionLines, NO_ATTENTION } from '../../reports/attention-text.ts';
import { STOP_REASONS, stopReasonOf } from '../../reports/run-status.ts';
import { describeSpend } from '../../reports/spend.ts';
import { formatDuration, plural } from '../../text/quantities.ts';
import { hint, keyHint, keyOf } from '../keys.ts';
import { listingOf } from '../listing.ts';
import { markedFeature, optionsOf, type Scene, unfinishedRun } from '../scene.ts';
import { joined, type Line, muted, span } from '../text/line.ts';
import type { Dock } from './dock.ts';
import { labelled, termsOf } from './terms-lines.ts';

const ATTENTION_SHOWN = 3;

/** What Enter does while no runner is at work. */
export function nextMove(scene: Scene): 'resume' | 'start' | 'idea' {
  const saved = unfinishedRun(scene);
  const hasWork = listingOf(scene).planned.length > 0 && scene.board?.format !== 'archive';
  if (saved && (hasWork || saved.stopReason !== 'exhausted_stop')) return 'resume';
  return hasWork ? 'start' : 'idea';
}

export function startDock(scene: Scene): Dock {
  const { project, config, state } = scene;
  const move = nextMove(scene);
  const reason = stopReasonOf(state, false);
  const { canRun, lines: terms } = termsOf(project, config, optionsOf(scene), ['code', 'test']);
  const { unfinished, blocked } = listingOf(scene);
  if (!canRun) return { title: 'No agent is ready', edge: 'warning', lines: terms };
  if (move === 'idea') {
    const retry = blocked.length > 0 && hint('retry', 'retry the selected feature');
    return {
      title: reason ? STOP_REASONS[reason] : 'Nothing to run',
      edge: blocked.length > 0 || reason === 'tests_failed' ? 'warning' : 'good',
      lines: [...attentionIn(scene), ...outcomeLines(scene), joined([retry, hint('add', 'plan a new idea')], '   ')],
    };
  }
  const left = plural(unfinished.length - blocked.length, 'feature');
  return {
    title: move === 'resume' && reason && reason !== 'exhausted_stop' ? STOP_REASONS[reason] : 'Ready',
    edge: reason === 'crashed' ? 'bad' : 'focus',
    lines: [
      [
        ...keyHint(keyOf('enter'), ''),
        span(move === 'resume' ? 'resumes the run' : `starts on ${left}`),
        ...landing(scene),
      ],
      ...terms,
      ...plannedLines(scene),
      ...branchOffer(scene),
    ],
  };
}

function landing(scene: Scene): Line {
  const options = optionsOf(scene);
  const { lanes } = limitsOf(options, scene.config);
  const branch = options.branch ?? unfinishedRun(scene)?.target ?? scene.branch;
  const place = branch && !['snapshot', 'off'].includes(options.vcs ?? '') ? `, landing on ${branch}` : '';
  return [span(`${lanes > 1 ? `, ${lanes} at a time` : ''}${place}`)];
}

function plannedLines(scene: Scene): Line[] {
  const { planned, shortIds, unfinished, blocked } = listingOf(scene);
  const order = planned.map(({ key }) => shortIds.get(key)).join(' → ');
  const more = unfinished.length - blocked.length > planned.length ? ' …' : '';
  return planned.length > 1 ? [labelled(`Order: ${order}${more}`)] : [];
}

function branchOffer(scene: Scene): Line[] {
  const suggested = scene.board?.suggestedBranch;
  if (!suggested || suggested === scene.branch || unfinishedRun(scene)) return [];
  const isTaken = scene.flags.branch === suggested;
  return [
    hint('branch', isTaken ? 'land on the current branch after all' : `land on ${suggested}, as the board suggests`),
  ];
}

/** The selected feature comes first if it is blocked, since a key retries it. */
function attentionIn(scene: Scene): Line[] {
  const entries = attentionInRun(scene.state, scene.board);
  if (entries.length === 0) return scene.state.run ? [[muted(NO_ATTENTION)]] : [];
  const selected = entries.find(({ kind, feature }) => kind === 'blocked' && feature === markedFeature(scene)?.id);
  const others = attentionLines(entries.filter((entry) => entry !== selected));
  const lines = selected ? [`${selected.feature}: ${selected.text}`, ...others] : others;
  const more = lines.length - ATTENTION_SHOWN;
  return [
    ...lines.slice(0, ATTENTION_SHOWN).map((line) => [span('! ', 'warning'), span(line.slice(0, 200))]),
    ...(more > 0 ? [[muted(`and ${more} more, which \`harness report\` lists`)]] : []),
  ];
}

function outcomeLines(scene: Scene): Line[] {
  const { run, at } = scene.state;
  if (!run) return [];
  const landed = landedInRun(scene).length;
  const { blocked } = listingOf(scene);
  return [
    joined([
      span(`${plural(landed, 'feature')} landed${run.target ? ` on ${run.target}` : ''}`),
      blocked.length > 0 && span(`${blocked.length} blocked`, 'bad'),
      muted(formatDuration((run.finishedAt ?? at) - run.startedAt)),
      muted(describeSpend(run.spend).split(' · ')[0] ?? ''),
    ]),
  ];
}
