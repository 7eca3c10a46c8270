// `harness follow`: watches without the lock, and takes it only for work.

import { setTimeout as sleep } from 'node:timers/promises';
import { EXIT, type HarnessError, UsageError } from '../../errors.ts';
import { ForgeError } from '../../forge/forge.ts';
import { openCheckpoints } from '../../model/checkpoints.ts';
import type { RunOptions } from '../../model/options.ts';
import type { PullNews } from '../../model/pull-events.ts';
import { describeItems, findFollowUp, hasJustEnded, openedOf, openPulls } from '../../model/pulls.ts';
import type { History, State } from '../../model/state.ts';
import { takingUp } from '../../pipeline/pulls/news.ts';
import { describeFound } from '../../reports/pull-status.ts';
import { postRequest } from '../../storage/inbox.ts';
import type { Project } from '../../storage/project.ts';
import { oneLine } from '../../text/printable.ts';
import { formatDuration } from '../../text/quantities.ts';
import { RemoteError } from '../../workspace/remote.ts';
import { underTerms } from '../config-files.ts';
import type { Journal } from '../journal.ts';
import type { Host } from '../launch.ts';
import { latestOptions, loadHistory } from '../load-history.ts';
import { withLock } from '../with-lock.ts';
import { type Connection, forgeParts, forgeRedactor } from './connection.ts';
import { lookAt, type PullWatch } from './look.ts';
import { findOurPulls } from './take-up.ts';
import { workAlone } from './work-alone.ts';

const SHORTEST_WAIT = 15_000;
const LONGEST_WAIT = 300_000;

export interface FollowRequest {
  once: boolean;
  flags: Partial<RunOptions>;
}

/** Returns the exit code. */
export async function followPulls(project: Project, { once, flags }: FollowRequest, host: Host): Promise<number> {
  const follower = new Follower(project, flags, host);
  let wait = SHORTEST_WAIT;
  while (!host.interruption.aborted) {
    let notBefore = 0;
    try {
      const outcome = await follower.pass();
      if (outcome === 'ended') return EXIT.finished;
      if (outcome === 'stopped') break;
      if (once) return follower.needsPerson ? EXIT.needsPerson : EXIT.finished;
      wait = outcome === 'idle' ? Math.min(wait * 2, LONGEST_WAIT) : SHORTEST_WAIT;
    } catch (error) {
      if (host.interruption.aborted) break;
      if (once || !willPass(error)) throw error;
      wait = Math.min(wait * 2, LONGEST_WAIT);
      if (error instanceof ForgeError && error.failure.kind === 'rate_limited')
        notBefore = Date.parse(error.failure.until);
      host.tell(`${error.message} Trying again in ${formatDuration(Math.max(wait, notBefore - Date.now()))}.`);
    }
    await sleep(Math.max(wait, notBefore - Date.now()), null, { signal: host.interruption }).catch(() => {});
  }
  return host.interruption.aborted ? EXIT.interrupted : EXIT.needsPerson;
}

function willPass(error: unknown): error is HarnessError {
  return (
    error instanceof RemoteError ||
    (error instanceof ForgeError && ['down', 'rate_limited'].includes(error.failure.kind))
  );
}

function mayBeAboutOne(error: unknown): error is HarnessError {
  return (
    error instanceof RemoteError ||
    (error instanceof ForgeError && !['token_refused', 'rate_limited'].includes(error.failure.kind))
  );
}

/** Work that is in the journal and not yet done. */
function hasWork({ pulls }: State): boolean {
  return pulls.some((pull) => pull.followUps.length > 0 || hasJustEnded(pull));
}

const hasAnything = (state: State) => openPulls(state).length > 0 || hasWork(state);

/** The checkpoints that hold up follow-ups. */
function obstacles(state: State) {
  return openCheckpoints(state).filter(
    ({ cause, feature }) => cause !== 'terms' && cause !== 'push' && (feature === null || findFollowUp(state, feature)),
  );
}

class Follower {
  needsPerson = false;
  #connection: Connection | null = null;
  #hasWorked = false;
  readonly #told = new Set<string>();
  readonly #mergeable: PullWatch['mergeable'] = new Map();

  constructor(
    readonly project: Project,
    readonly flags: Partial<RunOptions>,
    readonly host: Host,
  ) {}

  async pass(): Promise<'ended' | 'stopped' | 'active' | 'idle'> {
    const { project, host } = this;
    const history = await loadHistory(project);
    const told = this.#told.size;
    const configFile = this.flags.configFile ?? latestOptions(project, history.state).configFile;
    const { config } = underTerms(project, history.state, configFile);
    this.#connection ??= await forgeParts.connect(project, config, host.interruption).catch((error) => {
      // A project that has no forge has nothing to follow.
      if (!(error instanceof UsageError) || hasAnything(history.state)) throw error;
      host.tell(`The forge was not asked. ${error.message}`);
      return null;
    });
    const before = this.#connection ? await this.#takeUp(this.#connection, history) : history.state;
    if (this.#hasEnded(before) || !this.#connection) return 'ended';
    const watch = {
      ...this.#connection,
      root: project.root,
      config,
      signal: host.interruption,
      mergeable: this.#mergeable,
    };
    const { news, unread } = await this.#gather(watch, before);

    // An open checkpoint holds the work until it is answered. The first pass tries anyway, since its flags may raise a
    // cap.
    const isHeld = this.#hasWorked && obstacles(before).some(({ cause }) => cause !== 'forge');
    const isDue = news.length > 0 || (hasWork(before) && !isHeld);
    if (isDue && (await this.#work(watch, news)) === 'stopped') return 'stopped';

    const after = (await loadHistory(project)).state;
    if (this.#hasEnded(after)) return 'ended';
    this.#report(after, unread);
    return isDue || this.#told.size > told ? 'active' : 'idle';
  }

  #hasEnded(state: State): boolean {
    if (hasAnything(state)) return false;
    this.host.tell('There is no open pull request of ours to follow.');
    return true;
  }

  /** Tells the journal of the pull requests that other clones have opened, and returns its state. */
  async #takeUp(connection: Connection, history: History): Promise<State> {
    const { project, host } = this;
    const found = await findOurPulls(connection, { project, history, board: null, signal: host.interruption });
    if (found.length === 0) return history.state;
    for (const pull of found) this.#tellOnce(describeFound(pull));
    for (;;) {
      const response = await postRequest(project, { type: 'follow', news: [], found });
      if (response && !response.ok) this.#tellOnce(response.message);
      const record = async (journal: Journal) => {
        for (const event of takingUp(found)) journal.record(event);
      };
      if (response || (await withLock(project, record))) return (await loadHistory(project)).state;
    }
  }

  /** A bad reply about one pull request holds up no other. If none can be read, the fault is the forge's. */
  async #gather(watch: PullWatch, state: State) {
    const redactor = forgeRedactor(watch.config, watch);
    const [news, unread] = [[] as PullNews[], [] as string[]];
    const pulls = openPulls(state);
    for (const pull of pulls) {
      const sighting = await lookAt(watch, pull).catch((error) => {
        if (!mayBeAboutOne(error) || unread.length === pulls.length - 1) throw error;
        unread.push(`#${openedOf(pull).number} could not be read, so it waits. ${redactor.text(error.message)}`);
      });
      if (!sighting) continue;
      const { remarks, ...found } = sighting;
      for (const remark of remarks) this.#tellOnce(`#${openedOf(pull).number} ${redactor.text(remark)}`);
      if (found.state !== 'open' || found.items.length > 0)
        news.push(redactor.value(found, ['id', 'commit', 'handled']));
    }
    return { news, unread };
  }

  async #work(connection: Connection, news: PullNews[]): Promise<'stopped' | 'done'> {
    const { project, flags, host } = this;
    for (;;) {
      const response = await postRequest(project, { type: 'follow', news, found: [] });
      if (response) {
        this.#tellOnce(response.message);
        return 'done';
      }
      const held = await workAlone(project, { connection, news, flags }, host);
      if (!held) continue;
      this.#hasWorked = true;
      return held.result === 'saved' || held.result === 'interrupted' ? 'stopped' : 'done';
    }
  }

  #report(state: State, unread: string[]): void {
    const waiting = hasWork(state) ? obstacles(state) : [];
    const failure = waiting.find(({ cause }) => cause === 'forge');
    if (failure) throw new ForgeError({ kind: 'down', message: failure.detail });
    const lines = [
      ...unread,
      ...openPulls(state).flatMap(({ opened, leftOver }) =>
        leftOver ? `#${opened?.number} needs you for ${describeItems(leftOver.items)}. ${leftOver.reason}` : [],
      ),
      ...waiting.map(({ id, title }) => `Work waits at checkpoint ${id}: ${title}. \`harness status\` shows it.`),
    ];
    for (const line of lines) this.#tellOnce(oneLine(line));
    this.needsPerson = lines.length > 0;
  }

  #tellOnce(line: string): void {
    if (!this.#told.has(line)) this.host.tell(line);
    this.#told.add(line);
  }
}
