import { expect, test } from 'vitest';
import { clashesAmong } from '../../source/workspace/migrations.ts';

const clashesIn = (folder, older, added) => {
  const paths = (names) => names.split(' ').map((name) => `${folder}/${name}`);
  return clashesAmong(paths(added), [...paths(older), ...paths(added)]);
};

test.each([
  ['shop/migrations', '0001_initial.py 0002_price.py', '0002_stock.py'],
  ['shop/migrations', '0002_a.py 0002_b.py 0003_merge_x.py 0004_price.py', '0004_stock.py'],
  ['db', '002-price.sql', '2-stock.sql'],
  ['migrations', '000002_price.up.sql 000002_price.down.sql', '000002_stock.up.sql'],
  ['migrations', '002.do.price.sql', '002.do.stock.sql'],
  ['migrations', '0002_price/up.sql', '0002_stock/up.sql 0002_stock/down.sql'],
  ['db/migrate', '002_price.rb', '002_stock.rb'],
  ['alembic/versions', '0002_price.py', '0002_stock.py'],
  ['src/main/resources/db/migration', 'V2__price.sql', 'V2__stock.sql'],
  ['src/main/java/db/migration', 'V1_2__Price.java', 'V1.2__stock.sql'],
])('in %s, beside %s, %s clashes', (folder, older, added) => {
  expect(clashesIn(folder, older, added)).toEqual([
    { path: expect.stringContaining(folder), older: expect.stringContaining(folder) },
  ]);
});

test.each([
  ['shop/migrations', '0002_price.py', '0003_stock.py'],
  ['shop/migrations', '0002_price.py', '0002_stock.py 0003_merge_20240101_1200.py'],
  ['apps', 'a/migrations/0002_price.py', 'b/migrations/0002_stock.py'],
  ['migrations', '0001_a.up.sql', '0002_stock.up.sql 0002_stock.down.sql'],
  ['migrations', '0002_price.up.sql', '0002_price.down.sql'],
  ['migrations', '0002_price_up.sql', '0002_price_rollback.sql'],
  ['migrations', '0002_price.postgres.up.sql', '0002_price.mysql.up.sql'],
  ['migrations', '20240101_price.sql', '20240101_stock.sql'],
  ['migrations', '2024_01_01_000000_price.php', '2024_01_01_000001_stock.php'],
  ['migrations', '2024-01-01-000000_price/up.sql', '2024-01-01-000001_stock/up.sql'],
  ['db/migration', 'V2__price.sql V3_1__a.sql', 'U2__drop_price.sql V3_2__b.sql R__views.sql'],
  ['docs/adr', '0002-price.md', '0002-stock.md'],
  ['docs/migration', '02-price.js', '02-stock.js'],
  ['db/seeds', '02_price.sql', '02_stock.sql'],
  ['tests/migrations', '02_price.sql', '02_stock.sql'],
  ['sql', '01_a.sql 01_b.sql 02_price.sql', '02_stock.sql'],
])('in %s, beside %s, %s is fine', (folder, older, added) => {
  expect(clashesIn(folder, older, added)).toEqual([]);
});
