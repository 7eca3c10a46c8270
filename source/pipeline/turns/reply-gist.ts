import type { TurnResult } from '../../model/events.ts';
import { isSerious } from '../../model/replies.ts';
import { bullets, joinParts } from '../../text/markdown.ts';
import { plural } from '../../text/quantities.ts';

const OUTCOME_LABELS = { done: '', blocked: 'Blocked:', question: 'Question:' };

/** A reply in a line or so. */
export function gistOf(result: TurnResult): string {
  switch (result.persona) {
    case 'scout':
      return 'Surveyed the project.';
    case 'jeff':
      return result.reply.proposal
        ? 'Wrote the proposal.'
        : `Has ${plural(result.reply.questions.length, 'question')}.`;
    case 'robin':
      return joinParts(`Drafted ${plural(result.reply.sprint.features.length, 'feature')}.`, bullets(result.faults));
    case 'lucy':
      return [OUTCOME_LABELS[result.reply.outcome], result.reply.summary].join(' ').trim();
    case 'amy':
      return [result.reply.summary, ...result.reply.failures.map(({ kind, title }) => `- [${kind}] ${title}`)]
        .filter(Boolean)
        .join('\n');
    default: {
      const findings = 'findings' in result.reply ? result.reply.findings : [];
      return [result.reply.summary, ...findings.map(({ severity, title }) => `- [${severity}] ${title}`)]
        .filter(Boolean)
        .join('\n');
    }
  }
}

/** Whether the reply lets the work go on, as a review that sends it back does not. */
export function isGoodNews(result: TurnResult): boolean {
  switch (result.persona) {
    case 'robin':
      return result.faults.length === 0;
    case 'neo':
      return !result.reply.findings.some(isSerious);
    case 'lucy':
      return result.reply.outcome === 'done';
    case 'peter': {
      const { findings, criteria, judgements } = result.reply;
      const objects =
        criteria.some(({ met, withdrawn }) => (withdrawn ? result.usersWords.length === 0 : met === false)) ||
        judgements.some(({ justified }) => !justified);
      return !objects && !findings.some(isSerious);
    }
    case 'amy':
      return result.reply.failures.length === 0;
    default:
      return true;
  }
}
