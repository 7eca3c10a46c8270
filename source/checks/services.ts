// Tells from a project's variables whether it uses a database or a like service, which no copy of its files keeps apart.

const PRODUCTS =
  'postgres(ql)?|pg|mysql|mariadb|mssql|sqlserver|oracle|cockroach(db)?|mongo(db)?|redis|valkey|memcached?|amqp|rabbit(mq)?|kafka|nats|' +
  'cassandra|clickhouse|couchdb|neo4j|influx(db)?|dynamo(db)?|elastic(search)?|opensearch|libsql|turso|supabase|minio';
const ADDRESSES =
  'url|uri|dsn|host(name|addr|s)?|port|addr(ess)?|servers?|brokers?|endpoint|socket|conn(ection)?_?str(ing)?';

/** Matches DATABASE_URL, TEST_DB_HOST, REDIS_CACHE_PORT and PGHOST, but not DBUS_SESSION_BUS_ADDRESS. */
const ADDRESS_NAME = new RegExp(`(^|_)(database|datasource|db|broker|${PRODUCTS})(_\\w*_|_)?(${ADDRESSES})(_|$)`, 'i');
/** These choose a database on a server whose address may be a default, or else a file. */
const DATABASE_NAME = new RegExp(
  `^pgservice$|^connectionstrings__|(^|_)(database|db)_(name|path|file)$|(^|_)(db|${PRODUCTS})_?(database|db)$`,
  'i',
);
const SERVICE_URL = new RegExp(`^(jdbc:|r2dbc:)?(${PRODUCTS}|postgis|mysql2|bolt|prisma|ecto)s?(\\+[\\w+]+)?://`, 'i');

const FILE_SCHEME = /^(jdbc:)?(sqlite3?(\+\w+)?:(\/\/\/?)?|(file|h2):(\/\/)?)/i;
const FILE_NAME = /^[^:]*\.(db|sqlite3?)$|^\.\/|^:memory:$/i;

/** The first variable that names such a service. Its value may hold a password, so it is never returned. */
export function serviceNamedIn(variables: Record<string, string | undefined>): string | null {
  return Object.entries(variables).find(([name, value = '']) => namesService(name, value.trim()))?.[0] ?? null;
}

function namesService(name: string, value: string): boolean {
  if (value === '' || isOwnFile(value)) return false;
  return SERVICE_URL.test(value) || ADDRESS_NAME.test(name) || DATABASE_NAME.test(name);
}

/** A database in memory, or in a file at a relative path inside the project, belongs to one copy alone. */
function isOwnFile(value: string): boolean {
  if (!FILE_SCHEME.test(value) && !FILE_NAME.test(value)) return false;
  return !/^(\/|~|\.\.\/|tcp:)/.test(value.replace(FILE_SCHEME, ''));
}
