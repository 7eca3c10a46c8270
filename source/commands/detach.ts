import { closeSync, mkdirSync, openSync, renameSync, statSync } from 'node:fs';
import { join } from 'node:path';
import { z } from 'zod';
import type { Intent } from '../engine/intent.ts';
import { EXIT, HarnessError, UsageError } from '../errors.ts';
import { openFile, startProcess } from '../processes/start.ts';
import type { Project } from '../storage/project.ts';
import { MEGABYTE } from '../text/quantities.ts';

const reportSchema = z.object({ exitCode: z.number(), lines: z.array(z.string()) });
export type StartReport = z.infer<typeof reportSchema>;

/** The runner mostly waits, all night, so it trades speed for a smaller heap and no optimising compiler. */
const LEAN_FLAGS = ['--optimize-for-size', '--no-opt'];

/** Starts a runner that outlives this process. Resolves, with what it has to say, once it holds the lock. */
export async function startDetached(project: Project, intent: Intent): Promise<string[]> {
  mkdirSync(project.home, { recursive: true, mode: 0o700 });
  const logFile = join(project.home, 'runner.log');
  if ((statSync(logFile, { throwIfNoEntry: false })?.size ?? 0) > MEGABYTE) renameSync(logFile, `${logFile}.old`);
  const log = openSync(logFile, 'a');
  const child = startProcess(
    process.execPath,
    [...LEAN_FLAGS, process.argv[1] ?? '', 'runner', '--project', project.root],
    {
      stdio: ['ignore', openFile(log), openFile(log)],
      ipc: true,
      serialization: 'json',
      buffer: false,
    },
  );
  closeSync(log);
  child.send(intent);

  const { exitCode, lines } = await new Promise<StartReport>((resolve, reject) => {
    child.once('message', (report) => resolve(reportSchema.parse(report)));
    child.once('error', reject);
    child.once('disconnect', () => reject(new HarnessError(`The runner ended as it started. See ${logFile}.`)));
  });
  if (child.connected) child.disconnect();
  child.unref();
  if (exitCode === EXIT.finished) return lines;
  throw new (exitCode === EXIT.usage ? UsageError : HarnessError)(lines.join('\n'));
}
