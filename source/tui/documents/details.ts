import { accountOf } from '../../model/account.ts';
import type { Criterion, Evidence, Judgement, TrackedFinding } from '../../model/attempt.ts';
import type { Feature } from '../../model/board.ts';
import { type Concern, concernsOf, describeConcern, judgementOf } from '../../model/concerns.ts';
import { statusOf, workOn } from '../../model/features.ts';
import { citePlace, openFindings } from '../../model/findings.ts';
import type { GateResult } from '../../model/gates.ts';
import { describeCheck, hasHeld, type KeptCheck } from '../../model/kept-checks.ts';
import { asAmended, describeAmendment, describeReading } from '../../model/meaning.ts';
import { ofTests, plainResult } from '../../model/plain-words.ts';
import { landedCommit, type Receipts } from '../../model/receipt.ts';
import type { History, State } from '../../model/state.ts';
import { describeComment, type TrackedComment } from '../../model/steering.ts';
import { describeWarning } from '../../model/warnings.ts';
import { summariseProof } from '../../pipeline/briefs/proof-text.ts';
import { describeSpend } from '../../reports/spend.ts';
import { oneLine } from '../../text/printable.ts';
import { plural } from '../../text/quantities.ts';
import { listingOf } from '../store/listing.ts';
import { memoLast } from '../store/memo-last.ts';
import type { AppState, SideNote } from '../store/state.ts';
import { changeCounts, joined, type Line, linesOf, muted, span } from '../text/line.ts';
import { markdownLines } from '../text/markdown.ts';
import { gateOutcome, tick } from '../transcript/block-lines.ts';

function section(heading: string, lines: Line[]): Line[] {
  return lines.length > 0 ? [[], [span(heading, 'heading')], ...lines] : [];
}

/** What a feature asks for, and the evidence so far. The user's own remarks on it come first. */
export function detailsOf(app: AppState, key: string): { title: string; lines: Line[] } {
  return details(key, app.state, app.receipts, listingOf(app).byKey, app.remarks);
}

const details = memoLast(
  (key: string, state: State, receipts: Receipts, byKey: Map<string, Feature>, remarks: SideNote[]) => {
    const feature = byKey.get(key);
    if (!feature) return { title: 'Details', lines: linesOf('That feature is no longer on the board.', 'muted') };
    const said = remarks
      .filter((remark) => remark.key === key)
      .flatMap((remark) => [
        ...linesOf(`You: ${describeComment(remark)}`, 'accent'),
        ...markdownLines(remark.reply),
        [],
      ]);
    return {
      title: `${feature.id} ${feature.title}`,
      lines: [...said, ...detailLines(feature, { state, receipts }, byKey)],
    };
  },
);

function detailLines(feature: Feature, history: History, byKey: Map<string, Feature>): Line[] {
  const { state } = history;
  const evidence = workOn(history, feature.key);
  const status = statusOf(feature, state);
  const standing = feature.cancelled ? 'cancelled' : status.replace('_', ' ');
  const commit = evidence && landedCommit(evidence);
  const reason = feature.fault ?? (status === 'blocked' && (evidence?.blockedReason ?? feature.blockedReason));
  const criteria = evidence?.review?.criteria.flatMap(criterionLines);
  const awaited = feature.dependencies.flatMap((key) => byKey.get(key) ?? []);
  return [
    joined([
      span(evidence?.stage === 'landed' ? `completed, ${plainResult(evidence).words}` : standing, 'strong'),
      commit ? muted(`commit ${commit.slice(0, 7)}`) : evidence?.work && muted(`on ${evidence.work.branch}`),
      evidence?.pullRequest && muted(`#${evidence.pullRequest.number} ${evidence.pullRequest.state}`),
      evidence && muted(plural(evidence.round, 'round')),
      evidence && muted(describeSpend(evidence.spend)),
    ]),
    ...linesOf(reason || '', 'bad'),
    ...section("Amy's checks", evidence?.checks.flatMap(checkLines) ?? []),
    ...(feature.description.trim() ? [[], ...markdownLines(feature.description)] : []),
    ...section('Criteria', criteria ?? asAmended(feature, evidence).criteria.map((text) => [muted('○ '), span(text)])),
    ...(evidence ? evidenceLines(evidence) : []),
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

function evidenceLines(evidence: Evidence): Line[] {
  const { findings, comments, gates, proof, warnings, assumptions, files, review } = evidence;
  const { summary, notes } = accountOf(evidence);
  const cautions = [...warnings.map(describeWarning), ...assumptions.map((question) => `Assumed: ${question}`)];
  return [
    ...section(
      'Changed criteria',
      evidence.amendments.flatMap((one) => linesOf(describeAmendment(one))),
    ),
    ...section(
      'Other readings',
      evidence.readings.flatMap((one) => linesOf(describeReading(one))),
    ),
    ...section('Your comments', comments.map(commentLine)),
    ...section('Findings', findings.flatMap(findingLines)),
    ...section('Gates', gates.flatMap(gateLines)),
    ...section('Proof', linesOf(proof ? summariseProof(proof) : '')),
    ...section(
      'Concerns',
      concernsOf(evidence).flatMap((concern) => concernLines(concern, judgementOf(evidence, concern))),
    ),
    ...section(
      'Warnings',
      cautions.flatMap((text) => linesOf(text, 'warning')),
    ),
    ...section(
      'Files',
      files.map((file) => [span(`${file.path}  `), ...changeCounts(file)]),
    ),
    ...section('Lucy says', linesOf([summary, ...notes].filter(Boolean).join('\n'))),
    ...section('Peter says', linesOf(review?.summary ?? '')),
  ];
}

function markOf(isGood: boolean | null) {
  return isGood === null ? span('?', 'warning') : tick(isGood);
}

export function criterionMark({ met, disproof }: Criterion) {
  return markOf(disproof === null && met);
}

function commentLine(comment: TrackedComment): Line {
  return [comment.closedInRound === null ? muted('○') : tick(true), span(` ${describeComment(comment)}`)];
}

function criterionLines(criterion: Criterion): Line[] {
  const { text, evidence, doubt, disproof } = criterion;
  return [
    [criterionMark(criterion), span(` ${text}`)],
    ...linesOf(evidence ?? '', 'muted', '  '),
    ...linesOf(disproof === null ? (doubt ?? '') : `Amy showed it to be false: ${disproof}`, 'warning', '  '),
  ];
}

function checkLines(check: KeptCheck): Line[] {
  return [
    [tick(hasHeld(check)), span(` ${oneLine(describeCheck(check))}`)],
    ...linesOf(hasHeld(check) ? '' : check.output, 'muted', '  '),
    ...check.consoleErrors.flatMap((error) => linesOf(`Console: ${error}`, 'warning', '  ')),
    ...check.pictures.flatMap((file) => linesOf(file, 'muted', '  ')),
  ];
}

function concernLines(concern: Concern, judgement: Judgement | undefined): Line[] {
  return [
    [markOf(judgement?.justified ?? null), span(` ${describeConcern(concern)}`)],
    ...linesOf(judgement?.reason ?? '', 'muted', '  '),
  ];
}

function findingLines(finding: TrackedFinding): Line[] {
  const { severity, title, detail, closed } = finding;
  const path = citePlace(finding);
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
export function evidenceSummary(evidence: Evidence): Line {
  const { files, gates, review, weakened, proof, specialCases } = evidence;
  const sum = (side: 'added' | 'removed') => files.reduce((total, file) => total + file[side], 0);
  const score = (name: string, results: boolean[]) => [
    span(`${name} ${results.filter(Boolean).length}/${results.length} `),
    tick(results.every(Boolean)),
  ];
  const judged = review?.criteria.flatMap(({ met }) => met ?? []) ?? [];
  const left = (review?.criteria.length ?? 0) - judged.length;
  const broken = proof?.oldTestsBroken.length ?? 0;
  const tested = ofTests(evidence);
  const findings = openFindings(evidence);
  const kind = findings.every(({ severity }) => severity === 'minor') ? 'minor' : 'open';
  return joined([
    [span(`${plural(files.length, 'file')} `), ...changeCounts({ added: sum('added'), removed: sum('removed') })],
    gates.length > 0
      ? score(
          'gates',
          gates.map(({ passed }) => passed),
        )
      : span('no gates', 'warning'),
    judged.length > 0 && score('criteria', judged),
    left > 0 && span(`${plural(left, 'criterion', 'criteria')} left to Amy`),
    tested && span(tested.words, tested.isGood ? 'text' : 'warning'),
    findings.length > 0 && span(plural(findings.length, `${kind} finding`), 'warning'),
    weakened.length > 0 && span(plural(weakened.length, 'weakened check'), 'bad'),
    broken > 0 && span(plural(broken, 'broken old test'), 'bad'),
    specialCases.length > 0 && span(plural(specialCases.length, 'special case'), 'bad'),
    span(plural(evidence.round, 'round')),
    span(describeSpend(evidence.spend).split(' · ')[0] ?? ''),
  ]);
}
