import {
  type AgentCapabilities,
  type ClientContext,
  methods,
  type NewSessionRequest,
  type SessionConfigOption,
} from '@agentclientprotocol/sdk/unstable';
import type { TurnRequest } from '../agent.ts';

/** Opens the turn's conversation, new or old, with the route's model and effort. Null if the old one is gone. */
export async function openSession(agent: ClientContext, request: TurnRequest, can: AgentCapabilities = {}) {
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
    // The protocol's older way, which Gemini still uses.
    await agent.request('session/set_model', { sessionId, modelId: route.model });
  }
  if (route.effort !== null) await choose('thought_level', route.effort);
  return sessionId;
}
