// What jobs are given to work on pull requests with.

import { relative, resolve } from 'node:path';
import { UsageError } from '../../errors.ts';
import { ForgeError } from '../../forge/forge.ts';
import type { Board } from '../../model/board.ts';
import type { Pull } from '../../model/pulls.ts';
import { attentionInRun } from '../../model/run-attention.ts';
import type { PullAccess } from '../../pipeline/job-context.ts';
import { pullRequestText, replyText, withFollowUp, withTestReport } from '../../reports/pull-request-text.ts';
import { isOnSubscription } from '../../reports/subscription.ts';
import { withTicks } from '../../tasks/edit-board.ts';
import { viewCheckout } from '../../workspace/checkout-view.ts';
import type { BoardEdit } from '../../workspace/workspace.ts';
import { boardAt } from '../branch-board.ts';
import type { Runner } from '../runner.ts';
import { clearAdditions, takeInEnd } from './checkout-board.ts';
import { type Connection, forgeParts } from './connection.ts';
import { findOurPulls } from './take-up.ts';

const TEMPLATE_FOLDERS = ['.github', '.gitea', '.forgejo', '', 'docs'];
const TEMPLATE_NAME = /^pull_request_template(\.(md|txt))?$/i;

/** A runner that `follow` hands work to has no connection yet. */
export async function openPullAccess(runner: Runner, known: Connection | null): Promise<PullAccess> {
  const { project, journal, tasks, settings } = runner;
  const connection = known ?? (await forgeParts.connect(project, settings.config).catch(asForgeError));
  settings.hideToken(connection.token);
  const { forge, remote } = connection;
  const redacted = (text: string) => settings.redactors.all.text(text);
  const billing = () => ({ subscription: isOnSubscription(project, settings.config) });
  return {
    ...connection,
    board: relative(project.root, tasks.file),
    findOurs: (signal) => findOurPulls(connection, { project, history: journal, board: tasks.file, signal }),
    async describe(pull) {
      const { state, receipts } = journal;
      const run = pull.hasTicks ? state.run : null;
      const ids = pull.features.map(({ id }) => id);
      const text = pullRequestText({
        receipts: pull.features.flatMap(({ key }) => receipts.get(key) ?? []),
        board: tasks.board,
        run,
        ofRun: run ? attentionInRun(state, tasks.board).filter(({ feature }) => !ids.includes(feature ?? '')) : [],
        template: await remote.findOnBase(TEMPLATE_FOLDERS, TEMPLATE_NAME),
        limit: forge.bodyLimit,
        billing: billing(),
      });
      return { ...text, title: redacted(text.title), body: redacted(text.body) };
    },
    replyTo: (...about) => redacted(replyText(...about)),
    withFollowUp: (body, followUp, work) => withFollowUp(body, followUp, work, forge.bodyLimit, billing()),
    withTestReport(body, pull) {
      const iteration = journal.state.run?.test.iterations.findLast((one) => one.pull === pull.id);
      const receipts = pull.features.flatMap(({ key }) => journal.receipts.get(key) ?? []);
      return iteration ? withTestReport(body, iteration, receipts, forge.bodyLimit) : body;
    },
    clearAdditions: (pull) => clearAdditions(project, pull),
    takeInEnd: (pull) => takeInEnd(project, pull, journal.receipts),
    boardAfterMerge: (pull, ours, theirs) => boardAfterMerge(project.root, pull, ours, theirs),
  };
}

/**
 * A runner that `follow` hands work to may have no token. As a failure of the forge, that does not stop its own work.
 */
function asForgeError(error: unknown): never {
  throw error instanceof UsageError ? new ForgeError({ kind: 'token_refused', message: error.message }) : error;
}

/** Our ticks, made afresh on their board. Null if that would lose an entry that only our side has. */
function boardAfterMerge(root: string, pull: Pull, ours: string, theirs: string): BoardEdit | null {
  const file = resolve(root, pull.board);
  const view = pull.hasTicks ? viewCheckout(root) : null;
  const [start, ourBoard, theirBoard] = [pull.baseCommit, ours, theirs].map(
    (commit) => view && boardAt(view, commit, file, root),
  );
  if (!start || !ourBoard || !theirBoard) return null;
  const wording = ({ features }: Board) => features.map(({ key, fingerprint }) => key + fingerprint);
  const known = new Set([...wording(start), ...wording(theirBoard)]);
  if (!wording(ourBoard).every((entry) => known.has(entry))) return null;
  return { files: [file], change: (text) => withTicks(file, root, text, pull.features, true) };
}
