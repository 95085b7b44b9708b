/** Like `Promise.all` over a map, but a few at a time: hundreds of new connections make the API server drop some. */
export async function inTurns<T, R>(items: T[], task: (item: T) => Promise<R>, atOnce = 8) {
  const results: R[] = [];
  const queue = items.entries();
  const work = async () => {
    for (const [index, item] of queue) results[index] = await task(item);
  };
  await Promise.all(Array.from({ length: atOnce }, work));
  return results;
}
