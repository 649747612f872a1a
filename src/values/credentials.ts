/** Masking a shorter value, such as the `test` of `DB_PASSWORD=test`, would garble ordinary output. */
const SHORTEST_CREDENTIAL = 12;

const CREDENTIAL_WORD =
  /^(?:\w*(?:SECRET|TOKEN|PASSWORD|PASSWD|PASSPHRASE|CREDENTIAL|APIKEY)S?|KEYS?|PASS|PWD|PW|PAT|AUTH)\d*$/;

/** A name that ends in one of these, such as `TOKEN_URL`, describes a credential rather than holding one. */
const DESCRIBING_WORD =
  /^(?:URL|URI|ENDPOINT|HOST|DOMAIN|FILE|PATH|DIR|NAME|ID|USER|USERNAME|EMAIL|TYPE|MODE|METHOD|PROVIDER|HEADER|PREFIX|ISSUER|AUDIENCE|SCOPES?|ALGORITHM|REGION|ARN|POLICY)$/;

const URL_PASSWORD = /:\/\/[^\s/:]*:([^\s/]+)@|[?&;]password=([^\s&;]+)/gi;

/** The credentials in a variable: its value, if the name suggests one, and the password of any URL in it. */
export function credentialsIn(name: string, value: string): string[] {
  const passwords = [...value.matchAll(URL_PASSWORD)].flatMap(([, beforeHost, inQuery]) => beforeHost ?? inQuery ?? []);
  const found = [...(isCredentialName(name) && !isPath(value) ? [value] : []), ...passwords, ...passwords.map(decoded)];
  return [...new Set(found)].filter((text) => text.trim().length >= SHORTEST_CREDENTIAL);
}

function isCredentialName(name: string): boolean {
  const words = name
    .replace(/([a-z])([A-Z])/g, '$1_$2')
    .toUpperCase()
    .split(/[_.-]/);
  if (DESCRIBING_WORD.test(words.at(-1) ?? '')) return false;
  return words.some((word, index) => CREDENTIAL_WORD.test(word) && !(word === 'KEY' && words[index - 1] === 'PUBLIC'));
}

/** As in `GOOGLE_APPLICATION_CREDENTIALS=/etc/key.json`. Base64 may begin with a slash too, but has no dot. */
function isPath(value: string): boolean {
  return /^(?:~\/|\.\.?\/|\/.*\.)/.test(value);
}

function decoded(text: string): string {
  try {
    return decodeURIComponent(text);
  } catch {
    return text;
  }
}
