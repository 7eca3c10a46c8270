// A topic on an ntfy server, and the second topic that its buttons post to.

import { realpathSync } from 'node:fs';
import { relative } from 'node:path';
import { parse } from 'jsonc-parser';
import type { RequestInit, Response } from 'undici';
import { z } from 'zod';
import { valueAt } from '../../config/key-paths.ts';
import { layerFiles, readLayers } from '../../config/layers.ts';
import { isGuessable, MAKE_A_NAME, splitAddress } from '../../config/ntfy-topic.ts';
import type { Config } from '../../config/schema.ts';
import { HarnessError } from '../../errors.ts';
import type { Fetch } from '../../http.ts';
import type { Project } from '../../storage/project.ts';
import { isInside } from '../../text/names.ts';
import { clip, printable } from '../../text/printable.ts';
import { locateRepository, untrackedAmong } from '../../workspace/repository.ts';

const LONGEST_NAME = 64;
const ANSWERS = '-answers';
const LONGEST_TITLE = 200;
/** ntfy takes 4,096 bytes. The rest is room for the note of what was cut. */
const MOST_BYTES = 4000;
const REQUEST_MILLISECONDS = 10_000;

const messageSchema = z.object({ event: z.literal('message'), message: z.string() });

export interface PhoneMessage {
  title: string;
  text: string;
  buttons: { label: string; token: string }[];
}

/** The error's message never holds the topic's address, which is a secret. */
export class NtfyError extends HarnessError {
  constructor(
    message: string,
    /** The same request may succeed later. */
    readonly mayPass = false,
  ) {
    super(message);
  }
}

/** Throws if the address may not be used. */
export async function openTopic(project: Project, { ntfy = '', token_env }: Config['notify']): Promise<Topic> {
  const token = token_env && process.env[token_env]?.trim();
  if (token_env && !token) throw new NtfyError(`${token_env} is not set, and notify.token_env names it.`);
  const committed = await committedOrigin(project);
  if (committed) throw new NtfyError(`Git tracks ${committed}, so its notify settings are not used. ${MAKE_A_NAME}.`);
  const { proxiedFetch } = await import('../../http.ts');
  return new Topic(ntfy, token || null, proxiedFetch(process.env));
}

/** A repository can bring along its own private config, and with it a topic that a stranger reads. */
async function committedOrigin(project: Project): Promise<string | undefined> {
  const { user, private: own } = layerFiles(project);
  const paths = readLayers(project)
    .filter(({ origin }) => origin === user || origin === own)
    .filter(({ settings }) => valueAt(settings, ['notify', 'ntfy']) ?? valueAt(settings, ['notify', 'token_env']))
    .map(({ origin }) => realpathSync(origin))
    .filter((file) => isInside(file, project.root))
    .map((file) => relative(project.root, file));
  if (paths.length === 0 || !(await locateRepository(project.root))) return;
  const untracked = await untrackedAmong(project.root, paths);
  return paths.find((path) => !untracked.includes(path));
}

export class Topic {
  readonly #fetch: Fetch;
  readonly #server: string;
  readonly #name: string;
  readonly #answers: string;
  readonly #login: Record<string, string> | null;

  constructor(address: string, token: string | null, fetch: Fetch) {
    const { server, name } = splitAddress(address);
    this.#fetch = fetch;
    this.#server = server;
    this.#name = name;
    this.#answers = `${server}/${name.slice(0, LONGEST_NAME - ANSWERS.length)}${ANSWERS}`;
    this.#login = token === null ? null : { Authorization: `Bearer ${token}` };
  }

  async publish({ title, text, buttons }: PhoneMessage, signal: AbortSignal): Promise<void> {
    // Whoever reads the topic can read a button's headers, so the login goes there only if strangers cannot.
    const headers = this.#login && buttons.length > 0 && !(await this.#isPublic(signal)) ? this.#login : undefined;
    const body = JSON.stringify({
      topic: this.#name,
      title: [...printable(title)].slice(0, LONGEST_TITLE).join(''),
      message: fitted(printable(text)),
      actions: buttons.map(({ label, token }) => ({
        ...{ action: 'http', label, clear: true },
        ...{ url: this.#answers, method: 'POST', headers, body: token },
      })),
    });
    await (await this.#askAsUser(`${this.#server}/`, { method: 'POST', body, signal: timed(signal) })).body?.cancel();
  }

  /** Every answer that the server still holds, oldest first, and with `follow` each new one. */
  async *answers({ follow, signal }: { follow: boolean; signal: AbortSignal }): AsyncGenerator<string> {
    const url = `${this.#answers}/json?since=all${follow ? '' : '&poll=1'}`;
    const { body } = await this.#askAsUser(url, { signal });
    const decoder = new TextDecoder();
    let unfinished = '';
    for await (const chunk of body ?? []) {
      const lines = (unfinished + decoder.decode(chunk, { stream: true })).split('\n');
      unfinished = lines.pop() ?? '';
      yield* lines.flatMap((line) => messageSchema.safeParse(parse(line)).data?.message ?? []);
    }
  }

  /** A token lets a plain name through, but protects nothing unless the server closes the topic to others. */
  async warning(signal: AbortSignal): Promise<string | null> {
    if (!isGuessable(this.#name) || !(await this.#isPublic(signal))) return null;
    return `The server lets anyone read the ntfy topic, and its name could be guessed. Close it to others there. Or: ${MAKE_A_NAME}.`;
  }

  async #isPublic(signal: AbortSignal): Promise<boolean> {
    const { status, body } = await this.#ask(`${this.#server}/${this.#name}/auth`, { signal: timed(signal) });
    await body?.cancel();
    if (mayPass(status)) throw refusal(status);
    return status !== 401 && status !== 403;
  }

  async #askAsUser(url: string, request: RequestInit): Promise<Response> {
    const response = await this.#ask(url, { ...request, headers: this.#login ?? {} });
    if (response.ok) return response;
    await response.body?.cancel();
    throw refusal(response.status);
  }

  async #ask(url: string, request: RequestInit): Promise<Response> {
    try {
      // A redirect would hand the topic's name to another server.
      return await this.#fetch(url, { ...request, redirect: 'manual' });
    } catch (error) {
      const code = error instanceof Error && valueAt({ ...Object(error.cause) }, ['code']);
      throw new NtfyError(`The ntfy server ${code ? `cannot be reached (${code})` : 'did not answer'}.`, true);
    }
  }
}

const mayPass = (status: number) => status === 429 || status >= 500;

/** Node 20 may collect an `AbortSignal.timeout` that only `any` holds, and it then never fires. */
function timed(signal: AbortSignal): AbortSignal {
  const deadline = new AbortController();
  setTimeout(() => deadline.abort(), REQUEST_MILLISECONDS).unref();
  return AbortSignal.any([signal, deadline.signal]);
}

function refusal(status: number): NtfyError {
  const needsLogin = status === 401 || status === 403;
  const fix = ` The token in notify.token_env must read and write the topic, and the one that adds "${ANSWERS}" to its name.`;
  return new NtfyError(`The ntfy server answered with status ${status}.${needsLogin ? fix : ''}`, mayPass(status));
}

function fitted(text: string, limit = MOST_BYTES): string {
  const cut = clip(text, limit);
  return Buffer.byteLength(cut) <= MOST_BYTES ? cut : fitted(text, Math.floor(limit * 0.9));
}
