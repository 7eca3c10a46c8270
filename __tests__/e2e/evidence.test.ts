import { once } from 'node:events';
import { existsSync, readFileSync } from 'node:fs';
import { createServer } from 'node:http';
import { dirname } from 'node:path';
import { expect, onTestFinished, test } from 'vitest';
import { findBrowser } from '../../source/evidence/find-browser.ts';
import { isAlive } from '../support/processes.ts';
import { project } from '../support/project.ts';
import { requiresThat } from '../support/tools.ts';

const SECRET = 'made-up-0123456789';

const SHOP = {
  'package.json': { scripts: { start: 'node server.cjs' } },
  'server.cjs': `
    const { env, pid } = process;
    const { readdirSync } = require('node:fs');
    const late = "setTimeout(() => { document.body.innerHTML = '<h1>Total</h1> 44'; console.error('No tax') }, 1000)";
    require('node:http').createServer(({ url }, response) => {
      if (url === '/away') return response.writeHead(302, { location: env.ELSEWHERE }).end();
      response.setHeader('content-type', 'text/html');
      if (url === '/cart') return response.end('<img src="' + env.ELSEWHERE + '"><script>' + late + '</script>');
      if (url === '/key') return response.end('The key is ' + env.SHOP_SECRET);
      if (url === '/hidden') return response.end('The key is [redacted]');
      response.end(JSON.stringify({ pid, cwd: process.cwd(), files: readdirSync('.') }));
    }).listen(env.PORT);`,
};

test('pages are read once they have rendered, and pictured without secrets, and the browser stays on the app', async () => {
  requiresThat(findBrowser(process.env), 'Chrome is not installed');
  const visits = [];
  const elsewhere = createServer(({ url }, response) => visits.push(url) && response.end('Total'));
  await once(elsewhere.listen(0, '127.0.0.1'), 'listening');
  onTestFinished(() => void elsewhere.close());
  const amy = ({ round }) => {
    const pages = { '/cart': 'Total 44', '/key': 'The key', '/hidden': 'The key', '/away': 'Total' };
    return { checks: round > 1 ? [] : Object.entries(pages).map(([page, expect]) => ({ feature: 'a', page, expect })) };
  };
  const place = project({ files: SHOP, config: { setup: '' }, script: { amy } });
  Object.assign(place.env, { SHOP_SECRET: SECRET, ELSEWHERE: `http://127.0.0.1:${elsewhere.address().port}/` });
  await place.expectExit(0, 'run', '--no-checkpoint');

  const [cart, key, hidden, away] = (await place.receipt('a')).checks;
  expect(cart).toMatchObject({ held: true, http_status: 200 });
  expect(cart.console_errors).toEqual([
    expect.stringContaining(place.env.ELSEWHERE),
    expect.stringContaining('No tax'),
  ]);
  const picture = ({ pictures }) => readFileSync(place.path(pictures[0]));
  expect(picture(key).equals(picture(hidden))).toBe(true);
  expect(picture(key).equals(picture(cart))).toBe(false);
  expect(place.filesWith(SECRET)).toEqual([]);
  expect([away.outcome, visits]).toEqual(['unfinished', []]);
});

test("with no browser the commands still run, and only a command's own pictures are kept, until they are pruned", async () => {
  const amy = () => ({
    checks: [
      { feature: 'a', page: '/cart', expect: 'Total' },
      { feature: 'a', run: 'node flow.cjs', expect: 'a.txt' },
    ],
  });
  const flow = `
    const { writeFileSync, symlinkSync, linkSync } = require('node:fs');
    const kept = (name) => process.env.HARNESS_EVIDENCE + '/' + name;
    writeFileSync(kept('paid.png'), 'GIF89a');
    writeFileSync(kept('words.png'), 'No picture');
    writeFileSync(kept('huge.gif'), 'GIF89a'.padEnd(6e6));
    writeFileSync(kept('linked.gif'), 'GIF89a');
    linkSync(kept('linked.gif'), kept('twin.gif'));
    symlinkSync(kept('paid.png'), kept('link.png'));
    fetch('http://localhost:' + process.env.PORT).then((response) => response.text()).then(console.log);`;
  const place = project({ files: { ...SHOP, 'flow.cjs': flow }, config: { setup: '' }, script: { amy } });
  place.env.CHROME_PATH = place.path('no-browser');
  const { stderr } = await place.expectExit(0, 'run', '--no-checkpoint');
  expect(stderr).toContain('a page needs Chrome or Chromium');
  expect(place.turns('amy')).toHaveLength(1);

  const [, command] = (await place.receipt('a')).checks;
  expect(command).toMatchObject({
    held: true,
    pictures: [expect.stringMatching(/^\.agent-harness\/evidence\/.*paid\.gif$/)],
    pictures_left_out: 5,
  });
  expect(isAlive(JSON.parse(command.output).pid)).toBe(false);
  expect(place.git('status', '--porcelain')).toBe('');
  const folder = dirname(place.path(command.pictures[0]));
  expect(existsSync(folder)).toBe(true);
  place.env.HARNESS__KEEP__MEGABYTES = '0.000001';
  await place.expectExit(0, 'code');
  expect(existsSync(folder)).toBe(false);
});

test("`try` serves a feature's code or the target's, and Ctrl-C ends all of it", async () => {
  const place = project({ features: ['a', 'b'], files: SHOP, config: { setup: 'touch ready' } });
  await place.expectExit(0, 'code');
  for (const [args, hasB] of [
    [['a'], false],
    [[], true],
  ]) {
    const trying = place.start('try', ...args);
    const address = await Promise.race([once(trying.stdout, 'data'), trying.then(({ stderr }) => stderr)]);
    const { pid, cwd, files } = await (await fetch(String(address).trim())).json();
    expect([files.includes('ready'), files.includes('a.txt'), files.includes('b.txt')]).toEqual([true, true, hasB]);
    trying.kill('SIGINT');
    expect([(await trying).exitCode, isAlive(pid), existsSync(cwd)]).toEqual([0, false, false]);
    expect((await trying).stderr).toContain(hasB ? 'running on the code that has landed' : 'running on the code of a.');
  }

  await place.expectExit(0, 'config', 'set', 'start', 'echo No database; exit 1');
  expect((await place.expectExit(1, 'try')).stderr).toMatch(/No database\n.*did not start/);
  place.write({ 'harness.yaml': 'start: ""\n' });
  expect((await place.expectExit(2, 'try')).stderr).toContain('harness config set start');
});

test('a check finds nothing that Amy left in her temporary folder', async () => {
  const amy = ({ round }, { read, write }) => {
    const file = `${process.env.TMPDIR ?? '/tmp'}/left-by-amy-${process.pid}`;
    write(file, 'Left behind');
    return { checks: round > 1 ? [] : [{ feature: 'a', run: `cat ${file}`, expect: read(file) }] };
  };
  const place = project({ script: { amy } });
  await place.expectExit(0, 'run', '--no-checkpoint');
  expect((await place.receipt('a')).checks).toMatchObject([{ expect: 'Left behind', held: false, exit_code: 1 }]);
});
