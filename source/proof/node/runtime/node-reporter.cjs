// A reporter for node:test that names the failures on a pipe of their own, where no test prints.

const { writeSync } = require('node:fs');

module.exports = async function* report(events) {
  for await (const { type, data } of events) {
    if (type !== 'test:fail' || data.todo || data.details.error.failureType === 'subtestsFailed') continue;
    const error = data.details.error.cause ?? data.details.error;
    writeSync(3, `${JSON.stringify({ name: data.name, error: String(error.stack || error) })}\n`);
  }
  yield '';
};
