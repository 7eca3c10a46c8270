import { jsonSchemaOf } from '../../../source/agents/json-schema.ts';
import { loadAdapter } from '../../../source/agents/load-adapter.ts';
import { replySchemas } from '../../../source/model/replies.ts';
import { addUsage, NO_USAGE } from '../../../source/model/usage.ts';
import { startProcess } from '../../../source/processes/start.ts';

export const DONE = { outcome: 'done', summary: 'Add the file', notes: null };

const ROUTE = { args: [], model: null, models: {}, effort: null, baseUrl: null, tokenEnv: null, dialect: null };

export function turnRequest({ route, ...rest }) {
  return {
    route: { ...ROUTE, provider: route.agent, ...route },
    persona: 'lucy',
    feature: 'f1',
    round: 1,
    readOnly: false,
    sandbox: 'none',
    start: (program, args, options) => startProcess(program, args, { ...options, cwd: rest.cwd }),
    overage: false,
    instructions: 'You are the implementer.',
    prompt: 'Add the file.',
    schema: jsonSchemaOf(replySchemas.lucy.pick({ outcome: true, summary: true, notes: true })),
    session: null,
    checkout: rest.cwd,
    policy: { allowed_roots: ['.'], protected: [] },
    signal: new AbortController().signal,
    ...rest,
  };
}

export function summarise(events) {
  const of = (type) => events.filter((event) => event.type === type);
  return {
    usage: of('usage').reduce((total, event) => addUsage(total, event.usage), NO_USAGE),
    text: of('text').reduce((all, event) => all + event.text, ''),
    tools: of('tool').map(({ name, detail }) => `${name} ${detail}`),
    results: of('tool_result'),
    notices: of('notice').map(({ text }) => text),
    session: of('session').at(-1)?.id,
    usd: of('cost').at(-1)?.usd,
  };
}

/** Runs a turn through the real adapter. `stopWhen` sees the turn so far after each event, as the runner does. */
export async function runTurn(place, { stopWhen = (_turn) => false, env = {}, ...settings }) {
  const stop = new AbortController();
  const request = turnRequest({ cwd: place.root, env: { ...place.env, ...env }, signal: stop.signal, ...settings });
  const events = [];
  const adapter = await loadAdapter(request.route.agent);
  const outcome = await adapter.run(request, (event) => {
    if (event.type !== 'alive') events.push(event);
    if (stopWhen(summarise(events))) stop.abort();
  });
  return { outcome, events, ...summarise(events) };
}
