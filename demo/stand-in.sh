#!/bin/sh
# Plays the coding agent in the demo. It is no model: it knows three versions of one function, and writes the next.
set -eu
echo "I am a scripted stand-in, not a real coding agent."

write_slugify() {
  printf 'export function slugify(title) {\n%s\n}\n' "$1" > slug.js
}
words="  const words = title.toLowerCase().match(/[a-z0-9]+/g) ?? [];"
plain="  const plain = title.normalize('NFD').replace(/\\p{Mark}/gu, '');
  const words = plain.toLowerCase().match(/[a-z0-9]+/g) ?? [];"

if [ -n "${DAG_PUSHBACK_ITERATION:-}" ]; then
  echo "My prompt now ends with:"
  printf '%s\n' "$1" | sed -n '/^## Push-back Context/,$p'
  write_slugify "$plain
  if (words.length === 0) throw new Error('a title needs at least one letter or digit');
  return words.join('-');"
  echo "Whatever you asked for, my script has one answer: slugify now refuses a title with no words."
elif [ "$DAG_RUN_STEP_REPEAT_INDEX" = 0 ]; then
  write_slugify "$words
  return words.join('-');"
  echo "I wrote a first version. It forgets the accents, so the tests will send it back to me."
else
  write_slugify "$plain
  return words.join('-');"
  echo "test.log says that accents are lost with their letters. I now strip only the marks."
fi
