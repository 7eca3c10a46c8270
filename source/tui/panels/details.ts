import type { Feature } from '../../model/board.ts';
import { landedCommit, statusOf } from '../../model/features.ts';
import type { GateResult } from '../../model/gates.ts';
import { openFindings, verdictOf } from '../../model/review.ts';
import type { Criterion, FeatureRecord, State, TrackedFinding } from '../../model/state.ts';
import { describeSpend } from '../../reports/spend.ts';
import { plural } from '../../text/quantities.ts';
import { changeCounts } from '../text/diff-lines.ts';
import { joined, type Line, linesOf, muted, span } from '../text/line.ts';
import { markdownLines } from '../text/markdown.ts';
import { gateOutcome, tick } from '../transcript/block-lines.ts';

function section(heading: string, lines: Line[]): Line[] {
  return lines.length > 0 ? [[], [span(heading, 'heading')], ...lines] : [];
}

/** What a feature asks for, and the evidence so far. */
export function detailLines(feature: Feature, state: State, byKey: Map<string, Feature>): Line[] {
  const record = state.features[feature.key];
  const status = statusOf(feature, state);
  const commit = record && landedCommit(record);
  const reason = feature.fault ?? (status === 'blocked' && (record?.blockedReason ?? feature.blockedReason));
  const criteria = record?.review?.criteria.flatMap(criterionLines);
  const awaited = feature.dependencies.flatMap((key) => byKey.get(key) ?? []);
  return [
    joined([
      span(record?.stage === 'landed' ? `completed, ${verdictOf(record)}` : status.replace('_', ' '), 'strong'),
      commit ? muted(`commit ${commit.slice(0, 7)}`) : record?.work && muted(`on ${record.work.branch}`),
      record && muted(plural(record.round, 'round')),
      record && muted(describeSpend(record.spend)),
    ]),
    ...linesOf(reason || '', 'bad'),
    ...(feature.description.trim() ? [[], ...markdownLines(feature.description)] : []),
    ...section('Criteria', criteria ?? feature.criteria.map((text) => [muted('○ '), span(text)])),
    ...(record ? evidenceLines(record) : []),
    ...section(
      'Depends on',
      awaited.map((other) => [
        statusOf(other, state) === 'completed' ? tick(true) : muted('○'),
        span(` ${other.id} ${other.title}`),
      ]),
    ),
    ...section('Notes', linesOf(feature.notes)),
  ];
}

function evidenceLines({
  findings,
  gates,
  weakened,
  warnings,
  assumptions,
  files,
  lucy,
  review,
}: FeatureRecord): Line[] {
  const cautions = [
    ...weakened.map((line) => `Weakened check: ${line}`),
    ...warnings,
    ...assumptions.map((question) => `Assumed: ${question}`),
  ];
  return [
    ...section('Findings', findings.flatMap(findingLines)),
    ...section('Gates', gates.flatMap(gateLines)),
    ...section(
      'Warnings',
      cautions.flatMap((text) => linesOf(text, 'warning')),
    ),
    ...section(
      'Files',
      files.map((file) => [span(`${file.path}  `), ...changeCounts(file)]),
    ),
    ...section('Lucy says', linesOf([lucy?.summary, lucy?.notes].filter(Boolean).join('\n'))),
    ...section('Peter says', linesOf(review?.summary ?? '')),
  ];
}

function criterionLines({ text, met, evidence }: Criterion): Line[] {
  return [
    [met === null ? span('?', 'warning') : tick(met), span(` ${text}`)],
    ...linesOf(evidence ?? '', 'muted', '  '),
  ];
}

function findingLines({ severity, title, detail, path, closed }: TrackedFinding): Line[] {
  const fate = closed ? `closed by ${closed.by === 'user' ? 'you' : 'Peter'} in round ${closed.round}` : 'open';
  const head = joined([span(`${severity}: ${title}`), path ? muted(path) : null, muted(fate)]);
  return [[tick(closed !== null), span(' '), ...head], ...linesOf(detail ?? '', 'muted', '  ')];
}

function gateLines(gate: GateResult): Line[] {
  return [
    [span(`${gate.name}  `), muted(`${gate.run}  `), ...gateOutcome(gate)],
    ...linesOf(gate.output, 'muted', '  '),
  ];
}

/** The evidence in one line. */
export function evidenceSummary(record: FeatureRecord): Line {
  const { files, gates, review, weakened } = record;
  const sum = (side: 'added' | 'removed') => files.reduce((total, file) => total + file[side], 0);
  const score = (name: string, results: boolean[]) => [
    span(`${name} ${results.filter(Boolean).length}/${results.length} `),
    tick(results.every(Boolean)),
  ];
  const findings = openFindings(record);
  const kind = findings.every(({ severity }) => severity === 'minor') ? 'minor' : 'open';
  return joined([
    [span(`${plural(files.length, 'file')} `), ...changeCounts({ added: sum('added'), removed: sum('removed') })],
    gates.length > 0
      ? score(
          'gates',
          gates.map(({ passed }) => passed),
        )
      : span('no gates', 'warning'),
    review &&
      score(
        'criteria',
        review.criteria.map(({ met }) => met === true),
      ),
    findings.length > 0 && span(plural(findings.length, `${kind} finding`), 'warning'),
    weakened.length > 0 && span(plural(weakened.length, 'weakened check'), 'bad'),
    span(plural(record.round, 'round')),
    span(describeSpend(record.spend).split(' · ')[0] ?? ''),
  ]);
}
