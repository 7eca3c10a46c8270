import { newAttempt } from '../../model/attempt.ts';
import { attemptOf } from '../../model/state.ts';
import { openComments } from '../../model/steering.ts';
import { job } from '../actions.ts';
import type { Stage } from '../stage.ts';
import { putDown } from '../state-edits.ts';
import { takeTurn } from '../turns/decision.ts';
import type { BriefNeeds } from '../turns/job.ts';
import { splitBrief } from './brief.ts';

/** Robin splits a feature that ran out of rounds. It then waits on the board for its parts. */
export const splitStage = {
  decide(situation, { feature, attempt: { split }, lane }) {
    const { key } = feature;
    if (!split) {
      const brief = (context: BriefNeeds) => splitBrief(context, feature);
      return takeTurn(situation, { persona: 'robin', feature: key, round: 1, lane, brief });
    }
    return [
      job('split', { feature: key, lane, needsTarget: true }, async ({ journal, tasks }) => {
        const parts = tasks.splitFeature(key, split.sprint.features);
        journal.record({ type: 'feature_split', key, parts });
        await tasks.commit();
      }),
    ];
  },

  events: {
    feature_split(state, { key, parts }) {
      const attempt = attemptOf(state, key);
      putDown(state, attempt, 'queued');
      state.attempts[key] = { ...newAttempt(attempt, state.at), comments: openComments(attempt) };
      // The parts are the work that the user's messages were about.
      const standing = state.messages.filter(({ feature, once }) => feature === key && !once);
      state.messages.push(
        ...parts.flatMap((part) => standing.map((message) => ({ ...message, feature: part, about: null }))),
      );
    },
  },

  replies: {
    robin(state, { reply }, { feature }) {
      attemptOf(state, feature).split = reply;
    },
  },
} satisfies Stage;
