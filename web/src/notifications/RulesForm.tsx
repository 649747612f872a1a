import { type ReactNode, useState } from 'react';
import type { ChannelView, RulesView } from '../../../src/http/notifications/schemas.ts';
import { defaultEvents, eventType, noticeEvents } from '../../../src/run/notice.ts';
import { send } from '../api/client.ts';
import { Confirm } from '../components/Confirm.tsx';
import { Check, Labelled } from './Labelled.tsx';
import { eventLabel, rulesPath, type Scope, scopeTitle } from './scopes.ts';

interface RulesFormProps {
  readonly channels: readonly ChannelView[];
  /** Absent for a new override, which must be for none of `taken`. */
  readonly rules?: RulesView;
  readonly taken?: readonly RulesView[];
  readonly onClose: () => void;
}

/** The events of each channel that has a rule. */
type Choice = ReadonlyMap<string, readonly string[]>;

function choiceIn(rules: RulesView | undefined): Choice {
  const choice = new Map<string, string[]>();
  for (const { channelId, events, enabled } of rules?.enabled ? rules.routes : []) {
    if (enabled) choice.set(channelId, [...new Set([...(choice.get(channelId) ?? []), ...events])]);
  }
  return choice;
}

export function RulesForm({ channels, rules, taken = [], onClose }: RulesFormProps): ReactNode {
  const [scope, setScope] = useState<Scope>(rules ?? { scope: 'workflow', name: '' });
  const [choice, setChoice] = useState(() => choiceIn(rules));
  const choose = (id: string, events: readonly string[]): void => setChoice(new Map(choice).set(id, events));

  const save = async (): Promise<unknown> => {
    const path = rulesPath({ ...scope, name: scope.name.trim() });
    if (taken.some((one) => one.configured && rulesPath(one).toLowerCase() === path.toLowerCase())) {
      throw new Error(`${scopeTitle(scope)} has rules already. Edit those.`);
    }
    const routes = channels.map(({ id }) => ({ channelId: id, events: choice.get(id) ?? [] }));
    return send('PUT', path, { routes: routes.filter(({ events }) => events.length > 0) });
  };

  return (
    <Confirm title={rules ? `Rules: ${scopeTitle(rules)}` : 'Add an override'} verb="Save" act={save} onClose={onClose}>
      {!rules && <ScopeFields scope={scope} onChange={setScope} />}
      {scope.scope !== 'global' && (
        <p className="muted">These apply in place of the wider rules. With no channel chosen, nothing is sent.</p>
      )}
      {Boolean(rules?.configRoutes.length) && <p className="muted">The rules in config.yaml apply as well.</p>}
      {channels.length === 0 && <p className="muted">There are no channels yet.</p>}
      {channels.map(({ id, name }) => {
        const events = choice.get(id) ?? [];
        return (
          <fieldset key={id} className="rule-choice" aria-label={name}>
            <Check
              checked={events.length > 0}
              onChange={(isOn) => choose(id, isOn ? defaultEvents.map(eventType) : [])}
            >
              <strong>{name}</strong>
            </Check>
            {events.length > 0 && (
              <div className="rule-events">
                {noticeEvents.map(eventType).map((event) => (
                  <Check
                    key={event}
                    checked={events.includes(event)}
                    onChange={(isOn) => choose(id, isOn ? [...events, event] : events.filter((one) => one !== event))}
                  >
                    {eventLabel(event)}
                  </Check>
                ))}
              </div>
            )}
          </fieldset>
        );
      })}
    </Confirm>
  );
}

function ScopeFields({ scope, onChange }: { scope: Scope; onChange: (scope: Scope) => void }): ReactNode {
  const isWorkflow = scope.scope === 'workflow';
  return (
    <>
      <Labelled label="For">
        {(control) => (
          <select
            {...control}
            value={scope.scope}
            onChange={({ target }) => onChange({ ...scope, scope: target.value as Scope['scope'] })}
          >
            <option value="workflow">One workflow</option>
            <option value="workspace">A workspace</option>
          </select>
        )}
      </Labelled>
      <Labelled
        label="Name"
        hint={isWorkflow ? 'Its file name, without .yaml.' : 'Workflows join it with the label workspace=<name>.'}
      >
        {(control) => (
          <input
            {...control}
            required
            autoCapitalize="none"
            value={scope.name}
            onChange={({ target }) => onChange({ ...scope, name: target.value })}
          />
        )}
      </Labelled>
    </>
  );
}
