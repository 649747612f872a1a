import { fetchFiles } from '../../engine/logs/fetch-files.ts';
import { findNode, type Log, type LogChoice, runLog, stepLog, withLogBytes } from '../../engine/logs/find-log.ts';
import { readLines } from '../../engine/logs/read-lines.ts';
import { readRange } from '../../engine/logs/read-range.ts';
import type { Bytes } from '../../engine/logs/run-file.ts';
import { searchLog } from '../../engine/logs/search.ts';
import { download } from '../download.ts';
import { type Call, READ, type Route } from '../route.ts';
import { runRoutes, stateOf } from '../run-route.ts';
import { bytesQuery, logBytes, logChoice, logMatches, logWindow, searchQuery, windowQuery } from '../schemas/logs.ts';

const read = { method: 'get', needs: READ } as const;

export const logRoutes = [...routesOf('/log', "the run's log"), ...routesOf('/steps/{stepName}/log', "a step's log")];

function routesOf(path: string, title: string): Route[] {
  return [
    ...runRoutes({ ...read, path, summary: `Lines of ${title}`, query: windowQuery, response: logWindow }, (call) => {
      const { tail, head, offset = 1, limit } = call.query;
      const window = tail ? { tail } : head ? { first: 1, limit: head } : { first: offset, limit };
      return withLog(call, (bytes) => readLines(bytes, window));
    }),

    ...runRoutes(
      { ...read, path: `${path}/bytes`, summary: `A byte range of ${title}`, query: bytesQuery, response: logBytes },
      (call) => withLog(call, async (bytes, live) => ({ ...(await readRange(bytes, call.query, live)), live })),
    ),

    ...runRoutes(
      { ...read, path: `${path}/search`, summary: `Search ${title}`, query: searchQuery, response: logMatches },
      (call) => withLog(call, (bytes) => searchLog(bytes, { ...call.query, text: call.query.q })),
    ),

    ...runRoutes(
      { ...read, path: `${path}/download`, summary: `Download ${title}`, query: logChoice, produces: 'text/plain' },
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
  const log = step ? stepLog(state, findNode(state, step), call.query) : runLog(state);
  await fetchFiles(call.engine, state, 'logs', [log.path]);
  return log;
}

async function withLog<T>(call: Call<LogChoice>, use: (bytes: Bytes, isLive: boolean) => Promise<T>): Promise<T> {
  const log = await logOf(call);
  return withLogBytes(log, (bytes) => use(bytes, log.isLive));
}
