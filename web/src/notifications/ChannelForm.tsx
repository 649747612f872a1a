import { type ReactNode, useState } from 'react';
import type { ChannelField, ChannelKind, ChannelView, RulesView } from '../../../src/http/notifications/schemas.ts';
import { get, segments, send } from '../api/client.ts';
import { useCreate } from '../api/create.ts';
import { Confirm } from '../components/Confirm.tsx';
import { settingsFrom, type Typed, typedFrom } from './channel-draft.ts';
import { Check, KEPT, Labelled } from './Labelled.tsx';

interface ChannelFormProps {
  readonly kinds: readonly ChannelKind[];
  readonly channel?: ChannelView;
  readonly onClose: () => void;
}

const GLOBAL_RULES = '/notification-routes/global';

export function ChannelForm({ kinds, channel, onClose }: ChannelFormProps): ReactNode {
  const [type, setType] = useState(channel?.type ?? kinds[0]?.type ?? '');
  const [name, setName] = useState(channel?.name ?? '');
  const [enabled, setEnabled] = useState(channel?.enabled ?? true);
  const [addsRule, setAddsRule] = useState(true);
  const [edits, setEdits] = useState<Typed>({});
  const create = useCreate();
  const fields = kinds.find((kind) => kind.type === type)?.fields ?? [];
  const saved = (channel?.[type] ?? {}) as Record<string, unknown>;
  const typed = { ...typedFrom(fields, saved), ...edits };

  const save = async (): Promise<unknown> => {
    const body = { name, type, enabled, [type]: settingsFrom(fields, typed) };
    if (channel) return send('PUT', segments`/notification-channels/${channel.id}`, body);
    const { id } = await create<ChannelView>('/notification-channels', body);
    const rules = await get<RulesView>(GLOBAL_RULES);
    // A try whose reply was lost may have added the rule already.
    if (addsRule === rules.routes.some(({ channelId }) => channelId === id)) return undefined;
    const routes = addsRule
      ? [...rules.routes, { channelId: id }]
      : rules.routes.filter(({ channelId }) => channelId !== id);
    return send('PUT', GLOBAL_RULES, { ...rules, routes });
  };
  const input = (field: ChannelField): ReactNode => (
    <FieldInput
      key={type + field.key}
      field={field}
      value={typed[field.key] ?? null}
      isSaved={saved[`${field.key}Configured`] === true}
      onChange={(value) => setEdits({ ...edits, [field.key]: value })}
    />
  );
  const labels = { name: 'Name', ...Object.fromEntries(fields.map(({ key, label }) => [`${type}.${key}`, label])) };
  const isMain = (field: ChannelField, index: number): boolean => field.required || index === 0;

  return (
    <Confirm
      title={channel ? `Edit ${channel.name}` : 'Add a channel'}
      verb="Save"
      labels={labels}
      act={save}
      onClose={onClose}
    >
      {!channel && (
        <Labelled label="Type">
          {(control) => (
            <select
              {...control}
              value={type}
              onChange={({ target }) => {
                setType(target.value);
                setEdits({});
              }}
            >
              {kinds.map((kind) => (
                <option key={kind.type} value={kind.type}>
                  {kind.label}
                </option>
              ))}
            </select>
          )}
        </Labelled>
      )}
      <Labelled label="Name">
        {(control) => <input {...control} required value={name} onChange={({ target }) => setName(target.value)} />}
      </Labelled>
      {fields.filter(isMain).map(input)}
      <details className="more-settings">
        <summary>More settings</summary>
        <div className="stack">{fields.filter((field, index) => !isMain(field, index)).map(input)}</div>
      </details>
      {channel ? (
        <Check checked={enabled} onChange={setEnabled}>
          Send messages to this channel
        </Check>
      ) : (
        <Check checked={addsRule} onChange={setAddsRule}>
          Add a global rule: waiting, failed, aborted and rejected runs
        </Check>
      )}
    </Confirm>
  );
}

interface FieldInputProps {
  readonly field: ChannelField;
  readonly value: Typed[string];
  readonly isSaved: boolean;
  readonly onChange: (value: Typed[string]) => void;
}

const HINTS: Partial<Record<ChannelField['kind'], string>> = {
  template: 'Tokens include {{dag.name}}, {{run.status}}, {{task.prompt}} and {{task.url}}.',
  map: 'One Name: value on each line.',
};

function FieldInput({ field, value, isSaved, onChange }: FieldInputProps): ReactNode {
  const { label, description, kind, required, secret } = field;
  if (kind === 'flag') {
    return (
      <Check checked={value === true} onChange={onChange}>
        {label} <span className="muted small">{description}</span>
      </Check>
    );
  }
  const common = {
    value: String(value ?? ''),
    required: required && !isSaved,
    disabled: value === null,
    placeholder: isSaved && value !== null ? KEPT : undefined,
    spellCheck: false,
    autoCapitalize: 'none',
    autoComplete: secret ? 'off' : undefined,
    onChange: ({ target }: { target: { value: string } }): void => onChange(target.value),
  };
  return (
    <>
      <Labelled label={label} hint={`${description} ${HINTS[kind] ?? ''}`.trim()}>
        {(control) =>
          kind in HINTS ? (
            <textarea {...control} {...common} rows={2} className="mono" />
          ) : (
            <input {...control} {...common} />
          )
        }
      </Labelled>
      {isSaved && !required && (
        <Check checked={value === null} onChange={(removes) => onChange(removes ? null : '')}>
          Remove the saved {label.toLowerCase()}
        </Check>
      )}
    </>
  );
}
