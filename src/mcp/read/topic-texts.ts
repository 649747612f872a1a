import { AUTHORING_GUIDE } from '../../services/setup/authoring-guide.ts';

const tools = `# Tools

| Tool | Does | Topic |
|---|---|---|
| dagu_read | Reads workflows, runs, logs and reviews | read-tool, review |
| dagu_change | Checks, writes, renames and deletes workflows | change-tool |
| dagu_execute | Starts, retries and stops runs, and records decisions | execute-tool |

A null or an empty string counts as absent. A field that does not belong is an error. The data of a result is in
structuredContent and, as JSON, in its text. A failure has a code, a message, and the field to blame if there is one.
`;

const readTool = `# dagu_read

Give a uri alone, or a target with its fields.

| target | Fields | query |
|---|---|---|
| references | | |
| reference | [name] | |
| dags | | name, labels, active, sort, order, page, perPage |
| dag, dag_spec | name | |
| dag_search | search, [workspace, cursor, limit] | |
| runs | | status, name, dagRunId, labels, fromDate, toDate, limit, cursor |
| run | name, dagRunId, [subRunId] | |
| run_logs | name, dagRunId | tail |
| step_log | name, dagRunId, stepName, [subRunId] | tail, head or offset; limit, stream |
| review, diff, evidence | as step_log | see the topic review |
| spending, insights | [query] | days |

dagRunId may be latest. Statuses: 0 not started, 1 running, 2 failed, 3 aborted, 4 succeeded, 5 queued, 6 partially
succeeded, 7 waiting, 8 rejected. Without a date (Unix seconds), runs lists today's and all that are unfinished.
`;

const changeTool = `# dagu_change

| type | Fields |
|---|---|
| upsert_dag (default) | name, spec (the whole file) |
| rename_dag | name, newName |
| delete_dag | name |

Nothing is written unless mode is apply. A spec that does not load gives valid: false with its errors, and is never
saved. An upsert replaces the file as it then is, so read it just before. Past runs stay under the old name.
`;

const executeTool = `# dagu_execute

| action | Fields besides name |
|---|---|
| start, enqueue | [dagRunId, params, labels, singleton, spec]; enqueue also takes queue, and needs a scheduler |
| do | task, repository [agent, setup, checks, critic, land, sandbox, dagRunId, print]; name is do |
| init | repository [skill, and the choices of do]: writes its do.yaml, and overwrites nothing |
| doctor | repository: checks git, the agents, the sandbox and the forge |
| retry | dagRunId, [stepName, includeDownstream] |
| stop | dagRunId |
| approve, push_back | dagRunId, stepName, [inputs, attemptId, expectedRound, expectedIteration, subDAGRunId] |
| reject | the same, with reason in place of inputs; for approval gates only |
| fork | dagRunId, round, [stepName, newDagRunId]: a new run that waits at that round of a run with a workspace |
| open | dagRunId: gives the path of the run's workspace |

In a run with a workspace, push_back also takes fromRound, which puts that round's files back first, and
remember, a list of {text, paths}: lessons that land with the change, for the agents of later runs. The run's
gitWorkspace has its repository, base and branch, and the commit that landed. If the review's round has candidates,
each has its own diffUri, and approve and push_back take candidate, the number of the one to choose.

With wait: true the answer comes once the run has finished (completed: true, even if it failed) or waits for a person,
or after waitTimeoutSeconds (60, at most 300). The run carries on after a timeout.
`;

const review = `# Reviewing a waiting run

1. Read target runs with query status=7. Each item's waiting names its open steps. A run with another branch still
   at work has status 1, and its waiting too.
2. Read target run, with subRunId if the step is in a child run. The step's humanTask or approval has the prompt, the
   form, the feedbackForm, the round and the earlierFeedback. Keep the run's attemptId.
3. Read target diff: the change since the round that this one went on from. from=0 gives the whole change, from and to any two rounds,
   and path one file. While hasMore is true, add cursor=<nextCursor> to the query.
4. Read target evidence with query path=<file> for a listed file, or for any file of the checkout, as it was in the
   round. A log is read from its end. offset and limit are in bytes. Target review lists every round and its files.
5. Show the person what you found. When they decide, call dagu_execute with approve or push_back, their inputs and
   the attemptId. A conflict means that the work has changed: read it again, and ask again.

In feedback, a line \`path:12\` followed by \`> the quoted line\` and a remark is a comment on that line.
`;

const notifications = `# Notifications

Subscribe to a run's URI to be told when it finishes, and each time that a step of it, or of a child run, starts to
wait for a person. If it is in such a state already, you are told at once. A notification has only the URI: read it.

A client that cannot subscribe can pass wait: true to dagu_execute.

Messages to people (Slack, Teams, Telegram, email and webhooks) are set up in Cockpit or in config.yaml.
`;

export const TOPICS: ReadonlyMap<string, string> = new Map([
  ['authoring', AUTHORING_GUIDE],
  ['tools', tools],
  ['read-tool', readTool],
  ['change-tool', changeTool],
  ['execute-tool', executeTool],
  ['review', review],
  ['notifications', notifications],
]);
