import { load } from '../run/machine.fixture.ts';
import { applyAgentFact } from './apply.ts';
import { buildCatalog } from './catalog.ts';
import { interpretVerification } from './control-calls.ts';
import { interpretReply } from './interpret-reply.ts';
import { limitsOf } from './limits.ts';
import { nextMove } from './next-move.ts';
import { observed } from './observation.ts';
import { initialAgentState } from './state.ts';

export const workflow = load(`
type: agent
llm: {provider: local, model: small}
tasks: [{name: a, description: A.}, {name: b, description: B., verify: check}]
steps:
  - {id: probe, description: Probes., run: secret-command}
  - {name: set task status, run: work}
  - {id: look, action: human.task, with: {prompt: 'Is \${X} fine?'}}
`);

/** The agent's rules, with the test standing in for the model and for every step. */
export class Director {
  state = initialAgentState(workflow.goals);
  facts = [];
  passesCheck = true;
  report = { status: 'succeeded', stdout: 'a line of log that is longer than any summary of it', children: [] };

  constructor(llm = {}) {
    const catalog = buildCatalog(workflow.steps.slice(0, -2).map((step) => ({ step })));
    this.rules = { catalog, limits: limitsOf(llm), isChildRun: false, mask: (text) => text };
  }

  record(fact) {
    // Through JSON, as the store has it.
    const stored = JSON.parse(JSON.stringify({ ...fact, at: this.facts.length }));
    this.facts.push(stored);
    applyAgentFact(this.state, stored);
  }

  /** Takes a turn with these `[name, arguments]` calls, and returns the first move that needs the model or ends. */
  turn(calls, cutOff = undefined) {
    const made = calls.map(([name, args = {}], index) => ({
      id: `${this.state.turns}-${index}`,
      name,
      arguments: typeof args === 'string' ? args : JSON.stringify(args),
    }));
    const usage = { promptTokens: 100, completionTokens: 1, totalTokens: 101, cachedTokens: 0 };
    const reply = { message: { role: 'assistant', text: '', calls: made, usage }, cutOff };
    for (const fact of interpretReply(this.state, reply, this.rules).facts) this.record(fact);
    for (;;) {
      const move = nextMove(this.state, this.rules.limits);
      if (move.is === 'ask-model' || move.is === 'end') return move;
      if (move.is === 'record') this.record(move.fact);
      else if (move.is === 'observe') this.record(observed(this.report, this.rules));
      else
        this.record(
          interpretVerification(this.state, move.settlement, this.passesCheck ? {} : { error: 'no' }, this.rules),
        );
    }
  }

  results() {
    return this.state.messages.filter(({ role }) => role === 'tool').map(({ text }) => text);
  }
}
