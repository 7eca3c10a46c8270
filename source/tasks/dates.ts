/** Local time as `YYYY-MM-DD HH:MM:SS`. */
export function localTime(): string {
  const now = new Date();
  return new Date(now.getTime() - now.getTimezoneOffset() * 60_000).toISOString().slice(0, 19).replace('T', ' ');
}

export function today(): string {
  return localTime().slice(0, 10);
}
