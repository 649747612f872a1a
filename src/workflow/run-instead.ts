/** Words in capitals are for the user to fill in. */
const COMMANDS: readonly (readonly [feature: RegExp, command: string])[] = [
  [/^redis(\.get)?$/, 'redis-cli -e -h HOST GET KEY'],
  [/^redis\.set$/, 'redis-cli -e -h HOST SET KEY VALUE'],
  [/^redis\.ping$/, 'redis-cli -e -h HOST PING'],
  [/^redis\.(\w+)$/, 'redis-cli -e -h HOST $1 ARGUMENTS'],
  [/^s3(\.upload)?$/, 'aws s3 cp FILE s3://BUCKET/KEY'],
  [/^s3\.download$/, 'aws s3 cp s3://BUCKET/KEY FILE'],
  [/^s3\.list$/, 'aws s3api list-objects-v2 --bucket BUCKET --prefix PREFIX'],
  [/^s3\.delete$/, 'aws s3 rm s3://BUCKET/KEY'],
  [/^(k8s|kubernetes)(\.run)?$/, 'kubectl run NAME --image=IMAGE --restart=Never --attach --rm --command -- COMMAND'],
  [/^tools$/, 'mise exec aqua:OWNER/REPO@VERSION -- COMMAND'],
  [/^dbt@.+/, 'dbt build --project-dir DIRECTORY'],
  [/^duckdb@.+/, 'duckdb -json DATABASE "QUERY"'],
  [/^ffmpeg@.+/, 'ffmpeg -i INPUT OUTPUT'],
  [/^github-cli@.+/, 'gh COMMAND --repo OWNER/REPO'],
  [/^node-script@.+/, 'node SCRIPT'],
  [/^python-script@.+/, 'python3 SCRIPT'],
  [/^rclone@.+/, 'rclone copy SOURCE DESTINATION'],
  // Any other packaged action is a workflow in a repository. A new directory lets the step run a second time.
  [/^.+@.+/, 'cd "$(mktemp -d)" && git clone --branch VERSION URL . && reprise start WORKFLOW.yaml -- NAME=VALUE'],
];

/** The suffix of a feature's refusal, with a step that does the same through a program. Empty if there is none. */
export function runInstead(feature: string): string {
  const found = COMMANDS.find(([pattern]) => pattern.test(feature));
  return found ? `; use a step such as: - run: ${feature.replace(...found)}` : '';
}
