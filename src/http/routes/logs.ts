import {
  bytesQuery,
  logBytes,
  logChoice,
  logMatches,
  logWindow,
  searchQuery,
  windowQuery,
} from '../../api/schemas/logs.ts';
import { fetchFiles } from '../../cluster/files/fetch-files.ts';
import {
  findPastOrPresentNode,
  type Log,
  type LogChoice,
  runLog,
  stepLog,
  withLogBytes,
} from '../../services/logs/find-log.ts';
import { readLines } from '../../services/logs/read-lines.ts';
import { readRange } from '../../services/logs/read-range.ts';
import type { Bytes } from '../../services/logs/run-file.ts';
import { searchLog } from '../../services/logs/search.ts';
import { download } from '../download.ts';
import { type Call, READ, type Route } from '../route.ts';
import { runRoutes, stateOf } from '../run-route.ts';

export const logRoutes = [...routesOf('/log', "the run's log"), ...routesOf('/steps/{stepName}/log', "a step's log")];

function routesOf(path: string, title: string): Route[] {
  return [
    ...runRoutes(
      `GET ${path}`,
      { summary: `Lines of ${title}`, needs: READ, query: windowQuery, response: logWindow },
      (call) => {
        const { tail, head, offset = 1, limit } = call.query;
        const window = tail ? { tail } : head ? { first: 1, limit: head } : { first: offset, limit };
        return withLog(call, (bytes) => readLines(bytes, window));
      },
    ),

    ...runRoutes(
      `GET ${path}/bytes`,
      { summary: `A byte range of ${title}`, needs: READ, query: bytesQuery, response: logBytes },
      (call) => withLog(call, async (bytes, live) => ({ ...(await readRange(bytes, call.query, live)), live })),
    ),

    ...runRoutes(
      `GET ${path}/search`,
      { summary: `Search ${title}`, needs: READ, query: searchQuery, response: logMatches },
      (call) => withLog(call, (bytes) => searchLog(bytes, { ...call.query, text: call.query.q })),
    ),

    ...runRoutes(
      `GET ${path}/download`,
      { summary: `Download ${title}`, needs: READ, query: logChoice, produces: 'text/plain' },
      async (call) => {
        const { c, param, query } = call;
        const step = param('stepName') && `-${param('stepName')}-${query.stream}`;
        const name = `${param('name')}-${param('subDAGRunId') || param('dagRunId')}${step}.log`;
        return download(c, await logOf(call), name, 'text/plain; charset=utf-8');
      },
    ),
  ];
}

async function logOf(call: Call<LogChoice>): Promise<Log> {
  const state = await stateOf(call);
  const step = call.param('stepName');
  const log = step ? stepLog(state, findPastOrPresentNode(state, step), call.query) : runLog(state);
  await fetchFiles(call.engine, state, 'logs', [log.path]);
  return log;
}

async function withLog<T>(call: Call<LogChoice>, use: (bytes: Bytes, isLive: boolean) => Promise<T>): Promise<T> {
  const log = await logOf(call);
  return withLogBytes(log, (bytes) => use(bytes, log.isLive));
}
