/** The ids that every provider accepts: Anthropic limits the characters, and OpenAI the length. */
export function isPortableId(id: string): boolean {
  return /^[\w-]{1,40}$/.test(id);
}

/** Takes `wanted`, or a made-up id if it is empty or taken. The result depends only on the ids before it. */
export function claimId(wanted: string, taken: Set<string>): string {
  let id = wanted;
  for (let count = taken.size + 1; id === '' || taken.has(id); count += 1) id = `call_${count}`;
  taken.add(id);
  return id;
}
