import { chmodSync, existsSync, rmSync, symlinkSync } from 'node:fs';
import { pathToFileURL } from 'node:url';
import { launch } from 'puppeteer-core';
import { expect, onTestFinished, test, vi } from 'vitest';
import { controlsFor } from '../../source/commands/tui.ts';
import { findBrowser } from '../../source/evidence/find-browser.ts';
import { projectAt } from '../../source/storage/project.ts';
import { project } from '../support/project.ts';
import { DISCOUNT, GOOD_TEST, shop, testFile } from '../support/shop.ts';
import { requiresThat } from '../support/tools.ts';
import { mount } from '../tui/support.tsx';

const MARKUP = '"><img src=x onerror=alert(1)></style><script>alert(1)</script>';
const SECRET = 'made-up-0123456789';

const SERVER = `require('node:http').createServer((_, response) => {
  response.setHeader('content-type', 'text/html');
  response.end('<h1>Twenty cost ' + require('./src/price.js').price(20) + '</h1>');
}).listen(process.env.PORT);`;

async function openInChrome(place, file) {
  const executablePath = findBrowser(process.env);
  const args = ['--no-sandbox', '--host-resolver-rules=MAP * ~NOTFOUND'];
  const browser = await launch({ executablePath, args, pipe: true, env: { HOME: place.home, PATH: '/usr/bin:/bin' } });
  onTestFinished(() => browser.close());
  const page = await browser.newPage();
  const seen = [];
  page.on('request', (request) => request.url().startsWith('data:') || seen.push(request.url()));
  page.on('console', (message) => seen.push(message.text()));
  await page.goto(pathToFileURL(file).href);
  return { page, seen, texts: (selector) => page.$$eval(selector, (all) => all.map((one) => one.textContent.trim())) };
}

test("the page shows the evidence in Chrome at a desk's size and a phone's, and outside text stays text", async () => {
  requiresThat(findBrowser(process.env), 'Chrome is not installed');
  const work = {
    'src/price.js': `${DISCOUNT['src/price.js']}exports.refund = () => {\n  return '${MARKUP}';\n};\n`,
    'test/bulk.test.js': `${GOOD_TEST['test/bulk.test.js']}test('${MARKUP}', () => assert.equal(price(21), 189));\n`,
    [`${'long'.repeat(40)}"><b>.md`]: `${'word'.repeat(80)}\n`,
    reply: { summary: MARKUP },
  };
  const script = {
    peter: () => ({
      criteria: [{ index: 1, met: null }],
      readings: [{ index: 1, example: 'Twenty <b>items</b>', does: 'They cost 180', could_mean: 'They cost 200' }],
    }),
    amy: () => ({
      checks: [
        { feature: 'a', index: 1, title: 'The price "is" shown', page: '/', expect: 'Twenty cost 180' },
        { feature: 'a', title: 'The source', run: 'cat src/price.js', expect: '<script>' },
      ],
      not_tried: ['Paying needs <a href="//shop.invalid">a card</a>.'],
    }),
  };
  const config = { start: 'node server.cjs', proof: { mode: 'record' } };
  const place = shop([work], { script, config, files: { 'server.cjs': SERVER } });
  await place.expectExit(0, 'run', '--no-checkpoint');
  await place.expectExit(0, 'report', '--html', 'out/page.html');
  const { page, seen, texts } = await openInChrome(place, place.path('out/page.html'));

  expect((await texts('section li'))[0]).toMatch(/Not shown to work\s+Paying needs <a href/);
  expect((await texts('article .reading'))[0]).toMatch(/Twenty <b>items<\/b>\s+NowThey cost 180\s+OrThey cost 200/);
  expect((await texts('.criterion'))[0]).toMatch(/a works\s+met, by a check that held.*Held.*Twenty cost 180/s);
  expect(await page.$$eval('img', (all) => all.map(({ naturalWidth }) => naturalWidth))).toEqual([1280]);
  expect(await texts('.tests li')).toEqual(['bulk', MARKUP]);
  expect(await texts('.file .line.not_run')).toEqual([`5✗+  return '${MARKUP}';`]);
  expect(await texts('script, a:not([href^="#"])')).toEqual([]);
  await page.click('section a[href$="-5"]');
  expect(await texts(':target')).toEqual(await texts('.file .line.not_run'));

  await page.$$eval('details', (all) => all.map((one) => one.setAttribute('open', '')));
  const backgrounds = new Set();
  for (const [width, value] of [
    [1280, 'light'],
    [320, 'dark'],
  ]) {
    await page.setViewport({ width, height: 800 });
    await page.emulateMediaFeatures([{ name: 'prefers-color-scheme', value }]);
    expect(await page.$eval('html', ({ scrollWidth }) => scrollWidth)).toBe(width);
    backgrounds.add(await page.evaluate('getComputedStyle(document.body).backgroundColor'));
  }
  expect([backgrounds.size, seen]).toEqual([2, [pathToFileURL(place.path('out/page.html')).href]]);
  await page.evaluate(
    `document.body.append(Object.assign(document.createElement('script'), { text: 'window.ran = 1' }))`,
  );
  expect(await page.evaluate('window.ran')).toBeUndefined();
});

test('the page holds no secret and only real pictures, and says what it leaves out', async () => {
  const work = {
    'settings.js': null,
    'huge.txt': `${'x '.repeat(5000)}\n${'row\n'.repeat(5000)}`,
    'test/price.test.js': null,
    'test/moved.test.js': testFile("test('ten cost 100', () => assert.equal(price(10), 100));"),
    ...Object.fromEntries(Array.from({ length: 70 }, (_, number) => [`z/${number}.txt`, `${number}\n`])),
  };
  const amy = () => ({
    checks: [
      {
        feature: 'a',
        run: 'for n in 1 2 3 4; do echo GIF89a$n > $HARNESS_EVIDENCE/$n.gif; done; echo ok',
        expect: 'ok',
      },
    ],
  });
  const token = ['ghp', 'Zx8Qw3Er5Ty7Ui9Op1As2Df4Gh6Jk8LzXc0V'].join('_');
  const files = { 'settings.js': `const key = '${SECRET}';\nconst other = '${token}';\n` };
  const place = shop([work], { script: { amy }, config: { proof: { mode: 'off' } }, files });
  await place.expectExit(0, 'run', '--no-checkpoint');
  place.env.SHOP_SECRET = SECRET;
  const [pruned, drawing, link] = (await place.receipt('a')).checks[0].pictures.map(place.path);
  place.write({ [drawing]: '<svg xmlns="http://www.w3.org/2000/svg"/>', 'private.gif': 'GIF89a private' });
  for (const file of [pruned, link]) rmSync(file);
  symlinkSync(place.path('private.gif'), link);

  await place.expectExit(0, 'report', 'a', '--html', 'page.html');
  const page = place.read('page.html');
  expect(page.match(/data:image[^"]*/g)).toEqual([`data:image/gif;base64,${btoa('GIF89a4\n')}`]);
  expect(page.match(/has been pruned/g)).toHaveLength(3);
  expect(page.match(/const \w+ = &#39;\[redacted\]/g)).toHaveLength(2);
  expect([page.includes(SECRET), page.includes(token)]).toEqual([false, false]);
  expect(page).toMatch(/no room for 4401 lines.*9600 characters left out.*no room for 13 more files/s);
  expect(page).toContain('Which of these lines the tests run was not measured');
  expect(page).not.toContain('<li>ten cost 100');

  rmSync(place.path('.git'), { recursive: true });
  place.git('init', '-q');
  await place.expectExit(0, 'report', '--html', 'page.html');
  expect(place.read('page.html')).toContain('Git no longer has this work');
  expect((await place.expectExit(2, 'report', '--html', 'src')).stderr).toContain('is not a file');
  await place.expectExit(2, 'report', '--html', 'page.html', '--json');
});

test('O opens the page, and over SSH or with no browser says where it is', async () => {
  const place = project({ script: { amy: () => ({ observations: ['It is slow.'] }) } });
  expect((await place.expectExit(2, 'report', '--html', 'page.html')).stderr).toContain('no receipts');
  await place.expectExit(0, 'run', '--no-checkpoint');
  const { showPage } = controlsFor(projectAt(place.root));
  const { hit, shows } = await mount(place, { showPage });
  const openWith = (script) => {
    place.write({ '../bin/xdg-open': `#!/bin/sh\n${script}\n`, '../bin/open': `#!/bin/sh\n${script}\n` });
    for (const name of ['xdg-open', 'open']) chmodSync(`${place.bin}/${name}`, 0o755);
  };
  const elsewhere = /No browser can be opened from here.*report\.html/s;
  await shows('O see the evidence');
  vi.stubEnv('DISPLAY', ':99');
  vi.stubEnv('SSH_TTY', undefined);
  vi.stubEnv('SSH_CONNECTION', 'somewhere');
  openWith(`echo "$1" > ${place.base}/opened`);
  await hit('O', elsewhere);
  expect([existsSync(`${place.base}/opened`), place.git('status', '--porcelain')]).toEqual([false, '']);

  vi.stubEnv('SSH_CONNECTION', undefined);
  await hit('O', /Opened .*in your\s+browser/s);
  expect(place.read(place.read('../opened').trim())).toContain('It is slow.');
  openWith('exit 3');
  await hit('O', elsewhere);
});
