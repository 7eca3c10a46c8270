import { Phone, takeWaitingAnswers } from '../client/phone/phone.ts';
import { awaitsButton } from '../client/phone/tokens.ts';
import type { Host } from '../engine/launch.ts';
import { loadHistory } from '../engine/load-history.ts';
import { onNotice } from '../engine/notify.ts';
import type { Runner } from '../engine/runner.ts';
import type { Project } from '../storage/project.ts';

/** Gives each runner that the work starts a line to the user's phone, if `notify.ntfy` is set. */
export async function withPhone<T>(project: Project, host: Host, work: (host: Host) => Promise<T>): Promise<T> {
  if (awaitsButton(project, (await loadHistory(project)).state)) await takeWaitingAnswers(project, host.tell);
  let close = async () => {};
  function attach(runner: Runner): void {
    host.attach(runner);
    const phone = new Phone(runner, host.tell);
    void close();
    close = () => phone.close();
    runner.journal.listeners.add((_entry, state) => state.runner && runner.settings.config.notify.ntfy && phone.ask());
    onNotice(runner, (notice) => runner.settings.config.notify.ntfy && phone.announce(notice));
  }
  try {
    return await work({ ...host, attach });
  } finally {
    await close();
  }
}
