import { setImmediate as nextTick } from 'node:timers/promises';
import {
  type AnyMessage,
  type ClientContext,
  client,
  methods,
  PROTOCOL_VERSION,
  type PromptResponse,
  RequestError,
} from '@agentclientprotocol/sdk/unstable';
import type { Emit, TurnOutcome, TurnRequest } from '../agent.ts';
import type { Control, Reader } from '../cli/agent-process.ts';
import type { SaveFile } from '../cli/cli-adapter.ts';
import { parseObject } from '../cli/json.ts';
import { failed, replied } from '../cli/outcomes.ts';
import { wholePrompt } from '../cli/routing.ts';
import { extractJson } from '../extract-json.ts';
import { failureOf } from './failure.ts';
import { openSession } from './session.ts';
import { AcpSpend } from './spend.ts';
import { Updates } from './updates.ts';

/** Takes an agent that speaks the Agent Client Protocol through one turn. */
export class AcpClient implements Reader {
  private readonly updates: Updates;
  private readonly spend: AcpSpend;
  private readonly outcome: Promise<TurnOutcome | undefined>;
  private inbox: ReadableStreamDefaultController<AnyMessage> | undefined;
  private cancel: (() => Promise<void>) | undefined;
  private response: PromptResponse | undefined;

  constructor(
    private readonly request: TurnRequest,
    private readonly emit: Emit,
    private readonly agent: Control,
    save: SaveFile,
  ) {
    this.updates = new Updates(request, emit);
    this.spend = new AcpSpend(request, emit, save);
    // Not the SDK's own byte stream, since the lines come to us already cut and limited.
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
