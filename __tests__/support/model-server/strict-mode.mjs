const UNSUPPORTED = ['allOf', 'oneOf', 'not', 'if', 'then', 'else', 'dependentRequired', 'patternProperties'];

/** Why OpenAI's strict mode would reject the schema; undefined if it would not, or if there is none. */
export function strictModeFault(schema) {
  if (!schema) return undefined;
  return schema.type === 'object' && !schema.anyOf ? faults(schema, '#')[0] : 'the root must be an object';
}

function faults(schema, at) {
  const { type, properties = {}, required = [], items, anyOf = [], $defs = {} } = schema;
  const types = [type].flat();
  const own = [
    ...UNSUPPORTED.filter((keyword) => keyword in schema).map((keyword) => `${keyword} is not permitted`),
    ...Object.keys(properties).map((key) => !required.includes(key) && `${key} must be required`),
    !type && !schema.anyOf && !schema.$ref && 'a type is missing',
    types.includes('object') && schema.additionalProperties !== false && 'additionalProperties must be false',
    types.includes('array') && !items && 'items is missing',
  ];
  const children = [...Object.entries({ ...properties, ...$defs, ...(items && { items }) }), ...anyOf.entries()];
  return [
    ...own.filter(Boolean).map((fault) => `at ${at}, ${fault}`),
    ...children.flatMap(([key, child]) => faults(child, `${at}/${key}`)),
  ];
}
