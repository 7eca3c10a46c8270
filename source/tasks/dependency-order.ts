/**
 * Puts each node after what it needs, and otherwise keeps the order given. `cycles` share no node, and a graph with
 * a cycle gives at least one. A loop and not a recursion, since a chain may be as long as the board.
 */
export function orderByDependency<T>(nodes: T[], needsOf: (node: T) => T[]): { order: T[]; cycles: T[][] } {
  const order: T[] = [];
  const cycles: T[][] = [];
  const path: { node: T; needs: Iterator<T> }[] = [];
  /** A node's place on the path, or -1 once it is ordered. */
  const depths = new Map<T, number>();
  /** The path up to here may hold nodes of a cycle that is already named. */
  let named = 0;
  const enter = (node: T) => depths.set(node, path.push({ node, needs: needsOf(node).values() }) - 1);

  for (const start of nodes) {
    if (!depths.has(start)) enter(start);
    for (let top = path.at(-1); top; top = path.at(-1)) {
      const next = top.needs.next();
      if (next.done) {
        path.pop();
        depths.set(top.node, -1);
        order.push(top.node);
        named = Math.min(named, path.length);
        continue;
      }
      const depth = depths.get(next.value);
      if (depth === undefined) enter(next.value);
      else if (depth >= named) {
        cycles.push(path.slice(depth).map(({ node }) => node));
        named = path.length;
      }
    }
  }
  return { order, cycles };
}

export function describeCycle(names: string[]): string {
  const shown = names.length > 8 ? [...names.slice(0, 7), `${names.length - 7} more`] : names;
  return [...shown, names[0]].join(' → ');
}
