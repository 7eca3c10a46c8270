const INSTRUCTION =
  /^(your|change(me|this|it)?|replace(me)?|placeholder|example|dummy|todo|insert|here|redacted|insecure|x{3,})$/;
const STOCK_WORD = /^(my|test|dev|local|fake|sample|mock|default|admin|api|jwt|sk|key|token|secret|pass|password)*$/;
const COUNTING = /(?<!\d)(1|123|1234|12345|123456|12345678|123456789|1234567890)$/;
const BLANK = /^(<.*>|\[.*\]|\$\{.*\}|\$\(.*\)|\$[A-Z_]+|\{\{.*\}\})$|[xX]{8}|0{16}|\*{4}|\.{3}|EXAMPLE(KEY)?$/;

/** Whether the value stands where a secret would go, as `your-api-key`, `test-token` and `ghp_xxxxxxxx` do. */
export function isPlaceholder(value: string): boolean {
  // A private key is long enough to hold any short run of letters by chance.
  if (value.includes('PRIVATE KEY')) return false;
  if (BLANK.test(value)) return true;
  const words = value
    .replace(COUNTING, '')
    .toLowerCase()
    .split(/[-_.:!\s]+/);
  if (words.every((word) => STOCK_WORD.test(word))) return true;
  // A real value may have such a word beside its random part.
  return words.every((word) => /^[a-z]{0,14}$/.test(word)) && words.some((word) => INSTRUCTION.test(word));
}
