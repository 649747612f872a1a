import { backoffShape, requiredOfRetry } from './policies.ts';
import { count, flag, type Keys, map, SCALAR, type Shape, text, textList, textOrList } from './shape.ts';

const scheduleEntryKeys: Keys = {
  kind: text(undefined, { choices: ['cron', 'at'] }),
  expression: text('Five cron fields, or a descriptor such as `@daily`.'),
  at: text('One moment, in RFC 3339.'),
  profile: text('The runtime profile under which the entry is active.'),
  params: { kinds: ['object'], about: 'Params for the runs that this entry starts.', values: { kinds: SCALAR } },
};

const scheduleEntry: Shape = { kinds: ['string', 'object'], keys: scheduleEntryKeys };

function scheduleEntries(about: string): Shape {
  return { ...scheduleEntry, kinds: ['string', 'object', 'array'], items: scheduleEntry, about };
}

function mail(about: string): Shape {
  return map(about, {
    from: text('The sender.'),
    to: textOrList('The recipients.'),
    prefix: text('The start of the subject.'),
    attach_logs: flag("Attaches the steps' logs."),
  });
}

function wholeNumber(about: string, minimum: number, missing?: string): Shape {
  const pattern = minimum === 0 ? /^\d+$/ : /^0*[1-9]\d*$/;
  return count(about, { kinds: ['integer', 'string'], minimum, pattern, missing });
}

export const runRetryShape: Shape = map('Has the scheduler run a failed run again.', {
  limit: wholeNumber('How many more attempts.', 0, requiredOfRetry('limit')),
  interval_sec: wholeNumber('The first pause, in seconds. The default is 60.', 1),
  backoff: backoffShape,
  max_interval_sec: wholeNumber('The longest pause, in seconds. The default is 3600.', 1),
});

export const OAUTH_KEYS: Readonly<Record<string, readonly string[]>> = {
  microsoft: ['tenant_id', 'client_id', 'client_secret'],
  google_service_account: ['service_account_json'],
  google_refresh: ['client_id', 'client_secret', 'refresh_token'],
};

/** The root keys that the scheduler, the mailer, the server and the tracer read from `Workflow.sections`. */
export const serviceKeys: Keys = {
  schedule: {
    ...scheduleEntries('When the scheduler starts, stops or restarts the workflow.'),
    keys: {
      ...scheduleEntryKeys,
      start: scheduleEntries('When a run starts.'),
      stop: scheduleEntries('When the running run is stopped.'),
      restart: scheduleEntries('When the running run is restarted.'),
    },
  },
  skip_if_successful: flag('Skips a slot when a run has succeeded since the one before.'),
  catchup_window: text('How far back missed slots are run, such as `6h`.'),
  overlap_policy: text('What happens to missed slots while a run is active.', { choices: ['skip', 'all', 'latest'] }),
  run_config: map('What may be changed when a run is started from Cockpit, the API or MCP.', {
    disable_param_edit: flag('Refuses any param that differs from its default.'),
    disable_run_id_edit: flag('Refuses a run id that the caller chose.'),
  }),
  webhook: map('What a webhook passes to the run.', {
    forward_headers: textList('The request headers that go into WEBHOOK_HEADERS.'),
  }),
  smtp: map('The server that sends mail.', {
    host: text(),
    port: { kinds: ['string', 'integer'] },
    username: text(),
    password: text(),
    oauth: map('Logs in with OAuth in place of a password.', {
      provider: text(undefined, { choices: Object.keys(OAUTH_KEYS), missing: 'smtp.oauth.provider is required' }),
      ...Object.fromEntries(Object.values(OAUTH_KEYS).flatMap((keys) => keys.map((key) => [key, text()]))),
    }),
  }),
  mail_on: map('Which outcomes send mail.', { failure: flag(), success: flag(), wait: flag() }),
  error_mail: mail('The mail for a failure.'),
  info_mail: mail('The mail for a success.'),
  wait_mail: mail('The mail for a run that waits.'),
  otel: map(
    'Sends each run as a trace to an OpenTelemetry collector.',
    {
      enabled: flag('True traces the run. False does not, whatever the `OTEL_*` variables say.'),
      endpoint: text('`host:port` for gRPC, or for HTTP a URL that ends in `/v1/traces`.'),
      headers: { kinds: ['object'], about: 'Sent with each request. They may use secrets.', values: { kinds: SCALAR } },
      insecure: flag('Uses plain text for an endpoint that has no scheme.'),
      timeout: text('How long one export may take. The default is `10s`.'),
      resource: { kinds: ['object'], about: 'Attributes such as `service.name`.', values: { kinds: SCALAR } },
    },
    { wrongKind: 'otel must be a map' },
  ),
};
