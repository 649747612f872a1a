import { parseJson } from '../../values/exact-json.ts';
import { Failure } from '../../values/failure.ts';
import { isObject, type JsonObject } from '../../values/json.ts';
import { excerpt } from '../command/messages.ts';
import { fenced } from './fenced.ts';

// What a critic is asked when it chooses among the candidates of `best_of`, and how its answer is read.

/** Of all the diffs together, so that the prompt fits one command-line argument. */
const MAX_DIFF_BYTES = 48 * 1024;

export const CHOICE_SCHEMA: JsonObject = {
  type: 'object',
  properties: {
    candidate: { type: 'integer', description: 'The number of the best change.' },
    reason: { type: 'string', description: 'One or two sentences.' },
  },
  required: ['candidate', 'reason'],
  additionalProperties: false,
};

export interface Contender {
  readonly number: number;
  readonly diff: string;
  readonly diffFile: string;
}

/** It names no agent, so that a critic cannot favour its own kind. */
export function choicePrompt(instructions: string, task: string, contenders: readonly Contender[]): string {
  const shown = ({ diff, diffFile }: Contender): string =>
    Buffer.byteLength(diff) * contenders.length > MAX_DIFF_BYTES
      ? `It is too long to show here. Read it in ${diffFile}.`
      : fenced(diff || 'No file has changed.');
  return [
    'Several agents were given one task, and each change below has passed its checks. Choose the best.',
    'This directory is a copy of the files before any of them, and edits here are thrown away.',
    '## What Each Was Reviewed For',
    fenced(instructions),
    '## The Task',
    fenced(task),
    ...contenders.flatMap((each) => [`## Candidate ${each.number}`, shown(each)]),
    '## Your Choice',
    'Answer with one JSON object that fits this schema.',
    JSON.stringify(CHOICE_SCHEMA),
  ].join('\n\n');
}

export function readChoice(reply: string): { candidate: number; reason: string } {
  const choice = parseJson(reply.trim());
  const { candidate, reason } = isObject(choice) ? choice : {};
  if (typeof candidate === 'number' && typeof reason === 'string') return { candidate, reason };
  throw new Failure(`its reply is not the JSON that was asked for: "${excerpt(reply.trim())}"`);
}
