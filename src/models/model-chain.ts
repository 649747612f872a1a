import { Failure } from '../values/failure.ts';
import type { ModelEntry } from '../workflow/llm/block.ts';
import { ModelFault } from './fault.ts';
import { labelOf, ModelClient } from './model-client.ts';
import type { ModelContext, ModelRequest, Reply } from './request.ts';

export interface ModelCause {
  /** `provider/model`. */
  readonly model: string;
  readonly fault: ModelFault;
}

/** No model is left. It keeps the cause of each, those that failed in earlier requests too. */
export class ModelsExhausted extends Failure {
  constructor(
    readonly causes: readonly ModelCause[],
    noun: string,
  ) {
    const list = causes.map(({ model, fault }) => `${model}: ${fault.message}`).join('; ');
    super(causes.length > 1 ? `all ${causes.length} ${noun} exhausted: ${list}` : list);
  }
}

export interface CompleteOptions {
  readonly signal: AbortSignal;
  /**
   * Called at most once, when a request overflows a model's context. The smaller request that it returns is tried on
   * the same model, and stands for any model after it. It returns nothing if it cannot make the request smaller.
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
  complete(request: ModelRequest, { signal, compact }: CompleteOptions): Promise<Reply> {
    let current = request;
    let canCompact = true;
    return this.withModel(async (model) => {
      try {
        return await model.complete(current, signal);
      } catch (error) {
        if (!(error instanceof ModelFault && error.kind === 'overflow' && canCompact)) throw error;
        canCompact = false;
        const smaller = await compact?.();
        if (!smaller) throw error;
        current = smaller;
        return model.complete(current, signal);
      }
    });
  }

  /** Runs `work` with the selected model, and from its start with the next whenever it throws a `ModelFault`. */
  async withModel<T>(work: (model: ModelClient) => Promise<T>): Promise<T> {
    for (const choice of this.choices.slice(this.causes.length)) {
      try {
        this.selected ??= await ModelClient.open(choice, this.context);
        return await work(this.selected);
      } catch (error) {
        if (!(error instanceof ModelFault)) throw error;
        this.selected = undefined;
        this.causes.push({ model: labelOf(choice), fault: error });
        const next = this.choices[this.causes.length];
        if (next) this.context.report?.(`${labelOf(choice)}: ${error.message}; falling back to ${labelOf(next)}`);
      }
    }
    throw new ModelsExhausted(this.causes, this.noun);
  }
}
