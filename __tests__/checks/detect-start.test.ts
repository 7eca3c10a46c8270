import { expect, test } from 'vitest';
import { detectStart } from '../../source/checks/detect-start.ts';
import { scratch } from '../support/scratch.ts';

const node = (scripts, more = {}) => ({ 'package.json': { scripts }, ...more });
const SERVER = { 'server.js': 'listen(process.env.PORT)' };

test.each([
  [node({ dev: 'vite', build: 'vite build' }), 'npm run dev -- --port $PORT'],
  [node({ dev: 'vite' }, { 'pnpm-lock.yaml': '' }), 'pnpm run dev --port $PORT'],
  [node({ dev: 'next dev', start: 'next start' }), 'npm run dev'],
  [
    node({ dev: 'concurrently vite api', build: 'vite build', start: 'node server.js' }, SERVER),
    'npm run build && npm run start',
  ],
  [{ Procfile: 'worker: work\r\nweb: gunicorn shop\r\n' }, 'gunicorn shop'],
  [{ 'manage.py': '' }, 'python3 manage.py runserver $PORT'],
  [node({ start: 'node cli.js' }, { 'cli.js': 'console.log(1)' }), null],
  [node({ dev: 'vite build --watch' }), null],
  [node({ start: 'PORT=3000 node server.js' }, SERVER), null],
  [{ 'package.json': '{ broken' }, null],
])('%j is started by %s', (files, start) => {
  expect(detectStart(scratch(files).root)).toBe(start);
});
