/** Random choices, from an endless stream of whole numbers. */
export function chanceFrom(numbers) {
  const below = (limit) => numbers.next().value % limit;
  return {
    upTo: (most) => 1 + below(most),
    percent: (share) => below(100) < share,
    pick: (items) => items[below(items.length)],
  };
}
