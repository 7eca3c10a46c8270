/** Of each response's output, in the dialects that report reasoning apart. */
export const REASONING_TOKENS = 5;

/** Text as a model streams it: in more than one piece. */
export function pieces(text) {
  const middle = Math.ceil(text.length / 2);
  return [text.slice(0, middle), text.slice(middle)].filter(Boolean);
}

export function openAiError(fault, message) {
  const error = (status, code, text) => [status, { error: { type: code, code, message: text } }];
  if (fault === 'credit') return error(429, 'insufficient_quota', 'You exceeded your current quota');
  if (fault === 'context') return error(400, 'context_length_exceeded', 'Your input exceeds the context window');
  const messages = { 401: 'Incorrect API key provided', 429: 'Rate limit reached' };
  const codes = { 400: 'invalid_request_error', 401: 'invalid_api_key', 429: 'rate_limit_exceeded' };
  return error(fault, codes[fault] ?? 'server_error', messages[fault] ?? message);
}
