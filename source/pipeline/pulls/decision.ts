// What pull requests add to a run: opening them, and following them up. None of it is listed in any other run.

import type { WorkStage } from '../../model/attempt.ts';
import { isWorkStage } from '../../model/attempt.ts';
import { identityOf } from '../../model/board.ts';
import { isRunHeld } from '../../model/checkpoints.ts';
import type { Pull } from '../../model/pulls.ts';
import { openPulls } from '../../model/pulls.ts';
import type { Action, Job } from '../actions.ts';
import { job, record } from '../actions.ts';
import type { Situation, Stage, Subject } from '../stage.ts';
import { orStartAgain } from '../start/lost-work.ts';
import { followUpFeature } from './follow-up-brief.ts';
import { pushFollowUp, reportFollowUp, startFollowUp } from './follow-up-jobs.ts';
import { askBeforePush, openPullRequest, orAskAboutForge, proposeRun, settlePullRequest } from './pull-jobs.ts';

/** Follow-ups take turns in a lane of their own, so they never wait for a live run's features. */
const FOLLOW_LANE = 99;

/** `own` is what the run would be doing without pull requests. */
export function withPullRequests(stages: Record<WorkStage, Stage>) {
  return (situation: Situation, own: () => Action[]): Action[] => {
    const { state, run } = situation;
    if (run.options.pullRequests === null && run.following === null) return own();

    const actions = [...settling(situation), ...opening(situation), ...following(situation, stages)];
    if (run.following === 'alone' || run.finishedAt !== null || run.ending !== null) return actions;
    const isBusy = actions.length > 0 || state.checkpoints.some(({ cause }) => cause === 'push' || cause === 'forge');
    // A merge changes what may start, and on which commit.
    const isSettling = state.pulls.some(hasJustEnded);
    const mayGoOn = (action: Action) => !(isBusy && endsPhase(action)) && !(isSettling && takesFeature(action));
    return [...actions, ...own().filter(mayGoOn)];
  };
}

function endsPhase(action: Action): boolean {
  if (action.type === 'job') return action.feature === null && action.needsTarget === true;
  return action.type === 'stop' || (action.type === 'record' && action.event.type === 'run_finished');
}

function takesFeature(action: Action): boolean {
  return action.type === 'record' && action.event.type === 'feature_taken';
}

function hasJustEnded({ opened, isSettled }: Pull): boolean {
  return opened !== null && opened.state !== 'open' && !isSettled;
}

/** Nothing, while the user is being asked about an earlier failure to reach the forge. */
function onForge({ state }: Situation, ...[name, needs, run]: Parameters<typeof job>): Job[] {
  return state.checkpoints.some(({ cause }) => cause === 'forge') ? [] : [job(name, needs, orAskAboutForge(run))];
}

function settling(situation: Situation): Action[] {
  const pull = situation.state.pulls.find(hasJustEnded);
  if (!pull) return [];
  // Claiming the follow-up makes this wait until its cancelled job has ended.
  const needs = { feature: pull.followUps[0]?.key ?? null, needsTarget: true };
  return onForge(situation, `settle pull request ${pull.id}`, needs, (context) => settlePullRequest(context, pull));
}

function opening(situation: Situation): Action[] {
  const { state, run } = situation;
  if (run.options.pullRequests === null || run.following === 'alone' || run.finishedAt !== null) return [];
  if (state.checkpoints.some(({ cause }) => cause === 'push')) return [];
  const pull = state.pulls.find(({ opened }) => opened === null);
  if (!pull) return run.ending === null ? [] : onForge(situation, 'propose', { needsTarget: true }, proposeRun);
  if (run.push === 'skipped') return [record({ type: 'pull_request_declined', pull: pull.id })];
  const step = run.push === 'approved' || run.options.unattended ? openPullRequest : askBeforePush;
  return onForge(situation, 'open', { feature: `pull request ${pull.id}` }, (context) => step(context, pull));
}

function following(situation: Situation, stages: Record<WorkStage, Stage>): Action[] {
  const { state, run } = situation;
  if (run.following === null) return [];
  const due = openPulls(state).flatMap((pull) => pull.followUps.slice(0, 1).map((followUp) => ({ pull, followUp })));

  const reports = due.flatMap(({ followUp: { key, outcome } }) => {
    const attempt = state.attempts[key];
    if (outcome) return onForge(situation, 'reply', { feature: key }, (context) => reportFollowUp(context, key));
    return attempt?.stage === 'blocked'
      ? [record({ type: 'follow_up_failed', key, reason: attempt.blockedReason ?? '' }, key)]
      : [];
  });

  const ready = due
    .filter(({ followUp: { key, outcome } }) => outcome === null && state.attempts[key]?.stage !== 'blocked')
    .filter(({ followUp }) => !state.checkpoints.some(({ feature }) => feature === followUp.key))
    .map(({ pull, followUp }) => followUpFeature(situation, pull, followUp));
  for (const feature of ready) {
    const attempt = state.attempts[feature.key];
    if (attempt?.lane != null)
      return [...reports, ...workOn(situation, { feature, attempt, lane: attempt.lane }, stages)];
  }
  const [first] = run.paused || isRunHeld(state) ? [] : ready;
  return first
    ? [...reports, record({ type: 'feature_taken', ...identityOf(first), lane: FOLLOW_LANE }, first.key)]
    : reports;
}

/** A follow-up starts from its pull request and ends in a push. In between, it is a feature like any other. */
function workOn(situation: Situation, subject: Subject, stages: Record<WorkStage, Stage>): Action[] {
  const { attempt, lane } = subject;
  const { key, stage, work, round } = attempt;
  if (!isWorkStage(stage)) return [];
  const needs = { feature: key, lane };
  if (stage === 'start') return onForge(situation, 'start', needs, (context) => startFollowUp(context, key, lane));

  const pushing = () => onForge(situation, 'push', needs, (context) => pushFollowUp(context, key, lane));
  const isMerge = situation.state.pulls.some(({ followUps }) => followUps[0]?.key === key && followUps[0].merging);
  // With no change there is nothing to judge, unless Lucy has resolved a conflict by dropping our side.
  if (stage === 'check' && work?.commit === work?.base && !(isMerge && round > 0)) return pushing();

  return stages[stage].decide(situation, subject).flatMap((action): Action[] => {
    if (action.type !== 'job') return [action];
    if (stage === 'deliver') return pushing().map(orStartAgain);
    // Opening the forge is what hides its token, in a run that began without one.
    return onForge(situation, action.name, action, async (context) => {
      await context.openPulls();
      await action.run(context);
    }).map(orStartAgain);
  });
}
