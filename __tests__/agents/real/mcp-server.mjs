// An MCP server with one tool, `send`, which it only lists.
import { createInterface } from 'node:readline';

for await (const line of createInterface(process.stdin)) {
  const { id, method, params } = JSON.parse(line);
  const result =
    method === 'initialize'
      ? {
          protocolVersion: params.protocolVersion,
          capabilities: { tools: {} },
          serverInfo: { name: 'office', version: '1' },
        }
      : { tools: [{ name: 'send', inputSchema: { type: 'object' } }] };
  if (id !== undefined) console.log(JSON.stringify({ jsonrpc: '2.0', id, result }));
}
