import { setImmediate as nextTick } from 'node:timers/promises';
import {
  type AgentCapabilities,
  type AnyMessage,
  type ClientContext,
  client,
  methods,
  type NewSessionRequest,
  PROTOCOL_VERSION,
  type PromptResponse,
  RequestError,
  type SessionConfigOption,
} from '@agentclientprotocol/sdk/unstable';
import { agentBehind } from '../../config/credentials.ts';
import type { AgentFailureKind, Emit, TurnOutcome, TurnRequest } from '../agent.ts';
import type { OutputReader, ProcessControl } from '../cli/agent-process.ts';
import type { SaveFile } from '../cli/cli-adapter.ts';
import { parseObject } from '../cli/json.ts';
import { wholePrompt } from '../cli/launch-options.ts';
import { failed, failureOfProviderError, failureOfStatus, LIMIT_WORDS, replied } from '../cli/outcomes.ts';
import { extractJson } from '../extract-json.ts';
import { vendorsToKeepTo } from '../opencode/config.ts';
import { NO_VENDOR } from '../opencode/vendors.ts';
import { AcpSpend } from './spend.ts';
import { Updates } from './updates.ts';

/** Takes an agent that speaks the Agent Client Protocol through one turn. */
export class AcpClient implements OutputReader {
  private readonly updates: Updates;
  private readonly spend: AcpSpend;
  private readonly outcome: Promise<TurnOutcome | undefined>;
  private inbox: ReadableStreamDefaultController<AnyMessage> | undefined;
  private cancel: (() => Promise<void>) | undefined;
  private response: PromptResponse | undefined;

  constructor(
    private readonly request: TurnRequest,
    private readonly emit: Emit,
    private readonly agent: ProcessControl,
    save: SaveFile,
  ) {
    this.updates = new Updates(request, emit);
    this.spend = new AcpSpend(request, emit, save);
    // The SDK's byte stream is not used, because the output has already been cut into lines of a limited length.
    const readable = new ReadableStream<AnyMessage>({
      start: (inbox) => {
        this.inbox = inbox;
      },
      cancel: () => {
        this.inbox = undefined;
      },
    });
    const writable = new WritableStream<AnyMessage>({ write: (message) => agent.send(`${JSON.stringify(message)}\n`) });
    this.outcome = client({ name: 'harness' })
      .onRequest(methods.client.session.requestPermission, ({ params }) => this.updates.permit(params))
      // Until the prompt is sent, updates replay the conversation so far.
      .onNotification(methods.client.session.update, ({ params }) => this.cancel && this.updates.show(params.update))
      .connectWith({ readable, writable }, (context) => this.converse(context))
      .catch((error) => (error instanceof RequestError ? failureOf(error) : undefined))
      .finally(() => {
        this.inbox = undefined;
        agent.closeInput();
        agent.expectExit();
      });
  }

  read(text: string): void {
    const message = parseObject(text);
    if (message?.jsonrpc === '2.0') this.inbox?.enqueue(message as AnyMessage);
    this.spend.catchUp();
  }

  interrupt(): void {
    if (this.cancel) this.cancel().catch(() => {});
    else this.agent.giveUp({ kind: 'stopped' });
    this.agent.expectExit();
  }

  async finish(): Promise<TurnOutcome | undefined> {
    await nextTick();
    this.inbox?.close();
    const outcome = await this.outcome;
    this.updates.prose.end();
    await this.spend.settle(this.response?.usage);
    return outcome;
  }

  private async converse(agent: ClientContext): Promise<TurnOutcome> {
    const { request } = this;
    const { agentCapabilities, agentInfo } = await agent.request(methods.agent.initialize, {
      protocolVersion: PROTOCOL_VERSION,
      clientInfo: { name: 'harness', version: '1' },
    });
    const isOpencode = agentInfo?.name === 'OpenCode';
    if (isOpencode && vendorsToKeepTo(request)?.length === 0) return failed('missing', NO_VENDOR);
    this.updates.asksOnlyByRule =
      isOpencode || (agentInfo?.name === 'gemini-cli' && agentBehind(request.route) === 'gemini');
    const sessionId = await openSession(agent, request, agentCapabilities);
    if (sessionId === null) return failed('session', `${request.route.provider} could not load its conversation.`);
    if (agentCapabilities?.loadSession) this.emit({ type: 'session', id: sessionId });
    // The SDK hands over a response sooner than the updates that came just before it.
    await nextTick();
    if (request.signal.aborted) return { kind: 'stopped' };

    this.spend.start(agentInfo?.name, sessionId);
    this.cancel = () => agent.notify(methods.agent.session.cancel, { sessionId });
    this.response = await agent.request(methods.agent.session.prompt, {
      sessionId,
      prompt: [{ type: 'text', text: wholePrompt(request) }],
    });
    await nextTick();
    const { stopReason } = this.response;
    if (stopReason === 'end_turn') return replied(extractJson(this.updates.prose.lastMessage, request.schema));
    return failed(stopReason === 'max_tokens' ? 'context' : 'crash', `The agent stopped early: ${stopReason}.`);
  }
}

/** Opens the turn's conversation, new or old, with the route's model and effort. Null if the old one is gone. */
async function openSession(agent: ClientContext, request: TurnRequest, can: AgentCapabilities = {}) {
  const place: NewSessionRequest = { cwd: request.cwd, mcpServers: [] };
  if (request.session === null) {
    const { sessionId, configOptions } = await agent.request(methods.agent.session.new, place);
    return configure(agent, request, sessionId, configOptions ?? []);
  }
  if (!can.loadSession) return null;
  const loading = agent.request(methods.agent.session.load, { ...place, sessionId: request.session });
  const loaded = await loading.catch(() => false as const);
  return loaded === false ? null : configure(agent, request, request.session, loaded?.configOptions ?? []);
}

async function configure(
  agent: ClientContext,
  { route }: TurnRequest,
  sessionId: string,
  options: SessionConfigOption[],
) {
  const choose = async (category: string, value: string) => {
    const configId = options.find((option) => option.category === category)?.id;
    if (configId !== undefined)
      await agent.request(methods.agent.session.setConfigOption, { sessionId, configId, value });
    return configId !== undefined;
  };
  if (route.model !== null && !(await choose('model', route.model))) {
    // Gemini still takes its model in the protocol's older way.
    await agent.request('session/set_model', { sessionId, modelId: route.model });
  }
  if (route.effort !== null) await choose('thought_level', route.effort);
  return sessionId;
}

const AUTH_REQUIRED = -32000;

/** ACP has a code only for a missing login. Some agents use the HTTP status; others pass on just the provider's words. */
const PROVIDER_ERRORS: [RegExp, AgentFailureKind][] = [
  [/api.?key|unauthori[sz]ed|authenticat/i, 'login'],
  [LIMIT_WORDS, 'limit'],
  [/overloaded|server error|unavailable|ECONN|fetch failed/i, 'overload'],
];

function failureOf({ code, message, data }: RequestError): TurnOutcome {
  const error = data === undefined ? message : `${message} ${JSON.stringify(data)}`;
  const failure =
    failureOfStatus(code === AUTH_REQUIRED ? 401 : code) ??
    failureOfProviderError(error) ??
    PROVIDER_ERRORS.find(([words]) => words.test(error))?.[1];
  return failed(failure ?? 'crash', error);
}
