import { Failure } from '../values/failure.ts';
import type { ModelEntry } from '../workflow/llm/block.ts';
import { ModelError } from './errors.ts';
import { labelOf, ModelClient } from './model-client.ts';
import type { ModelContext, ModelReply, ModelRequest } from './request.ts';

interface ModelCause {
  /** `provider/model`. */
  readonly model: string;
  readonly fault: ModelError;
}

/** Every model in the chain has failed. It lists each cause, including those from earlier requests. */
export class ModelsExhausted extends Failure {
  constructor(
    readonly causes: readonly ModelCause[],
    noun: string,
  ) {
    const list = causes.map(({ model, fault }) => `${model}: ${fault.message}`).join('; ');
    super(causes.length > 1 ? `all ${causes.length} ${noun} exhausted: ${list}` : list);
  }
}

interface CompleteOptions {
  readonly signal: AbortSignal;
  /**
   * Called at most once, when a request overflows a model's context. Returns a smaller request, which replaces the
   * original for this model and later ones, or `undefined` if it cannot be made smaller.
   */
  readonly compact?: () => Promise<ModelRequest | undefined>;
}

/** Models in fallback order. One that answers stays selected, and one that fails is never tried again. */
export class ModelChain {
  private readonly causes: ModelCause[] = [];
  private selected: ModelClient | undefined;

  constructor(
    private readonly choices: readonly ModelEntry[],
    private readonly context: ModelContext,
    /** What the final error calls them, as in "all 2 agent models exhausted". */
    private readonly noun = 'models',
  ) {}

  /** Throws `ModelsExhausted`, or the signal's reason once it aborts. */
  complete(request: ModelRequest, { signal, compact }: CompleteOptions): Promise<ModelReply> {
    let current = request;
    let canCompact = true;
    return this.withModel(async (model) => {
      try {
        return await model.complete(current, signal);
      } catch (error) {
        if (!(error instanceof ModelError && error.kind === 'overflow' && canCompact)) throw error;
        canCompact = false;
        const smaller = await compact?.();
        if (!smaller) throw error;
        current = smaller;
        return model.complete(current, signal);
      }
    });
  }

  /** Runs `work` with the selected model. If it throws a `ModelError`, runs it again with the next model. */
  async withModel<T>(work: (model: ModelClient) => Promise<T>): Promise<T> {
    for (const choice of this.choices.slice(this.causes.length)) {
      try {
        this.selected ??= await ModelClient.open(choice, this.context);
        return await work(this.selected);
      } catch (error) {
        if (!(error instanceof ModelError)) throw error;
        this.selected = undefined;
        this.causes.push({ model: labelOf(choice), fault: error });
        const next = this.choices[this.causes.length];
        if (next) this.context.report?.(`${labelOf(choice)}: ${error.message}; falling back to ${labelOf(next)}`);
      }
    }
    throw new ModelsExhausted(this.causes, this.noun);
  }
}
