// GitHub's published description of its REST API, which every request to the mock and every reply is held to.
import { readFileSync } from 'node:fs';
import { createRequire } from 'node:module';
import { Ajv } from 'ajv';
import addFormats from 'ajv-formats';

const file = createRequire(import.meta.url).resolve('@octokit/openapi/generated/api.github.com.json');
const description = JSON.parse(readFileSync(file, 'utf8'));
const ajv = addFormats(new Ajv({ strict: false, validateSchema: false, inlineRefs: false, logger: false }));

/** Any operation can answer with these, though few list them. */
const ERRORS = { 422: 'validation-error', default: 'basic-error' };
const PLACEHOLDERS = { integer: 0, number: 0, boolean: false, array: [], string: '' };
const FORMATS = { uri: 'https://example.com/', 'date-time': '2020-01-01T00:00:00Z', email: 'someone@example.com' };

const mapValues = (object, map) => Object.fromEntries(Object.entries(object).map(([key, one]) => [key, map(one, key)]));
const resolve = (node) =>
  node.$ref
    ? node.$ref
        .split('/')
        .slice(1)
        .reduce((at, key) => at[key], description)
    : node;

const named = new Set();

/** OpenAPI 3.0 has `nullable`, where JSON Schema has a type for null. */
function toJsonSchema({ $ref, nullable, discriminator: _, ...schema }) {
  if ($ref) {
    const name = $ref.split('/').at(-1);
    if (!named.has(name) && named.add(name)) ajv.addSchema(toJsonSchema(resolve({ $ref })), name);
    return { $ref: name };
  }
  if (schema.properties) schema.properties = mapValues(schema.properties, toJsonSchema);
  if (schema.items) schema.items = toJsonSchema(schema.items);
  for (const key of ['anyOf', 'oneOf', 'allOf']) schema[key] &&= schema[key].map(toJsonSchema);
  return nullable ? { anyOf: [{ type: 'null' }, schema] } : schema;
}

const validators = new Map();

function check(schema, value, what) {
  if (!validators.has(schema)) validators.set(schema, ajv.compile(toJsonSchema(schema)));
  const validate = validators.get(schema);
  if (!validate(value)) throw new Error(`${what} departs from the description: ${ajv.errorsText(validate.errors)}`);
}

/** Adds the required fields that the mock has no use for, and refuses a field that GitHub does not have. */
function complete(given, value) {
  const schema = resolve(given);
  if (value === null || (value === undefined && schema.nullable)) return null;
  // The rules of a branch are told apart by their `type`, and each is the sum of two schemas.
  const ofType = schema.oneOf?.find(
    ({ allOf }) => allOf && resolve(allOf[0]).properties?.type?.enum?.[0] === value?.type,
  );
  if (ofType) return complete(ofType, value);
  const variant = (schema.oneOf ?? schema.anyOf ?? schema.allOf)?.find((one) => resolve(one).type !== 'null');
  if (variant && !schema.properties) return complete(variant, value);
  if (Array.isArray(value)) return value.map((item) => complete(schema.items, item));
  if (schema.type !== 'object') return value ?? schema.enum?.[0] ?? FORMATS[schema.format] ?? PLACEHOLDERS[schema.type];
  const fields = { ...Object.fromEntries((schema.required ?? []).map((key) => [key, undefined])), ...value };
  return mapValues(fields, (field, key) => {
    if (!schema.properties?.[key]) throw new Error(`The description has no field "${key}" in ${schema.title}`);
    return complete(schema.properties[key], field);
  });
}

function operationOf(route) {
  const [method, path] = route.split(' ');
  const operation = description.paths[path]?.[method.toLowerCase()];
  if (!operation) throw new Error(`The description has no ${route}`);
  return operation;
}

/** Returns the parameters of the path and the query, as the types that the description gives them. */
export function checkRequest(route, parameters, body) {
  const operation = operationOf(route);
  const described = (operation.parameters ?? []).map(resolve);
  const bodySchema = operation.requestBody?.content['application/json'].schema;
  if (body !== undefined || operation.requestBody?.required) {
    if (!bodySchema) throw new Error(`${route} takes no body`);
    check(bodySchema, body, `The body of ${route}`);
    complete(bodySchema, body);
  }
  return mapValues(parameters, (text, name) => {
    const schema = described.find((parameter) => parameter.name === name)?.schema;
    if (!schema) throw new Error(`${route} takes no parameter "${name}"`);
    const value = schema.type === 'integer' ? Number(text) : text;
    check(schema, value, `The parameter "${name}" of ${route}`);
    return value;
  });
}

/** Returns the whole body of the reply. `route` may be null for an error. */
export function checkReply(route, status, body) {
  const response = status < 400 ? operationOf(route).responses[status] : null;
  if (response === undefined) throw new Error(`${route} never answers ${status}`);
  const schema = response
    ? resolve(response).content?.['application/json'].schema
    : description.components.schemas[ERRORS[status] ?? ERRORS.default];
  if (!schema) return undefined;
  const whole = complete(schema, body);
  check(schema, whole, `The reply ${status} to ${route}`);
  return whole;
}
