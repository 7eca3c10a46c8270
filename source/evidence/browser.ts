// Opens a page of the app in the user's Chrome. This holds a large library, so it is loaded on first use.

import { mkdtempSync } from 'node:fs';
import { join } from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import { PipeTransport } from 'puppeteer-core/internal/node/PipeTransport.js';
// The library's main entry also holds the code that downloads browsers, which is several times the size.
import { connect, type Page } from 'puppeteer-core/internal/puppeteer-core-browser.js';
import { Output } from '../checks/output.ts';
import { messageOf } from '../errors.ts';
import type { Launcher } from '../processes/launcher.ts';
import { signalGroup } from '../processes/marked.ts';
import { removeTree } from '../storage/remove-tree.ts';
import type { RunningApp } from './app.ts';

const VIEWPORT = { width: 1280, height: 800 };
const TALLEST_PICTURE = 4000;
/** A development server may compile a page when it is first asked for. */
const LOAD_MILLISECONDS = 60_000;
/** A page that renders on the client gets this long to show the expected text. */
const RENDER_MILLISECONDS = 10_000;
const POLL_MILLISECONDS = 200;

const FLAGS = [
  '--headless',
  '--remote-debugging-pipe',
  // Chrome cannot set up its own sandbox inside ours.
  '--no-sandbox',
  '--no-first-run',
  '--no-proxy-server',
  '--disable-background-networking',
  '--disable-component-update',
  '--disable-sync',
  '--disable-extensions',
  '--disable-breakpad',
  '--disable-dev-shm-usage',
  '--disable-gpu',
  '--password-store=basic',
  '--use-mock-keychain',
  '--hide-scrollbars',
  '--mute-audio',
];

/** Chrome is driven through descriptors 3 and 4, and only the standard ones reach a confined program. */
const WITH_PIPES = 'exec "$@" 3<&0 4>&1 </dev/null >&2';

/** Lists what a screenshot could show of a secret: each text node, and each field's value. */
const TEXTS_ON_PAGE = `(() => {
  const walker = document.createTreeWalker(document, NodeFilter.SHOW_TEXT);
  const texts = [...document.querySelectorAll('input, textarea')].map((node) => [node, 'value']);
  while (walker.nextNode()) texts.push([walker.currentNode, 'data']);
  return texts;
})()`;

type TextsOnPage = [Record<string, string>, string][];

interface Visit {
  browser: string;
  app: RunningApp;
  url: URL;
  isExpected(text: string): boolean;
  redact(text: string): string;
  signal: AbortSignal;
}

type SeenPage =
  | { kind: 'seen'; status: number | null; text: string; errors: string[]; screenshot: Uint8Array }
  | { kind: 'unfinished' | 'browser_failed'; why: string };

/** Each visit has a browser and a profile of its own. */
export async function visitPage(launcher: Launcher, visit: Visit): Promise<SeenPage> {
  const profile = mkdtempSync(join(launcher.temporary, 'harness-browser-'));
  const args = [...FLAGS, `--user-data-dir=${profile}`, `--host-resolver-rules=${onlyTo(visit.app)}`, 'about:blank'];
  // Linux packages start Chrome through a script, which needs the system's own tools.
  const PATH = [launcher.env.PATH, '/usr/bin', '/bin'].filter(Boolean).join(':');
  const chrome = launcher.start('/bin/sh', ['-c', WITH_PIPES, 'sh', visit.browser, ...args], {
    env: { ...launcher.env, PATH, XDG_CONFIG_HOME: profile, XDG_CACHE_HOME: profile },
    buffer: false,
  });
  const log = new Output();
  chrome.stderr.setEncoding('utf8').on('data', (text) => log.add(text));
  const kill = () => chrome.pid !== undefined && signalGroup(chrome.pid, 'SIGKILL');
  visit.signal.addEventListener('abort', kill);
  try {
    const transport = new PipeTransport(chrome.stdin, chrome.stdout);
    const browser = await connect({ transport, defaultViewport: VIEWPORT, protocolTimeout: LOAD_MILLISECONDS });
    const page = await browser.newPage();
    return await readPage(page, visit).catch((error) => ({ kind: 'unfinished', why: messageOf(error) }));
  } catch (error) {
    return { kind: 'browser_failed', why: `${messageOf(error)}\n${log.ends()}` };
  } finally {
    visit.signal.removeEventListener('abort', kill);
    kill();
    await chrome;
    await removeTree(profile);
  }
}

/** No other name, address or port resolves, so neither a redirect nor a script can take the browser elsewhere. */
function onlyTo({ origin, host }: RunningApp): string {
  const { port } = new URL(origin);
  const address = `${host.includes(':') ? `[${host}]` : host}:${port}`;
  return `MAP localhost:${port} ${address}, MAP 127.0.0.1:${port} ${address}, MAP * ~NOTFOUND`;
}

async function readPage(page: Page, { url, isExpected, redact }: Visit): Promise<SeenPage> {
  const errors = collectErrors(page);
  page.on('dialog', (dialog) => dialog.dismiss().catch(() => {}));
  const response = await page.goto(url.href, { waitUntil: 'load', timeout: LOAD_MILLISECONDS });
  // A page that goes on to another address has no text for a moment.
  const readText = () => page.evaluate('document.documentElement.innerText ?? ""').then(String, () => '');
  const deadline = Date.now() + RENDER_MILLISECONDS;
  let text = await readText();
  while (!isExpected(text) && Date.now() < deadline) text = await sleep(POLL_MILLISECONDS).then(readText);
  // The rest of the page may still be on its way, and the picture should show it.
  await page.waitForNetworkIdle({ idleTime: 200, timeout: 2000 }).catch(() => {});
  if (page.url().startsWith('chrome-error:')) return { kind: 'unfinished', why: 'It went on to another address.' };

  await redactPage(page, redact);
  const fullHeight = Number(await page.evaluate('document.documentElement.scrollHeight'));
  const height = Math.min(Math.max(fullHeight, VIEWPORT.height), TALLEST_PICTURE);
  const screenshot = await page.screenshot({ clip: { x: 0, y: 0, width: VIEWPORT.width, height } });
  return { kind: 'seen', status: response?.status() ?? null, text, errors: [...errors], screenshot };
}

function collectErrors(page: Page): Set<string> {
  const errors = new Set<string>();
  page.on('pageerror', (error) => errors.add(messageOf(error)));
  page.on('console', (message) => {
    const { url = '' } = message.location();
    // Chrome asks every site for an icon, whether or not the page names one.
    if (message.type() !== 'error' || url.endsWith('/favicon.ico')) return;
    errors.add(url ? `${message.text()} (${url})` : message.text());
  });
  return errors;
}

/** The texts come here to be redacted, so that the page is never told a secret. */
async function redactPage(page: Page, redact: Visit['redact']): Promise<void> {
  const handle = await page.evaluateHandle(TEXTS_ON_PAGE);
  const texts = await handle.evaluate((all) => (all as TextsOnPage).map(([node, key]) => node[key] ?? ''));
  const hidden = texts.map((text) => (redact(text) === text ? null : redact(text)));
  await handle.evaluate((all, replacements) => {
    for (const [at, [node, key]] of (all as TextsOnPage).entries()) {
      const replacement = replacements[at];
      if (replacement) node[key] = replacement;
    }
  }, hidden);
}
