import { basename } from 'node:path';
import type { Config } from '../../config/schema.ts';
import { runNotifyCommand } from '../../engine/notify.ts';
import { messageOf } from '../../errors.ts';
import type { Diagnosis } from '../../setup/diagnose.ts';
import type { Project } from '../../storage/project.ts';
import { openTopic } from './ntfy.ts';

const TEXT = 'This is a test from `harness doctor`.';
const TIMEOUT_MILLISECONDS = 10_000;

const found = (level: Diagnosis['level'], text: string): Diagnosis => ({ level, subject: 'notify', text });

/** Sends a test message by each way that is set up. */
export async function* sendTestMessages(project: Project, config: Config): AsyncGenerator<Diagnosis> {
  const { command, ntfy } = config.notify;
  if (!command && !ntfy) yield found('fail', 'There is nowhere to send a test. Set notify.ntfy or notify.command.');
  if (command) {
    const isTaken = await runNotifyCommand(project, config, { type: 'test', message: TEXT }, Date.now());
    yield isTaken ? found('ok', 'notify.command took a test message') : found('fail', 'notify.command failed');
  }
  if (ntfy) yield await testTopic(project, config).catch((error: unknown) => found('fail', messageOf(error)));
}

async function testTopic(project: Project, { notify }: Config): Promise<Diagnosis> {
  const signal = AbortSignal.timeout(TIMEOUT_MILLISECONDS);
  const topic = await openTopic(project, notify);
  await topic.publish({ title: `${basename(project.root)}: a test`, text: TEXT, buttons: [] }, signal);
  // The buttons work only if their topic can be read too.
  for await (const _answer of topic.answers({ follow: false, signal })) break;
  const warning = await topic.warning(signal);
  return warning ? found('warn', warning) : found('ok', 'Sent a test message to the ntfy topic');
}
