import type { ImageContent } from '@modelcontextprotocol/server';
import type { Engine } from '../../runtime/context/engine.ts';
import type { Fields } from '../tool.ts';
import type { ResourceAddress } from '../uris.ts';

export interface ReadInput extends ResourceAddress {
  readonly search?: string;
  readonly workspace?: string;
  readonly cursor?: string;
  readonly limit?: number;
}

export interface ReadResult {
  readonly data: Fields;
  /** What `resources/read` gives, if that is not the data as JSON. */
  readonly text?: string;
  readonly image?: ImageContent;
}

export interface Target {
  readonly required?: readonly (keyof ReadInput)[];
  readonly optional?: readonly (keyof ReadInput)[];
  /** Its result has a URI and a link even when it was not read by one. */
  readonly isSingle?: boolean;
  read(engine: Engine, input: ReadInput): Promise<ReadResult>;
}
