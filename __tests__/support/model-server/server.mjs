// A scripted model provider on loopback. It speaks the Anthropic, Responses, Chat and Gemini dialects.
//
//   const server = await startModelServer([{ write: { path: 'a.txt', content: 'a' } }, { reply: { ok: true } }]);
//   server.url       for Anthropic and Gemini clients; OpenAI clients take `${server.url}/v1`
//   server.requests  what came in: { dialect, model, credential, tools, text, headers, body, usage }
//   server.usage()   its own count of the responses it gave: { input, cache_write, cache_read, output }
//   await server.close();
//
// A script is a list with one step for each request, whose last step repeats, or a function from a request to a step.
//   { text }                       prose; it can also go with any of the next four
//   { write: { path, content } }   a call to the agent's file tool
//   { shell: 'npm test' }          a call to its shell tool
//   { tool: { name, input } }      a call to any tool
//   { reply }                      the typed reply: by the schema tool, as bare JSON under a schema, else fenced
//   { fault, retryAfter }          an HTTP status, or 'credit', 'context', 'cut' (mid-stream) or 'stall'
//   { fault, error }               an HTTP status, with this as the `error` of its body
// Any step also takes `delayMs`, response `headers`, and `usage` in place of the usual counts.
import { once } from 'node:events';
import { createServer } from 'node:http';
import { json } from 'node:stream/consumers';
import { setTimeout as sleep } from 'node:timers/promises';
import { anthropic } from './anthropic.mjs';
import { chat } from './chat.mjs';
import { gemini } from './gemini.mjs';
import { responses } from './responses.mjs';
import { strictModeFault } from './strict-mode.mjs';

const DIALECTS = [anthropic, responses, chat, gemini];
const COUNTS = ['input', 'cache_write', 'cache_read', 'output'];

/** `upgradeStatus` answers a request for a WebSocket. After 426 Codex turns to HTTP at once, and otherwise it tries again. */
export async function startModelServer(script, { port = 0, upgradeStatus = 426 } = {}) {
  const requests = [];
  let steps = 0;
  const nextStep = (request) =>
    Array.isArray(script) ? script[Math.min(steps++, script.length - 1)] : script(request);

  async function answer(incoming, response) {
    if (incoming.headers.upgrade) return response.writeHead(upgradeStatus).end();
    const dialect = DIALECTS.find(({ path }) => path.test(incoming.url));
    if (!dialect || incoming.method !== 'POST') return response.writeHead(404).end();
    const request = describeRequest(dialect, incoming, await json(incoming));
    const number = requests.push(request);
    const invalid = strictModeFault(dialect.strictSchema?.(request.body));
    if (invalid) return refuse(response, dialect, { fault: 400, message: `Invalid schema: ${invalid}` });

    const step = request.isTitle ? { text: 'A title' } : await nextStep(request);
    if (step.delayMs) await sleep(step.delayMs);
    if (step.fault === 'stall' || response.destroyed) return;
    response.setHeaders(new Headers(step.headers));
    if (step.fault && step.fault !== 'cut') return refuse(response, dialect, step);

    const usage = { input: 100 + number, cache_write: 10, cache_read: 1000, output: 20 + number, ...step.usage };
    if (dialect !== anthropic) usage.cache_write = 0;
    const turn = { id: number, model: request.model, usage, ...contentOf(step, dialect, request) };
    const isCut = step.fault === 'cut';
    if (!isCut) request.usage = usage;
    if (request.body.stream || dialect === gemini) return stream(response, dialect.events(turn), isCut);
    return isCut ? response.destroy() : sendJson(response, 200, dialect.whole(turn));
  }

  const server = createServer((incoming, response) => {
    answer(incoming, response).catch((error) => sendJson(response, 400, { error: { message: error.stack } }));
  });
  await once(server.listen(port, '127.0.0.1'), 'listening');
  const total = (count) => requests.reduce((sum, { usage }) => sum + (usage?.[count] ?? 0), 0);
  return {
    url: `http://127.0.0.1:${server.address().port}`,
    requests,
    usage: () => Object.fromEntries(COUNTS.map((count) => [count, total(count)])),
    async close() {
      server.close().closeAllConnections();
      await once(server, 'close');
    },
  };
}

function describeRequest(dialect, { url, headers }, body) {
  const text = JSON.stringify(body);
  return {
    dialect: dialect.name,
    model: body.model ?? /models\/([^:]+)/.exec(url)?.[1],
    credential: headers['x-api-key'] ?? headers['x-goog-api-key'] ?? headers.authorization?.replace(/^Bearer ?/, ''),
    tools: dialect.tools(body),
    // OpenCode names a conversation with a request of its own, which is no step of the script.
    isTitle: !body.tools && text.includes('title generator'),
    text,
    headers,
    body,
    usage: null,
  };
}

function contentOf({ text = '', write, shell, tool, reply, fault }, dialect, { tools, body }) {
  if (fault) return { text: 'An answer that breaks off' };
  if (write) return { text, call: dialect.write(write, tools) };
  if (shell) return { text, call: dialect.shell(shell, tools) };
  if (reply === undefined) return { text, call: tool };
  if (tools.includes('StructuredOutput')) return { text, call: { name: 'StructuredOutput', input: reply } };
  if (dialect.strictSchema?.(body)) return { text: JSON.stringify(reply) };
  return { text: `${text}\n\`\`\`json\n${JSON.stringify(reply, null, 2)}\n\`\`\``.trimStart() };
}

function refuse(response, dialect, { fault, retryAfter, error, message = `Scripted fault ${fault}` }) {
  const [status, body] = dialect.error(fault, message);
  const headers = retryAfter === undefined ? {} : { 'retry-after': String(retryAfter) };
  sendJson(response, status, { ...body, ...(error && { error }) }, headers);
}

function sendJson(response, status, body, headers = {}) {
  response.writeHead(status, { 'content-type': 'application/json', ...headers }).end(JSON.stringify(body));
}

function stream(response, events, isCut) {
  const frames = events.map((event) => {
    const data = typeof event === 'string' ? event : JSON.stringify(event);
    return `${event.type ? `event: ${event.type}\n` : ''}data: ${data}\n\n`;
  });
  response.writeHead(200, { 'content-type': 'text/event-stream' });
  if (isCut) response.write(frames.slice(0, Math.floor(frames.length / 2)).join(''), () => response.destroy());
  else response.end(frames.join(''));
}
