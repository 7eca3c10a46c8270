// Whether this machine can keep broken code from doing harm.

import { readdirSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { parseEnv } from 'node:util';
import { serviceNamedIn } from '../checks/services.ts';
import type { Config } from '../config/schema.ts';
import { hasDatabaseSocket } from '../sandbox/listening.ts';
import { findSandbox } from '../sandbox/machine.ts';
import { isFile } from '../text/read-text.ts';
import { type Grade, mayReachService, noSandbox } from './grade.ts';

const COMPOSE_FILE = /^(docker-)?compose(\..+)?\.ya?ml$/;
const MANIFEST = /^(package\.json|pyproject\.toml|requirements.*\.txt|go\.mod|Cargo\.toml|Gemfile)$/;
const CLIENT =
  /(?<![\w-])(pgx?|pq|(tokio-)?postgres|psycopg2?|asyncpg|(py)?mysql(2|client)?|(io|go-)?redis|(py)?mongo(db|ose|-driver)?|amqplib|sqlx|@prisma\/client)(?![a-z])/;

/** Why no code may be broken in this folder; null if it may. */
export async function whyNotToBreak(directory: string, config: Config): Promise<Grade | null> {
  const found = await findSandbox();
  if (found.sandbox === null && config.sandbox !== false) return noSandbox(found.lack);
  if (found.sandbox === null || config.proof.services) return null;
  const { ports, sockets } = found.sandbox.refuses;
  const sign = ports && (sockets || !hasDatabaseSocket()) ? null : signOfService(directory, process.env);
  return sign === null ? null : mayReachService(sign);
}

/** What in the project's settings suggests that its tests use a database or a like service. */
function signOfService(directory: string, env: NodeJS.ProcessEnv): string | null {
  const files = readdirSync(directory).filter((name) => isFile(join(directory, name)));
  const textOf = (name: string) => readFileSync(join(directory, name), 'utf8');
  const namesOne = (name: string) =>
    COMPOSE_FILE.test(name) ||
    (name.startsWith('.env') && serviceNamedIn(parseEnv(textOf(name))) !== null) ||
    (MANIFEST.test(name) && CLIENT.test(textOf(name)));
  return serviceNamedIn(env) ?? files.find(namesOne) ?? null;
}
