import fc from 'fast-check';
import { describe, expect, test } from 'vitest';
import { scopeOf } from '../scope.fixture.ts';
import { runInShell } from './shell.fixture.ts';

/** Shell text that holds the reference as `§`, and what it must print, with the value as `§`. */
type Context = [script: string, printed: string];

const portable: Context[] = [
  [`x=§; printf %s "$x"`, '§'],
  [`IFS=; set -f; printf %s a§b; unset IFS`, 'a§b'],
  [`printf %s "a § b"`, 'a § b'],
  [`printf %s 'a § $x b'`, 'a § $x b'],
  [`printf %s '§'"§"'§§'`, '§§§§'],
  [`printf %s "it's § and it's"`, "it's § and it's"],
  [`printf %s '"§"' "'§'"`, `"§"'§'`],
  [`printf %s "\\\\§" '\\\\§'`, '\\§\\\\§'],
  [`cat <<EOF\n'§' "§" \\$x\nEOF`, `'§' "§" $x\n`],
  [`cat <<'EOF'\n§\n$x \`a\` \\\n§\nEOF`, '§\n$x `a` \\\n§\n'],
  [`cat <<"END OF IT" | cat\n§\nEND OF IT`, '§\n'],
  [`cat <<-\\EOF\n\t\t§\t.\n\t§\n\tEOF`, '§\t.\n§\n'],
  [`cat <<'A'; cat <<B; cat <<'C'\n1§\nA\n2§\nB\n3§\nC`, '1§\n2§\n3§\n'],
  [`cat <<EOF\n$(printf %s. '§')\nEOF`, '§.\n'],
  [`x=$(cat <<'EOF'\n§.\nEOF\n); printf %s "$x"`, '§.'],
  [`x=\`cat <<'EOF'\n§.\nEOF\n\`; printf %s "$x"`, '§.'],
  [`printf %s "$(printf %s. "$(printf %s. '§' "§")")"`, '§.§..'],
  [`x=\`printf %s. '§' "§"\`; printf %s "$x"`, '§.§.'],
  [`printf %s "\`printf %s. '§'\`"`, '§.'],
  [`x=\`y=\\\`printf %s. '§'\\\`; printf %s "$y"\`; printf %s "$x"`, '§.'],
  [`printf %s "\${none:-§}" "\${none:-"§"}" \${none:-'§'} \${none:-"§"}`, '§§§§'],
  [`printf %s "\${none:-'§'}"`, "'§'"],
  [`cat <<EOF\n\${none:-'§'}\nEOF`, "'§'\n"],
  [`x="§tail"; printf %s "\${x#'§'}" "\${x#"§"}"`, 'tailtail'],
  [`case "a§" in a'§') printf one;; esac; case '§' in "§") printf two;; esac`, 'onetwo'],
  [`for x in '§' "§"; do printf %s "$x"; done`, '§§'],
  [`f() { printf %s '§'; }; (f)`, '§'],
  [`printf ok # it's §\n# "§"`, 'ok'],
];

const bashOnly: Context[] = [
  [`printf %s $'a\\t\\'§\\n'`, "a\t'§\n"],
  [`printf %s $"§"`, '§'],
  [`cat <<<'§'; cat <<<§`, '§\n§\n'],
  [`cat <(printf %s '§')`, '§'],
  [`a=('§' "§"); printf %s "\${a[@]}"`, '§§'],
  [`[[ § == '§' ]] && printf same`, 'same'],
  [`x=ab; printf %s "\${x/a/'§'}"`, '§b'],
  [`printf %s {a,b}'§'`, 'a§b§'],
];

const syntax = [
  ...'\'"`\\$(){}[]<>|&;#*?!~=% \t\n\r',
  ...['$(touch ran)', '`touch ran`', '; touch ran;', "'; touch ran; '", '"; touch ran; "', 'a[$(touch ran)]'],
  ...['\nEOF\n', '\n_reprise_end\n', '\ntouch ran\n', '${params.v}', '${_reprise_1}', '$HOME', '\\\n', '-n'],
];
const anyText = fc
  .array(fc.oneof(fc.constantFrom(...syntax), fc.string({ unit: 'binary', maxLength: 3 })), { maxLength: 12 })
  .map((pieces) => pieces.join('').replaceAll('\0', ''))
  // Unquoted, a simple path under the home directory is expanded on purpose.
  .filter((value) => !value.startsWith('~/'));

describe.each([
  ['sh', portable],
  ['bash', [...portable, ...bashOnly]],
])('under %s', (shell, contexts) => {
  test('any text arrives unchanged in every quoting context, and nothing runs', async () => {
    const separator = '<-next->';
    const script = contexts
      .map(([text]) => text.replaceAll('§', () => '${params.v}'))
      .join(`\nprintf %s '${separator}'\n`);
    await fc.assert(
      fc.asyncProperty(anyText, async (value) => {
        const { stdout, stderr, files } = await runInShell(shell, script, scopeOf({ params: { v: value } }));
        expect({ stderr, files }).toEqual({ stderr: '', files: [] });
        expect(stdout.split(separator)).toEqual(contexts.map(([, printed]) => printed.replaceAll('§', () => value)));
      }),
      { seed: 7, numRuns: 60, examples: [[''], [syntax.join('')]] },
    );
  });
});
