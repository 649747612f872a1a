import { workflowDirectories } from '../../runtime/definition/lookup.ts';
import type { Invocation } from '../invocation.ts';
import { columns } from '../print/columns.ts';
import { print } from '../print/output.ts';

export async function config({ host, program }: Invocation): Promise<void> {
  const { paths, databaseUrl } = host.settings;
  const repositories = workflowDirectories(host).filter(({ repository }) => repository);
  const lines: (readonly [label: string, path?: string])[] = [
    ['Config file', paths.configFile],
    ['Base config', paths.baseConfig],
    ['DAGs directory', paths.workflowDirs[0]],
    ['Second DAGs directory', paths.workflowDirs[1]],
    ...repositories.map(({ path }) => ['Repository workflows', path] as const),
    ['Wiki directory', paths.wiki],
    // The URL may hold a password.
    ['DAG runs', databaseUrl ? 'PostgreSQL' : `${paths.data}/reprise.db`],
    ['Data directory', paths.data],
    ['Log directory', paths.logs],
    ['Artifact directory', paths.artifacts],
    ['Executable', program.entry],
  ];
  print(columns(lines.flatMap(([label, path]) => (path ? [[`${label}:`, path]] : []))));
}
