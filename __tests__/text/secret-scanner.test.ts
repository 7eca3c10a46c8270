import { expect, test } from 'vitest';
import { recogniseSecrets } from '../../source/text/secret-scanner.ts';
import { githubToken, letters, privateKey } from '../support/made-up-secrets.ts';

test.each([
  ['github', githubToken(), 'const token = "VALUE"; // secretlint-disable-line'],
  ['aws', `AKIA${letters('id', 16).toUpperCase()}`, 'id: VALUE'],
  ['aws', letters('aws', 40), 'AWS_SECRET_ACCESS_KEY=VALUE'],
  ['stripe', `sk_live_${letters('stripe', 24)}`, 'stripe("VALUE")'],
  ['privatekey', privateKey().trim(), 'key: |\nVALUE\n'],
  ['database-connection-string', letters('db', 14), '"postgres://app:VALUE@db.shop.io/shop",'],
  ['basicauth', letters('web', 14), 'https://deploy:VALUE@git.shop.io/shop'],
])('the %s rule gives the value alone', async (rule, value, line) => {
  expect(await recogniseSecrets(line.replace('VALUE', value))).toEqual([{ rule, value }]);
});

test.each([
  `GITHUB_TOKEN=ghp_${'x'.repeat(36)}`,
  'SLACK_TOKEN=xoxb-your-bot-token',
  'AWS_ACCESS_KEY_ID=AKIAIOSFODNN7EXAMPLE',
  'account_id = "210987654321"',
  'postgres://shop:shop_dev1@localhost:5432/shop',
  'mysql://shop:shop_dev1@db/shop',
  'https://me:word@git.shop.io/shop',
  'postgres://app:changeme@db.shop.io/shop',
  'postgres://app:<password>@db.shop.io/shop',
  '-----BEGIN PRIVATE KEY-----\n...\n-----END PRIVATE KEY-----',
])('%s is no secret', async (line) => {
  expect(await recogniseSecrets(line)).toEqual([]);
});
