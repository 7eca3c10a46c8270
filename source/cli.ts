#!/usr/bin/env node
import { loadChunk } from './load-chunk.ts';

const { main } = loadChunk('./main.js') as typeof import('./main.ts');
await main(process.argv.slice(2));
