import { Refusal } from '../../values/failure.ts';
import { uriOf } from '../uris.ts';
import type { ReadResult, Target } from './target.ts';
import { TOPICS } from './topic-texts.ts';

const mimeType = 'text/markdown';

export function topicItems(): { name: string; uri: string; mimeType: string }[] {
  return [...TOPICS.keys()].map((name) => ({ name, uri: uriOf({ target: 'reference', name }), mimeType }));
}

export const references: Target = {
  read: async (): Promise<ReadResult> => ({ data: { items: topicItems() } }),
};

export const reference: Target = {
  optional: ['name'],
  isSingle: true,
  async read(_, { name = '' }): Promise<ReadResult> {
    const text = TOPICS.get(name);
    if (text) return { data: { mimeType, text }, text };
    throw new Refusal('not-found', `there is no topic "${name}"; the topics are ${[...TOPICS.keys()].join(', ')}`);
  },
};
