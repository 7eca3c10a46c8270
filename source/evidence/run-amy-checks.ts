// Runs Amy's checks, one after another against one start of the app, and says what each gave.

import { mkdtempSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { Output } from '../checks/output.ts';
import { type AmyCheck, type CheckResult, resultOf, type StartFailure } from '../model/kept-checks.ts';
import { removeTree } from '../storage/remove-tree.ts';
import { clip, printable } from '../text/printable.ts';
import { firstOf } from '../text/quantities.ts';
import { type AppSite, freePort, isRunning, type RunningApp, runConfined, withApp } from './app.ts';
import { findBrowser } from './find-browser.ts';
import type { PictureStore } from './pictures.ts';

const COMMAND_SECONDS = 120;
const LONGEST_OUTPUT = 3000;
const LONGEST_ERROR = 400;
const MOST_ERRORS = 10;
/** The shell's codes for a command that it could not run. Its complaint repeats the command, and so may match. */
const CANNOT_RUN = [126, 127];

interface CheckSite extends Omit<AppSite, 'onOutput'> {
  pictures: PictureStore;
  redact(text: string): string;
  onStart(check: AmyCheck): void;
  onEnd(check: AmyCheck, result: CheckResult): void;
}

export interface CheckRun {
  /** One for each check, in order. */
  results: CheckResult[];
  startFailure: StartFailure | null;
}

export async function runAmyChecks(checks: AmyCheck[], start: string | null, site: CheckSite): Promise<CheckRun> {
  const port = await freePort();

  async function runAll(app: RunningApp | StartFailure | null): Promise<CheckRun> {
    const results: CheckResult[] = [];
    for (const check of checks) {
      site.onStart(check);
      const started = performance.now();
      const result = await runOne(check, port, app, site);
      site.signal.throwIfAborted();
      const seconds = Math.round(performance.now() - started) / 1000;
      const kept = { ...result, seconds, output: keepOf(result.output, LONGEST_OUTPUT, site) };
      results.push(kept);
      site.onEnd(check, kept);
    }
    const failed = app && !isRunning(app) ? app : null;
    return { results, startFailure: failed && { ...failed, output: keepOf(failed.output, LONGEST_OUTPUT, site) } };
  }
  return start === null ? runAll(null) : withApp({ ...site, onOutput() {} }, { start, port }, runAll);
}

function keepOf(text: string, limit: number, { redact }: CheckSite): string {
  return clip(redact(printable(text)).trim(), limit);
}

async function runOne(
  { run, page, expect }: AmyCheck,
  port: number,
  app: RunningApp | StartFailure | null,
  site: CheckSite,
): Promise<CheckResult> {
  if (run && !page) return runCommand(run, expect, port, site);
  const url = page && !run && urlOf(page, `http://localhost:${port}`);
  if (!url) return resultOf('malformed');
  if (app === null) return resultOf('no_start');
  return isRunning(app) ? openPage(url, expect, app, site) : resultOf('no_app');
}

/** Null unless it is a path. To a browser, `//host` and `/\host` are other hosts. */
function urlOf(page: string, origin: string): URL | null {
  const url = URL.canParse(page, origin) && !URL.canParse(page) ? new URL(page, origin) : null;
  return url?.origin === origin ? url : null;
}

/** How lines are broken and indented makes no difference. */
function judge(text: string, expect: string | null): CheckResult['outcome'] {
  const squeezed = (words: string) => printable(words).replace(/\s+/g, ' ').trim();
  const wanted = squeezed(expect ?? '');
  if (wanted === '') return 'no_expect';
  return squeezed(text).includes(wanted) ? 'held' : 'missing';
}

async function runCommand(run: string, expect: string | null, port: number, site: CheckSite): Promise<CheckResult> {
  const folder = mkdtempSync(join(tmpdir(), 'harness-evidence-'));
  const output = new Output();
  const onOutput = (text: string) => output.add(text);
  try {
    const env = { PORT: String(port), HARNESS_EVIDENCE: folder };
    const exitCode = await runConfined({ ...site, onOutput }, run, env, COMMAND_SECONDS);
    const hasEnded = exitCode !== null && !CANNOT_RUN.includes(exitCode);
    const seen = { exitCode, output: output.whole(), ...site.pictures.keepFilesIn(folder) };
    return resultOf(hasEnded ? judge(seen.output, expect) : 'unfinished', seen);
  } finally {
    await removeTree(folder);
  }
}

async function openPage(url: URL, expect: string | null, app: RunningApp, site: CheckSite): Promise<CheckResult> {
  const { lane, about, signal, redact } = site;
  const browser = findBrowser(process.env);
  if (browser === null) return resultOf('no_browser');
  const { visitPage } = await import('./browser.ts');
  const isExpected = (text: string) => judge(text, expect) !== 'missing';
  const seen = await lane.exec({ kind: 'check', about }, (launcher) =>
    visitPage(launcher, { browser, app, url, isExpected, redact, signal }),
  );
  if (seen.kind !== 'seen') return resultOf(seen.kind, { output: seen.why });
  const errors = seen.errors.map((error) => keepOf(error, LONGEST_ERROR, site));
  return resultOf(judge(seen.text, expect), {
    status: seen.status,
    output: seen.text,
    consoleErrors: firstOf(errors, MOST_ERRORS),
    ...site.pictures.keepScreenshot(seen.screenshot),
  });
}
