#!/bin/sh
# Plays the coding agent in the demo. It is no model: it knows three versions of one function, and goes by its prompt.
set -eu

write_slugify() {
  cat > slug.js <<END
export function slugify(title) {
  const plain = title.normalize('NFD').replace(/$1/gu, '');
  const words = plain.toLowerCase().match(/[a-z0-9]+/g) ?? [];${2:-}
  return words.join('-');
}
END
}

case "$1" in
  *'## Push-back Context'*)
    write_slugify '\p{Mark}' "
  if (words.length === 0) throw new Error('a title needs at least one letter or digit');"
    echo "Whatever you asked for, my script has one answer: slugify now refuses a title with no words."
    ;;
  *'## Failed Check'*)
    write_slugify '\p{Mark}'
    echo "The test says that I removed the spaces too. I now remove only the accents."
    ;;
  *)
    write_slugify '\W'
    cat >> slug.test.js <<'END'

test('drops accents', () => {
  assert.equal(slugify('Brûlée'), 'brulee');
});
END
    echo "I am a scripted stand-in, not a real coding agent."
    echo "I changed slug.js and added a test. My change has a bug, so the tests will send it back to me."
    ;;
esac
