// Queries run against GitHub's own schema, which so checks both the query and the reply.
import { readFileSync } from 'node:fs';
import { buildClientSchema, graphql } from 'graphql';
import { WRITERS } from './state.ts';

const file = new URL('node_modules/@octokit/graphql-schema/schema.json', import.meta.url);
const schema = buildClientSchema(JSON.parse(readFileSync(file, 'utf8')), { assumeValid: true });

class NotFound extends Error {}

const actor = (login) => ({ __typename: login.endsWith('[bot]') ? 'Bot' : 'User', login: login.replace('[bot]', '') });

export async function answerQuery(state, { query, variables }, pageSize, viewer) {
  const connection = (nodes, { first, last, after }, most = 100) => {
    if (!(first ?? last) || (first ?? last) > 100) throw new Error('A connection needs `first` or `last`, up to 100');
    const start = last ? Math.max(0, nodes.length - last) : Number(after ?? 0);
    const end = start + (last ?? Math.min(first, most));
    const pageInfo = { hasNextPage: end < nodes.length, endCursor: String(end) };
    return { totalCount: nodes.length, nodes: nodes.slice(start, end), pageInfo };
  };
  const issueOf = (issue) => ({
    number: issue.number,
    title: issue.title,
    body: issue.body,
    url: `${state.url}/maintainer/shop/issues/${issue.number}`,
    state: issue.state.toUpperCase(),
    stateReason: issue.wasReopened && issue.state === 'open' ? 'REOPENED' : null,
    author: actor(issue.author),
    lastEditedAt: issue.edits.at(-1)?.at,
    userContentEdits: (range) =>
      connection(issue.edits.map(({ author, at }) => ({ editor: actor(author), editedAt: at })).reverse(), range),
    timelineItems: (range) =>
      connection(
        issue.events.map(({ author, at, label }) => ({
          __typename: label ? 'LabeledEvent' : 'RenamedTitleEvent',
          actor: actor(author),
          createdAt: at,
          label: { name: label },
        })),
        range,
      ),
  });
  const find = (number, isPull) => {
    const item = state.item(number);
    if (item && Boolean(item.branch) === isPull) return item;
    throw new NotFound(`Could not resolve to an item with the number of ${number}.`);
  };
  const repository = {
    issue: ({ number }) => issueOf(find(number, false)),
    issues({ labels, states, ...range }) {
      const isWanted = (item) =>
        !item.branch && states.includes(item.state.toUpperCase()) && item.labels.some((one) => labels.includes(one));
      return connection(state.items.filter(isWanted).map(issueOf), range, pageSize);
    },
    pullRequest: ({ number }) => ({
      isInMergeQueue: () => Boolean(find(number, true).isQueued),
      reviewThreads(range) {
        const { lines } = find(number, true);
        const threadOf = (first) => ({
          isResolved: Boolean(first.isResolved),
          comments: (range) =>
            connection(
              lines
                .filter(({ id, thread }) => (thread ?? id) === first.id)
                .map(({ id }) => ({ fullDatabaseId: `${id}` })),
              range,
            ),
        });
        return connection(lines.filter(({ thread }) => !thread).map(threadOf), range, pageSize);
      },
      reviews: (range) =>
        connection(
          find(number, true).reviews.map(({ author }) => ({
            author: actor(author),
            authorCanPushToRepository: author in WRITERS,
          })),
          range,
        ),
    }),
  };
  const rootValue = {
    viewer: { login: viewer },
    repository({ owner, name }) {
      if (`${owner}/${name}` === 'maintainer/shop') return repository;
      throw new NotFound(`Could not resolve to a Repository with the name '${owner}/${name}'.`);
    },
  };

  const { data, errors } = await graphql({ schema, source: query, variableValues: variables, rootValue });
  const fault = errors?.find(({ originalError }) => !(originalError instanceof NotFound));
  if (fault) throw fault;
  return { data, errors: errors?.map(({ message, path }) => ({ type: 'NOT_FOUND', message, path })) };
}
