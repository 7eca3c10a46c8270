import { expect, test } from 'vitest';
import { serviceNamedIn } from '../../source/checks/services.ts';

test.each([
  ['DATABASE_URL', 'anything'],
  ['TEST_DATABASE_URL', 'postgresql://localhost/shop_test'],
  ['STORE', 'postgres://localhost/shop'],
  ['STORE', 'postgresql+asyncpg://localhost/shop'],
  ['STORE', 'jdbc:mysql://localhost/shop'],
  ['STORE', 'mongodb+srv://cluster.invalid/shop'],
  ['CACHE', 'rediss://localhost'],
  ['JOBS', 'amqp://localhost'],
  ['PGHOST', '/var/run/postgresql'],
  ['PGDATABASE', 'shop'],
  ['POSTGRES_DB', 'shop'],
  ['DB_HOST', 'localhost'],
  ['DB_NAME', 'shop'],
  ['DB_DATABASE', 'shop'],
  ['REDIS_CACHE_PORT', '6379'],
  ['KAFKA_BOOTSTRAP_SERVERS', 'localhost:9092'],
  ['SPRING_DATASOURCE_URL', 'jdbc:h2:tcp://localhost/shop'],
  ['ConnectionStrings__Default', 'Server=localhost;Database=shop'],
  ['DATABASE_URL', 'sqlite:////srv/shop.db'],
  ['DATABASE_URL', 'file:/srv/shop.db'],
  ['DB_PATH', '/srv/shop.sqlite3'],
])('%s=%s names a service', (name, value) => {
  expect(serviceNamedIn({ PORT: '3000', [name]: value, MYSQL_HOST: 'later' })).toBe(name);
});

test.each([
  ['DATABASE_URL', ''],
  ['DATABASE_URL', undefined],
  ['DATABASE_URL', 'file:./dev.db'],
  ['DATABASE_URL', 'sqlite:///db.sqlite3'],
  ['DATABASE_URL', 'sqlite3:db/test.sqlite3'],
  ['DATABASE_URL', 'sqlite::memory:'],
  ['DATABASE_URL', 'jdbc:h2:mem:test'],
  ['DB_PATH', 'data/shop.db'],
  ['DB_DATABASE', ':memory:'],
  ['DB_CONNECTION', 'sqlite'],
  ['DB_POOL_SIZE', '5'],
  ['HOST', 'localhost'],
  ['API_URL', 'https://api.invalid'],
  ['DBUS_SESSION_BUS_ADDRESS', 'unix:path=/run/user/1000/bus'],
  ['GPG_AGENT_SOCKET', '/run/gpg'],
  ['PG_VERSION', '15'],
  ['DB_EXPORT', 'true'],
])('%s=%s names none', (name, value) => {
  expect(serviceNamedIn({ [name]: value })).toBeNull();
});
