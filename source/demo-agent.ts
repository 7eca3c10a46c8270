import { loadChunk } from './load-chunk.ts';

const { playScriptedTurn } = loadChunk('./demo-turn.js') as typeof import('./demo/agent.ts');
await playScriptedTurn();
