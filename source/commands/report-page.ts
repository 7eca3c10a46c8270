// Writes the page of `report --html`, and shows it for the TUI.

import { mkdirSync, statSync } from 'node:fs';
import { basename, join, relative } from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import { withoutRecognised } from '../agents/redact.ts';
import { readSnapshot } from '../client/snapshot.ts';
import { findProgram } from '../config/find-program.ts';
import { loadHistory } from '../engine/load-history.ts';
import { redactorOutsideRun } from '../engine/project-secrets.ts';
import { UsageError } from '../errors.ts';
import { hideFromGit, readPicture } from '../evidence/pictures.ts';
import { isOutsideGit } from '../model/options.ts';
import { startProcess } from '../processes/start.ts';
import { reportPage } from '../reports/page/page.ts';
import { isEmpty, NO_RECEIPTS, type ReportScope, scopeOf } from '../reports/scope.ts';
import { isOnSubscription } from '../reports/subscription.ts';
import { dataPaths } from '../storage/data-folder.ts';
import type { Project } from '../storage/project.ts';
import { writeText } from '../text/write-text.ts';
import { openWork } from '../workspace/read-work.ts';

/** An opener that has not failed by now has become the browser, as xdg-open may. */
const OPENING_MILLISECONDS = 1500;

export async function writePage(project: Project, scope: ReportScope, file: string): Promise<void> {
  if (statSync(file, { throwIfNoEntry: false })?.isFile() === false)
    throw new UsageError(`${file} is not a file. Give --html a name such as report.html.`);
  const { root } = project;
  const { state, board, config } = await readSnapshot(project);
  const known = redactorOutsideRun(root, config);
  const redact = <T>(json: T) => withoutRecognised(known.value(json));
  const content = {
    ...scope,
    name: board?.name || basename(root),
    criteria: Object.fromEntries((board?.features ?? []).map(({ key, criteria }) => [key, criteria])),
    billing: { subscription: isOnSubscription(project, config) },
  };
  // The journal is redacted, but only of the secrets that were known when it was written.
  const page = await reportPage(await redact(content), {
    reader: await openWork(project, isOutsideGit(state.run?.options.vcs)),
    boardFile: board && relative(root, board.file),
    redact,
    readPicture: (path) => readPicture(project, path),
  });
  writeText(file, page);
}

/** Writes the page of the latest work among the evidence, and opens it if it can. */
export async function showPage(project: Project): Promise<{ file: string; isOpened: boolean }> {
  const scope = scopeOf(await loadHistory(project));
  if (isEmpty(scope)) throw new UsageError(NO_RECEIPTS);
  const { evidence } = dataPaths(project);
  const file = join(evidence, 'report.html');
  mkdirSync(evidence, { recursive: true });
  hideFromGit(evidence);
  await writePage(project, scope, file);
  return { file, isOpened: await openInBrowser(file, process.env) };
}

/** Says whether a browser took it. Over SSH none is tried, since it would open on the wrong machine. */
async function openInBrowser(file: string, env: NodeJS.ProcessEnv): Promise<boolean> {
  const isMac = process.platform === 'darwin';
  // With no display, xdg-open would start a browser for the terminal, which the TUI has.
  const hasDesktop = !env.SSH_CONNECTION && !env.SSH_TTY && (isMac || env.DISPLAY || env.WAYLAND_DISPLAY);
  const opener = hasDesktop && findProgram(isMac ? 'open' : 'xdg-open', env);
  if (!opener) return false;
  const child = startProcess(opener, [file], { env, stdio: 'ignore', cleanup: false });
  child.unref();
  return Promise.race([child.then(({ failed }) => !failed), sleep(OPENING_MILLISECONDS, true, { ref: false })]);
}
