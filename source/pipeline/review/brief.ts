import { workOf } from '../../model/attempt.ts';
import type { Assignment } from '../../model/board.ts';
import { concernsOf, describeConcern } from '../../model/concerns.ts';
import { describeFinding, reviewInForce } from '../../model/findings.ts';
import { asAmended, describeReading } from '../../model/meaning.ts';
import { findFollowUp } from '../../model/pulls.ts';
import { type Reply, replySchemas } from '../../model/replies.ts';
import { attemptOf } from '../../model/state.ts';
import { describeWarning } from '../../model/warnings.ts';
import { numberLines } from '../../text/diff.ts';
import { bullets, fenced, joinParts, section } from '../../text/markdown.ts';
import { clip } from '../../text/printable.ts';
import { summariseProof } from '../briefs/proof-text.ts';
import {
  changesSincePlan,
  commentsSection,
  featureSections,
  lucysWords,
  sprintBackground,
  userNotes,
} from '../briefs/sections.ts';
import { withoutSecrets } from '../commits/work.ts';
import type { Needs } from '../job-context.ts';
import type { Brief } from '../turns/job.ts';
import { usersWords } from './amendments.ts';
import { type CountLines, faultIn } from './citations.ts';

const DIFF_LIMIT = 80_000;
const FILES_LISTED = 200;
const CONCERNS_LISTED = 50;

export async function peterBrief(
  { journal, tasks, settings, openWorkspace }: Needs<'journal' | 'tasks' | 'settings' | 'openWorkspace'>,
  feature: Assignment,
): Promise<Brief<Reply<'peter'>>> {
  const attempt = attemptOf(journal.state, feature.key);
  const { base, commit } = workOf(attempt);
  const amended = asAmended(feature, attempt);
  const { criteria, fingerprint } = amended;

  const earlier = reviewInForce(attempt, feature);
  const workspace = await openWorkspace();
  // No branch holds the commit that he saw last, so git may have pruned it.
  const reviewed = earlier?.base === base && (await workspace.hasCommit(earlier.commit)) ? earlier.commit : null;
  // A secret may be in the lines around the change, or in a file under `policy.allow`.
  const diff = withoutSecrets(settings, await workspace.diff(reviewed ?? base, commit));

  const gates = attempt.gates.map(
    ({ name, run, flaky }) => `${name} (\`${run}\`) passed${flaky ? ' on a second try' : ''}`,
  );
  const files = attempt.files.slice(0, FILES_LISTED).map(({ path, added, removed }) => `${path} +${added} -${removed}`);
  const concerns = concernsOf(attempt).slice(0, CONCERNS_LISTED);
  const open = attempt.findings.flatMap((finding, position) =>
    finding.closed ? [] : `${describeFinding(finding)} [finding ${position + 1}]`,
  );
  // A file that the change deletes can be cited too.
  const countLines: CountLines = (path) => workspace.countLines(commit, path) ?? workspace.countLines(base, path);
  const verdicts = (earlier?.criteria ?? []).map(
    ({ met, evidence, doubt }, index) => `${index + 1}. met: ${met}. ${evidence ?? ''}${doubt ? ` (${doubt})` : ''}`,
  );
  const said = usersWords(journal.state, attempt);
  // A message for one turn stays with that turn, unless Lucy says that it changed what Peter must judge.
  const passedOn = attempt.reports.some(({ criteria_changed }) => criteria_changed) ? attempt.spentMessages : [];
  return {
    text: joinParts(
      sprintBackground({ journal, tasks }, feature),
      featureSections(amended),
      changesSincePlan({ journal, tasks }, [feature.sprint]),
      section('What the user told Lucy', userNotes([...attempt.notes, ...passedOn])),
      commentsSection(
        attempt,
        'Check each in the code. Raise a `major` finding for any that is not dealt with: passing the work closes them all.',
      ),
      section('Lucy says', lucysWords(attempt)),
      section('Gates', bullets(gates) || 'The project has no gates, so nothing has run this code.'),
      section('The proof', attempt.proof && summariseProof(attempt.proof)),
      section(
        'Concerns, such as a weakened check: judge each',
        bullets(concerns.map((concern, position) => `[${position + 1}] ${describeConcern(concern)}`)),
      ),
      section('Warnings', bullets(attempt.warnings.map(describeWarning))),
      section('Your last verdicts', verdicts.join('\n')),
      section(
        'Your last readings: repeat those that still stand',
        earlier && bullets(attempt.readings.map(describeReading)),
      ),
      section('Your open findings', open.join('\n')),
      section('Files that the feature changes', bullets(files) || 'None.'),
      section(
        reviewed === null ? 'The diff' : 'The diff since your last review',
        fenced(clip(numberLines(diff), DIFF_LIMIT), 'diff') || 'Empty.',
      ),
    ),
    schema: replySchemas.peter,
    accept(reply) {
      const doubts = reply.criteria.flatMap(({ index, met, evidence }) => {
        const reason = met && index <= criteria.length ? faultIn(evidence, countLines) : null;
        return reason === null ? [] : [{ index, reason }];
      });
      // The criteria of a follow-up on a pull request are our own words, so the user cannot say what they meant.
      const readings = findFollowUp(journal.state, feature.key) ? [] : reply.readings;
      return {
        persona: 'peter',
        reply: { ...reply, readings },
        criteria,
        fingerprint,
        concerns,
        doubts,
        usersWords: said,
      };
    },
  };
}
