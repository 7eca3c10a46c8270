// What is listening on this machine. Only Linux tells, so elsewhere nothing seems to be.

import { existsSync, readFileSync } from 'node:fs';

const LISTEN = '0A';

const textOf = (file: string) => (existsSync(file) ? readFileSync(file, 'latin1') : '');

export function listeningPorts(): Set<number> {
  const sockets = ['/proc/net/tcp', '/proc/net/tcp6'].flatMap((file) => textOf(file).split('\n'));
  const ports = sockets
    .map((line) => line.trim().split(/\s+/))
    .filter(([, , , state]) => state === LISTEN)
    .map(([, address = '']) => Number.parseInt(address.slice(-4), 16));
  return new Set(ports);
}

/** The ports that a server which asks for any port may get. */
export function freeEphemeralPorts(): number[] {
  const [first = 0, last = 0] = textOf('/proc/sys/net/ipv4/ip_local_port_range').split(/\s+/).map(Number);
  const taken = listeningPorts();
  return Array.from({ length: last - first + 1 }, (_, index) => first + index).filter((port) => !taken.has(port));
}

export function hasDatabaseSocket(): boolean {
  return /\.s\.PGSQL|mysql|mariadb|redis|valkey|mongodb/.test(textOf('/proc/net/unix'));
}
