import type { Emit, TurnOutcome, TurnRequest } from '../agent.ts';
import type { OutputReader, ProcessControl } from '../cli/agent-process.ts';
import { parseObject } from '../cli/json.ts';
import { failed, needsOwnSandbox, PAID_USAGE_ALLOWED, paidUsage, replied } from '../cli/outcomes.ts';
import { Prose } from '../cli/prose.ts';
import { Retries } from '../cli/retries.ts';
import { noticeEvent } from '../cli/transcript-events.ts';
import { extractJson } from '../extract-json.ts';
import { INITIALIZE, openThread, startTurn } from './launch.ts';
import {
  type CallResult,
  callSchema,
  endEvent,
  failureOfTurnError,
  type Notification,
  notificationSchema,
  type RateLimits,
  type RpcCall,
  startEvent,
  type TurnError,
} from './protocol.ts';
import { ThreadSpend } from './spend.ts';

const STEP = { initialize: 1, thread: 2, turn: 3, interrupt: 4, requirements: 5, login: 6 };
const METHOD_NOT_FOUND = -32601;
/**
 * Codex says this when it refuses our sandbox policy, or when it starts its own sandbox to read guides that are hidden
 * from it.
 */
const WANTS_OWN_SANDBOX = /ExternalSandbox|sandboxPolicy|fs sandbox helper/;
const NO_CACHES = "An administrator's permission profile keeps Codex from writing to the package caches.";
const NO_EDITS =
  'An administrator allows Codex no workspace-write sandbox, so it cannot edit. Choose another provider.';
const NO_PASSING_KEY =
  'An administrator makes Codex store each login, so it was not given your key. Run `codex login`.';

/** Takes `codex app-server` through one turn. */
export class CodexClient implements OutputReader {
  private readonly prose: Prose;
  private readonly retries: Retries;
  private readonly spends = new Map<string | undefined, ThreadSpend>();
  private thread: { id: string; path?: string } | undefined;
  private model: string | null = null;
  private turnId: string | undefined;
  private resetsAt: number | null = null;
  private outcome: TurnOutcome | undefined;
  private mayFallBack = false;
  private isPaying = false;

  constructor(
    private readonly request: TurnRequest,
    private readonly emit: Emit,
    private readonly agent: ProcessControl,
    private readonly key: string | null = null,
  ) {
    this.prose = new Prose(emit);
    this.retries = new Retries(emit, agent);
    this.send({ id: STEP.initialize, ...INITIALIZE });
  }

  read(text: string): void {
    const object = parseObject(text);
    if (!object) return;
    const call = 'id' in object ? callSchema.safeParse(object).data : undefined;
    const notification = call ? undefined : notificationSchema.safeParse(object).data;
    if (call) this.readCall(call);
    if (notification) this.readNotification(notification);
    this.spends.get(this.thread?.id)?.catchUp();
  }

  interrupt(): void {
    const params = { threadId: this.thread?.id, turnId: this.turnId };
    if (this.turnId === undefined) this.agent.giveUp({ kind: 'stopped' });
    else this.send({ id: STEP.interrupt, method: 'turn/interrupt', params });
    this.agent.expectExit();
  }

  finish(): TurnOutcome | undefined {
    this.prose.end();
    for (const spend of this.spends.values()) spend.close();
    return this.outcome;
  }

  private readCall({ id, method, error, result }: RpcCall): void {
    if (method !== undefined) {
      this.emit(noticeEvent(`Permission denied: ${method}`));
      this.send({ id, error: { code: METHOD_NOT_FOUND, message: 'Nobody is here to answer' } });
    } else if (error) this.readError(id, error.message);
    else if (id === STEP.initialize) {
      this.send({ method: 'initialized' });
      if (this.key === null) this.send({ id: STEP.thread, ...openThread(this.request) });
      else this.send({ id: STEP.requirements, method: 'configRequirements/read' });
    } else if (id === STEP.requirements) this.logIn(result?.requirements?.cliAuthCredentialsStore);
    else if (id === STEP.login) this.send({ id: STEP.thread, ...openThread(this.request) });
    else if (id === STEP.thread && result) this.enterThread(result);
    else if (id === STEP.turn && result?.turn) {
      this.turnId = result.turn.id;
      if (this.thread?.path) this.spendOf(this.thread.id).followRollout(this.thread.path, this.turnId);
    }
  }

  private readError(step: RpcCall['id'], message: string): void {
    const { request, thread } = this;
    if (step === STEP.interrupt) return;
    if (step === STEP.login) this.end(failed('login', message));
    else if (request.sandbox === 'ours' && WANTS_OWN_SANDBOX.test(message)) {
      this.end(needsOwnSandbox("an administrator's requirements", message));
    } else if (thread && message.startsWith('sandboxPolicy.writableRoots')) {
      this.emit(noticeEvent(NO_CACHES));
      this.send({ id: STEP.turn, ...startTurn(request, thread.id) });
    } else this.end(failed(step === STEP.thread && request.session !== null ? 'session' : 'crash', message));
  }

  private logIn(store = 'ephemeral'): void {
    if (store !== 'ephemeral') this.end(failed('login', NO_PASSING_KEY));
    else this.send({ id: STEP.login, method: 'account/login/start', params: { type: 'apiKey', apiKey: this.key } });
  }

  private enterThread({ thread, model, modelProvider, sandbox }: CallResult): void {
    const { request } = this;
    if (!thread) return;
    this.thread = thread;
    this.model = model ?? request.route.model;
    this.mayFallBack = modelProvider === 'openai';
    this.emit({ type: 'session', id: thread.id });
    if (!request.readOnly && sandbox?.type === 'readOnly') this.end(failed('missing', NO_EDITS));
    else if (!request.signal.aborted) this.send({ id: STEP.turn, ...startTurn(request, thread.id, sandbox) });
  }

  private readNotification({ method, params }: Notification): void {
    const isOurs = params.threadId === this.thread?.id;
    if (method === 'thread/tokenUsage/updated') {
      if (isOurs && params.turnId !== this.turnId) this.spendOf(params.threadId).startFrom(params.tokenUsage);
      else this.spendOf(params.threadId).update(params.tokenUsage);
    } else if (method === 'account/rateLimits/updated') this.readLimits(params.rateLimits);
    else if (!isOurs) return;
    else if (method === 'warning') this.readWarning(params.message);
    else if (method === 'item/agentMessage/delta') this.prose.write(params.delta);
    else if (method === 'turn/completed') this.end(this.outcomeOf(params.turn));
    else if (method === 'error') {
      if (params.willRetry) this.noteRetry(params.error);
      this.prose.end();
    } else {
      const event = method === 'item/started' ? startEvent(params.item, this.request.cwd) : endEvent(params.item);
      if (event) this.emit(event);
      // A message that is cut off starts, but never completes.
      if (method === 'item/completed' || params.item.type !== 'agentMessage') this.retries.clear();
      if (method === 'item/completed' && params.item.type === 'agentMessage') this.prose.end(params.item.text);
    }
  }

  /** A subscription that has credits goes on past its limit without a word. */
  private readLimits({ primary, secondary, credits, rateLimitReachedType }: RateLimits): void {
    const spent = [primary, secondary].filter((window) => window && window.usedPercent >= 100);
    this.resetsAt = Math.max(0, ...spent.map((window) => window?.resetsAt ?? 0)) * 1000 || null;
    if (spent.length === 0 || !credits?.hasCredits || rateLimitReachedType !== undefined) return;
    if (!this.request.overage) this.agent.giveUp(paidUsage(this.request.route.provider, this.resetsAt));
    else if (!this.isPaying) this.emit(noticeEvent(PAID_USAGE_ALLOWED));
    this.isPaying = true;
  }

  private readWarning(message: string): void {
    if (!message.startsWith('Falling back from WebSockets')) return;
    this.mayFallBack = false;
    this.retries.clear();
    this.emit(noticeEvent(message));
  }

  /** Codex tries a WebSocket five times before it turns to HTTPS, so those tries say nothing about the provider. */
  private noteRetry(error: TurnError): void {
    const [failure, message] = [failureOfTurnError(error), error.additionalDetails ?? error.message];
    const isOnWebSocket = this.mayFallBack || /\bwss?:\/\//.test(message);
    if (isOnWebSocket && failure !== 'limit') this.emit(noticeEvent(`${error.message}: ${message}`));
    else this.retries.note(failure, message);
  }

  private outcomeOf({ status, error }: { status?: string; error?: TurnError }): TurnOutcome {
    if (status === 'completed') return replied(extractJson(this.prose.lastMessage, this.request.schema));
    if (!error) return failed('crash', `Codex ended its turn as ${status}.`);
    const failure = failureOfTurnError(error);
    return failed(failure, error.message, failure === 'limit' ? this.resetsAt : null);
  }

  private spendOf(threadId: string | undefined): ThreadSpend {
    const spend = this.spends.get(threadId) ?? new ThreadSpend(this.emit, this.model);
    this.spends.set(threadId, spend);
    return spend;
  }

  private end(outcome: TurnOutcome): void {
    this.outcome = outcome;
    this.agent.closeInput();
    this.agent.expectExit();
  }

  private send(message: object): void {
    this.agent.send(`${JSON.stringify(message)}\n`);
  }
}
