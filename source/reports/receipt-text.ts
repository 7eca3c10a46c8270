import { accountOf } from '../model/account.ts';
import type { Criterion, Evidence, TrackedFinding } from '../model/attempt.ts';
import { isOnAmysWord, statusOfAttempt } from '../model/attempt.ts';
import { type Attention, toldOnce, worstFirst } from '../model/attention.ts';
import { describeConcern, describeWeakened } from '../model/concerns.ts';
import { type Contribution, nameAgent, nameAgents } from '../model/contributions.ts';
import { citePlace, describeJudgement } from '../model/findings.ts';
import { checkJson, type KeptCheck } from '../model/kept-checks.ts';
import { describeAmendment, describeReading } from '../model/meaning.ts';
import { plainResult } from '../model/plain-words.ts';
import { proofJson } from '../model/proof.ts';
import { pullLinkJson } from '../model/pulls.ts';
import { landedCommit, verdictOf } from '../model/receipt.ts';
import { attentionOfRun } from '../model/run-attention.ts';
import type { Run } from '../model/state.ts';
import { describeComment, type TrackedComment } from '../model/steering.ts';
import { acceptedIn, nameTests } from '../model/trial.ts';
import { describeWarning } from '../model/warnings.ts';
import { attentionOf } from '../model/work-attention.ts';
import { describeProof } from '../pipeline/briefs/proof-text.ts';
import { bullets, joinParts, section } from '../text/markdown.ts';
import { clip, oneLine } from '../text/printable.ts';
import { formatDuration, plural } from '../text/quantities.ts';
import { ATTENTION_HEADING, attentionLines, howToAnswer, NO_ATTENTION } from './attention-text.ts';
import { checkLine, checksOfWork, NOT_TRIED_HEADING, TRIED_HEADING } from './checks-text.ts';
import { describeSpend, usageJson } from './spend.ts';

const GAVE_UP = 'Lucy gave up';
const LONGEST_OUTPUT = 300;

export interface CostNote {
  subscription?: boolean;
}

/** `measured` is what the harness saw for itself; `model` is what models said. */
export function receiptJson(feature: Evidence) {
  const {
    id,
    key,
    title,
    round,
    gates,
    files,
    weakened,
    warnings,
    contributions,
    review,
    findings,
    lucy,
    assumptions,
  } = feature;
  const landed = feature.stage === 'landed';
  const account = accountOf(feature);
  // Her question, or her reason for giving up, is the news on work that has not landed.
  const stoppedAt = !landed && lucy?.outcome !== 'done' && lucy?.summary;
  return {
    id,
    key,
    sprint: feature.sprint,
    title,
    status: statusOfAttempt(feature),
    verdict: landed ? verdictOf(feature) : null,
    commit: landedCommit(feature),
    branch: landed ? null : (feature.work?.branch ?? null),
    blocked_reason: feature.blockedReason,
    proof: feature.proof && proofJson(feature.proof),
    checks: feature.checks.map(checkJson),
    attention: toldOnce(attentionOf(feature)),
    amendments: feature.amendments.map(({ isOnBoard, ...amendment }) => ({ ...amendment, on_board: isOnBoard })),
    pull_request: feature.pullRequest && pullLinkJson(feature.pullRequest),
    measured: {
      rounds: round,
      seconds: feature.endedAt === null ? null : Math.round((feature.endedAt - feature.startedAt) / 1000),
      gates: gates.map(({ name, run, passed, exitCode, seconds, tree, flaky }) => ({
        name,
        run,
        passed,
        exit_code: exitCode,
        seconds,
        tree: (landed && feature.landedTree) || tree,
        ran_on: tree,
        flaky,
      })),
      files,
      accepted_failures: acceptedIn(gates),
      weakened_tests: weakened.map(describeWeakened),
      warnings: warnings.map(describeWarning),
      agents: nameAgents(contributions),
      models: contributions.map(({ persona, provider, model, isStronger, rounds, spend }) => ({
        persona,
        provider,
        model,
        stronger: isStronger,
        rounds,
        usage: usageJson(spend),
      })),
      usage: usageJson(feature.spend),
    },
    model: {
      summary: stoppedAt || account.summary,
      notes: account.notes.join('\n') || null,
      rounds: feature.reports.map(({ round, outcome, summary, notes }) => ({ round, outcome, summary, notes })),
      review: review?.summary ?? null,
      criteria: (review?.criteria ?? []).map((criterion, position) => ({
        index: position + 1,
        ...criterion,
        met: criterion.disproof === null && criterion.met,
      })),
      judgements: (review?.judgements ?? []).map((judgement) => ({
        ...judgement,
        concern: describeConcern(judgement.concern),
      })),
      untested_because: lucy?.untested_because ?? null,
      readings: feature.readings.map(({ couldMean, isMeant, ...rest }) => ({
        ...rest,
        could_mean: couldMean,
        meant: isMeant,
      })),
      findings,
      comments: feature.comments.map(({ text, at, closedInRound }) => ({ text, at, closed_in_round: closedInRound })),
      unanswered_questions: assumptions,
    },
  };
}

/** Outside text stays text: on one line, and unable to open HTML or to load an image. */
function inline(text: string | null): string {
  return oneLine(text ?? '').replace(/\\*(<(?=[a-z!/?])|(?<=!)\[)/gi, (found) => found.replace(/./g, '\\$&'));
}

function code(text: string): string {
  const shown = oneLine(text);
  const longest = Math.max(0, ...(shown.match(/`+/g) ?? []).map(({ length }) => length));
  const [fence, gap] = ['`'.repeat(longest + 1), longest > 0 ? ' ' : ''];
  return fence + gap + shown + gap + fence;
}

/** `run` is their run, if what concerns it as a whole belongs here too. */
export function sprintMarkdown(sprints: string[], features: Evidence[], run: Run | null, billing: CostNote): string {
  return joinParts(
    sprints.length > 0 && `# Receipts for ${inline(sprints.join(', '))}`,
    attentionMarkdown(features, run),
    ...features.map((feature) => receiptMarkdown(feature, billing)),
  );
}

export function featureMarkdown(feature: Evidence, billing: CostNote): string {
  return joinParts(attentionMarkdown([feature], null), receiptMarkdown(feature, billing));
}

function attentionMarkdown(features: Evidence[], run: Run | null): string {
  // Lucy's reason for giving up is shown among the models' words, and not here.
  const shown = features.map((work) => (gaveUp(work) ? { ...work, blockedReason: GAVE_UP } : work));
  const entries = worstFirst([...shown.flatMap(attentionOf), ...(run ? attentionOfRun(run) : [])]);
  const listed = (some: Attention[]) => bullets(attentionLines(some).map(inline));
  return joinParts(
    section(NOT_TRIED_HEADING, listed(entries.filter(({ kind }) => kind === 'not_tried'))),
    section(TRIED_HEADING, checksOfWork(features, run).map(checkMarkdown).join('\n')),
    section(ATTENTION_HEADING, listed(entries.filter(({ kind }) => kind !== 'not_tried')), howToAnswer(entries)),
    entries.length === 0 && NO_ATTENTION,
  );
}

function checkMarkdown(check: KeptCheck): string {
  const details = [
    ...(check.output ? [`It gave: ${code(clip(check.output, LONGEST_OUTPUT))}`] : []),
    ...check.pictures.map((file) => `Picture: ${code(file)}`),
  ];
  return [`- ${checkSentence(check)}`, ...details.map((line) => `  - ${line}`)].join('\n');
}

/** The command is not escaped, since a code span would show the backslashes and so make it another command. */
function checkSentence(check: KeptCheck): string {
  const [line, command] = [oneLine(checkLine(check)), oneLine(`\`${check.run}\``)];
  const at = line.indexOf(`: ${command} `);
  if (check.run === null || at === -1) return inline(line);
  // Nothing before the span may take its opening backtick, or the command would be read as Markdown.
  const before = line.slice(0, at).replace(/[\\`[<]/g, '\\$&');
  return `${before}: ${code(check.run)} ${inline(line.slice(at + `: ${command} `.length))}`;
}

export function receiptMarkdown(feature: Evidence, billing: CostNote = {}): string {
  const { status, verdict } = receiptJson(feature);
  const said = modelsWords(feature).map(inline);
  return joinParts(
    `## ${inline(feature.id)}: ${inline(feature.title)}`,
    `**${verdict ? plainResult(feature).words : status.replace('_', ' ')}**${whyBlocked(feature)}`,
    `### Measured by the harness\n\n${bullets(measurements(feature, billing, inline))}`,
    feature.amendments.length > 0 &&
      `### Criteria that the user changed\n\n${bullets(feature.amendments.map(describeAmendment).map(inline))}`,
    said.length > 0 && `### In the models' words\n\n${bullets(said)}`,
  );
}

/** A line for each thing that a model or the user said. The caller makes them safe for its medium. */
export function modelsWords(feature: Evidence): string[] {
  const { model } = receiptJson(feature);
  return [
    model.summary && `Lucy: ${model.summary}`,
    model.notes && `Lucy's notes: ${model.notes}`,
    model.untested_because && `Lucy's reason for having no test: ${model.untested_because}`,
    ...model.unanswered_questions.map((question) => `Lucy asked, and was left to assume: ${question}`),
    model.review && `Peter: ${model.review}`,
    ...model.criteria.map((criterion, position) => describeCriterion(feature, criterion, position)),
    ...feature.readings.map((reading) => `Peter asks: ${describeReading(reading)}`),
    ...(feature.review?.judgements ?? []).map(describeJudgement),
    ...model.findings.map(describeClosing),
    ...feature.comments.map(describeCommentFate),
  ].filter((line) => typeof line === 'string');
}

function gaveUp({ blockedReason, lucy }: Evidence): boolean {
  return blockedReason !== null && lucy?.outcome === 'blocked';
}

function whyBlocked(feature: Evidence): string {
  return feature.blockedReason === null ? '' : `: ${gaveUp(feature) ? GAVE_UP : inline(feature.blockedReason)}`;
}

/** `safe` makes outside text safe for the caller's medium. */
export function measurements(feature: Evidence, billing: CostNote, safe: (text: string) => string): string[] {
  const { commit, branch, measured } = receiptJson(feature);
  const [added, removed] = measured.files.reduce(
    ([more, less], file) => [more + file.added, less + file.removed],
    [0, 0],
  );
  const size = `${plural(measured.files.length, 'file')}, +${added} −${removed}`;
  return [
    feature.stage === 'landed' && (commit ? `Commit: ${commit} (${size})` : 'Commit: none was needed'),
    feature.pullRequest &&
      `Pull request: #${feature.pullRequest.number}, ${feature.pullRequest.state}, at ${safe(feature.pullRequest.url)}`,
    branch && `Branch: ${branch} (${size})`,
    ...measured.gates.map(({ name, run, exit_code, seconds, tree, ran_on, flaky }) => {
      const ending = exit_code === null ? 'stopped' : `exit ${exit_code}`;
      return `Gate ${safe(name)} (${code(run)}): ${ending} in ${seconds.toFixed(1)}s on tree ${tree.slice(0, 12)}${ran_on === tree ? '' : ' (but for the board)'}${flaky ? ', flaky' : ''}`;
    }),
    measured.accepted_failures.length > 0 &&
      `Still failing, and accepted since before any work: ${safe(nameTests(measured.accepted_failures))}`,
    ...(feature.proof ? describeProof(feature.proof).map(safe) : []),
    ...measured.weakened_tests.map((line) => `Weakened check: ${safe(line)}`),
    ...feature.specialCases.map(
      (found) => `Special case: ${safe(describeConcern({ kind: 'special_case', ...found }))}`,
    ),
    ...measured.warnings.map((line) => `Warning: ${safe(line)}`),
    `Rounds: ${measured.rounds}${measured.seconds === null ? '' : `, in ${formatDuration(measured.seconds * 1000)}`}`,
    ...feature.contributions.map((contribution) => safe(describeContribution(contribution, billing))),
    `Spend: ${describeSpend(feature.spend, billing)}`,
  ].filter((line) => typeof line === 'string');
}

function describeContribution(contribution: Contribution, billing: CostNote): string {
  const { isStronger, rounds, spend } = contribution;
  const work = rounds.length === 0 ? 'no finished turn' : `round${rounds.length > 1 ? 's' : ''} ${rounds.join(', ')}`;
  const name = `${nameAgent(contribution)}${isStronger ? ', the stronger route' : ''}`;
  return `Agent ${name} · ${work} · ${describeSpend(spend, billing)}`;
}

function describeCriterion(feature: Evidence, criterion: Criterion, position: number): string {
  const grounds = criterion.disproof ?? criterion.evidence;
  const verdict = describeVerdict(feature, criterion, position);
  return `Criterion ${position + 1}, "${criterion.text}": ${verdict}${grounds ? `. ${grounds}` : ''}`;
}

export function describeVerdict(feature: Evidence, { met, by, doubt, disproof }: Criterion, position: number): string {
  if (disproof !== null) return 'not met, says Amy';
  if (met === null) return `not checked${doubt ? `, since ${doubt}` : ''}`;
  if (by === 'peter') return `${met ? 'met' : 'not met'}, says Peter`;
  return isOnAmysWord(feature, position) ? 'met, says Amy' : 'met, by a check that held';
}

function describeCommentFate(comment: TrackedComment): string {
  const fate = comment.closedInRound === null ? 'still open' : `closed by Peter in round ${comment.closedInRound}`;
  return `The user's comment (${fate}): ${describeComment(comment)}`;
}

function describeClosing(finding: TrackedFinding): string {
  const { severity, title, detail, round, closed } = finding;
  const path = citePlace(finding);
  const closer = closed?.by === 'user' ? 'set aside by the user' : 'closed by Peter';
  const fate = closed ? `${closer} in round ${closed.round}` : 'still open';
  return `Finding (${severity}, round ${round}, ${fate}): ${[title, path && `(${path})`, detail && `— ${detail}`].filter(Boolean).join(' ')}`;
}
