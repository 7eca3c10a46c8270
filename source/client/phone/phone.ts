// The phone as a front end: notices go out to the topic, and a pressed button comes back as a request.

import { basename } from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import { isDeepStrictEqual } from 'node:util';
import pLimit from 'p-limit';
import type { Config } from '../../config/schema.ts';
import { loadHistory } from '../../engine/load-history.ts';
import type { Runner } from '../../engine/runner.ts';
import { messageOf } from '../../errors.ts';
import { type Checkpoint, openCheckpoints } from '../../model/checkpoints.ts';
import { describeQuestion, type Notice } from '../../reports/notices.ts';
import type { Project } from '../../storage/project.ts';
import { submit } from '../send.ts';
import { readConfig, readStanding } from '../snapshot.ts';
import { BUTTONS_IN_A_MESSAGE, buttonsAt, describeButtons } from './buttons.ts';
import { NtfyError, openTopic, type PhoneMessage, type Topic } from './ntfy.ts';
import { answerOfButton, awaitsButton, issueTokens } from './tokens.ts';

/** The most that a silent server may add to the start of a command, and to its end. */
const PATIENCE_MILLISECONDS = 3000;
/** A connection dies without a sign when the laptop sleeps, so none is kept longer than this by the wall clock. */
const RECONNECT_MILLISECONDS = 30_000;
const BEAT_MILLISECONDS = 1000;
const LONGEST_PAUSE_MILLISECONDS = 15_000;

type Tell = (line: string) => void;

/** Takes the buttons that were pressed while no runner listened. */
export async function takeWaitingAnswers(project: Project, tell: Tell): Promise<void> {
  try {
    const standing = await readStanding(project, {}, { asksGit: false, readsReceipts: false });
    const { notify } = await readConfig(standing);
    if (!notify.ntfy) return;
    const topic = await openTopic(project, notify);
    for await (const message of topic.answers({ follow: false, signal: AbortSignal.timeout(PATIENCE_MILLISECONDS) })) {
      const answer = answerOfButton(project, (await loadHistory(project)).state, message);
      if (answer) tell(`From the phone. ${(await submit(project, answer)).message}`);
    }
  } catch (error) {
    tell(`No answer from the phone could be taken. ${messageOf(error)}`);
  }
}

/** Each runner has its own `Phone`, and never waits for it. */
export class Phone {
  readonly #runner: Runner;
  readonly #tell: Tell;
  readonly #inTurn = pLimit(1);
  readonly #asked = new Set<string>();
  readonly #warned = new Set<string>();
  /** This aborts when the runner has stopped, after which a message gets only one more try. */
  readonly #closing = new AbortController();
  readonly #closed = new AbortController();
  #opened: { notify: Config['notify']; topic: Promise<Topic> } | null = null;
  #listening: Promise<void> | null = null;

  constructor(runner: Runner, tell: Tell) {
    this.#runner = runner;
    this.#tell = tell;
  }

  /** Sends each open checkpoint that this runner has not sent yet, so one that a resumed run finds is asked again. */
  ask(): void {
    const { state, project } = this.#runner;
    for (const checkpoint of openCheckpoints(state).filter(({ id }) => !this.#asked.has(id))) {
      this.#asked.add(checkpoint.id);
      try {
        const buttons = issueTokens(project, state, checkpoint, buttonsAt(checkpoint));
        const text = `${describeQuestion(checkpoint, state)}\n\n${describeButtons(checkpoint, buttons)}`;
        this.#post(text, buttons.splice(0, BUTTONS_IN_A_MESSAGE), checkpoint);
        while (buttons.length > 0)
          this.#post(`${checkpoint.title}\nMore options.`, buttons.splice(0, BUTTONS_IN_A_MESSAGE), checkpoint);
      } catch (error) {
        queueMicrotask(() => this.#warn(`A question was not sent to the phone. ${messageOf(error)}`));
      }
      this.#listening ??= this.#listen();
    }
  }

  announce({ type, message }: Notice): void {
    if (type !== 'checkpoint') this.#post(message, [], null);
  }

  async close(): Promise<void> {
    this.#closing.abort();
    const timer = setTimeout(() => this.#closed.abort(), PATIENCE_MILLISECONDS);
    await Promise.all([this.#inTurn(() => {}), this.#listening]);
    clearTimeout(timer);
  }

  #post(whole: string, buttons: PhoneMessage['buttons'], about: Checkpoint | null): void {
    const { project, settings } = this.#runner;
    const text = settings.redactors.all.text(whole).trim();
    const message = { title: `${basename(project.root)}: ${text.split('\n')[0]}`, text, buttons };
    const isDue = () => about === null || this.#runner.state.checkpoints.some(({ id }) => id === about.id);
    void this.#inTurn(async () => {
      for (let failures = 0; isDue(); failures++) {
        const isLastTry = this.#closing.signal.aborted;
        try {
          return await (await this.#topic())?.publish(message, this.#closed.signal);
        } catch (error) {
          this.#warn(`A message did not reach the phone. ${messageOf(error)}`);
          if (isLastTry || !(error instanceof NtfyError && error.mayPass)) return;
          await this.#backOff(failures);
        }
      }
    });
  }

  async #listen(): Promise<void> {
    let failures = 0;
    do {
      const connection = new AbortController();
      const began = Date.now();
      const beat = setInterval(
        () => Date.now() - began > RECONNECT_MILLISECONDS && connection.abort(),
        BEAT_MILLISECONDS,
      );
      const signal = AbortSignal.any([connection.signal, this.#closing.signal]);
      try {
        await this.#takeAnswers(signal);
      } catch (error) {
        // A lost connection is made again, and the server still has what was sent meanwhile.
        if (error instanceof NtfyError && !error.mayPass)
          this.#warn(`The phone's buttons do nothing. ${error.message}`);
      }
      clearInterval(beat);
      if (signal.aborted) failures = 0;
      else await this.#backOff(failures++);
    } while (!this.#closing.signal.aborted && openCheckpoints(this.#runner.state).length > 0);
    this.#listening = null;
  }

  async #takeAnswers(signal: AbortSignal): Promise<void> {
    const { project } = this.#runner;
    // Between its runners, `follow` still listens, and others may write the journal.
    const stateNow = async () => (this.#runner.state.runner ? this.#runner : await loadHistory(project)).state;
    if (!awaitsButton(project, await stateNow())) return;
    for await (const message of (await this.#topic())?.answers({ follow: true, signal }) ?? []) {
      const answer = answerOfButton(project, await stateNow(), message);
      if (answer) await submit(project, answer);
    }
  }

  /** The address applies as soon as it is saved, like every setting that is not a term. */
  async #topic(): Promise<Topic | null> {
    const { notify } = this.#runner.settings.config;
    if (!notify.ntfy) return null;
    if (!this.#opened || !isDeepStrictEqual(this.#opened.notify, notify))
      this.#opened = { notify, topic: this.#open(notify) };
    try {
      return await this.#opened.topic;
    } catch (error) {
      this.#opened = null;
      throw error;
    }
  }

  async #open(notify: Config['notify']): Promise<Topic> {
    const topic = await openTopic(this.#runner.project, notify);
    const warning = await topic.warning(this.#closed.signal);
    if (warning) this.#warn(warning);
    return topic;
  }

  async #backOff(failures: number): Promise<void> {
    const pause = Math.min(BEAT_MILLISECONDS * 2 ** failures, LONGEST_PAUSE_MILLISECONDS);
    await sleep(pause, null, { signal: this.#closing.signal }).catch(() => {});
  }

  /** While the runner works, a warning goes on the attention list, since nobody may be reading its output. */
  #warn(text: string): void {
    if (this.#warned.has(text)) return;
    this.#warned.add(text);
    const { journal, state } = this.#runner;
    try {
      if (!state.runner || this.#closing.signal.aborted) this.#tell(text);
      else if (!state.run?.warnings.includes(text)) journal.record({ type: 'lane_warned', text });
    } catch {
      // The runner's own loop stops for a journal that cannot be written.
      this.#tell(text);
    }
  }
}
