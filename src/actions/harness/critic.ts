import { isAbsolute, normalize, relative } from 'node:path';
import type { CheckOutcome, CriticFinding } from '../../run/judgement.ts';
import type { Feedback } from '../../run/push-back.ts';
import { parseJson } from '../../values/exact-json.ts';
import { Failure } from '../../values/failure.ts';
import { isObject, type Json, type JsonObject } from '../../values/json.ts';
import { excerpt } from '../command/messages.ts';
import { feedbackParagraphs } from '../feedback-text.ts';
import { fenced } from './fenced.ts';

// What a critic is asked, and how its answer is read.

/** With the task, this still fits one command-line argument. */
const MAX_DIFF_BYTES = 48 * 1024;
const MAX_FINDINGS = 50;
const MAX_TEXT_LENGTH = 2000;

export const VERDICT_SCHEMA: JsonObject = {
  type: 'object',
  properties: {
    accepted: { type: 'boolean', description: 'True if nothing has to change.' },
    summary: { type: 'string', description: 'One or two sentences.' },
    findings: {
      type: 'array',
      items: {
        type: 'object',
        properties: {
          file: { type: 'string', description: "The path from the repository's root." },
          line: { type: 'integer', description: 'The line in the file as it is now.' },
          message: { type: 'string', description: 'What has to change, and why.' },
        },
        required: ['message'],
        additionalProperties: false,
      },
    },
  },
  required: ['accepted', 'findings'],
  additionalProperties: false,
};

interface CriticRequest {
  readonly instructions: string;
  readonly task: string;
  readonly feedback?: Feedback;
  readonly diff: string;
  readonly diffFile: string;
}

export function criticPrompt({ instructions, task, feedback, diff, diffFile }: CriticRequest): string {
  const shown =
    Buffer.byteLength(diff) > MAX_DIFF_BYTES ? `It is too long to show here. Read it in ${diffFile}.` : fenced(diff);
  return [
    instructions.trimEnd(),
    "You are reviewing another agent's work. This directory is a copy with the change applied, and edits here are thrown away.",
    '## The Task That It Was Given',
    fenced(task),
    ...(feedback ? feedbackParagraphs(feedback) : []),
    '## The Change',
    diff === '' ? 'No file has changed.' : shown,
    '## Your Verdict',
    'Answer with one JSON object that fits this schema. Accept the change, or give a finding for each thing that has to change.',
    JSON.stringify(VERDICT_SCHEMA),
  ].join('\n\n');
}

/** `root` is the directory in which the critic worked. */
export function readVerdict(reply: string, root: string): Pick<CheckOutcome, 'passed' | 'output' | 'findings'> {
  const verdict = parseJson(reply.trim());
  const { accepted, summary, findings = [] } = isObject(verdict) ? verdict : {};
  if (typeof accepted !== 'boolean' || !Array.isArray(findings) || !findings.every(isFinding)) {
    throw new Failure(`its reply is not the JSON that was asked for: "${excerpt(reply.trim())}"`);
  }
  return {
    passed: accepted,
    output: typeof summary === 'string' ? summary.slice(0, MAX_TEXT_LENGTH) : undefined,
    findings: findings.slice(0, MAX_FINDINGS).map((finding) => findingOf(finding, root)),
  };
}

function isFinding(value: Json): value is JsonObject {
  return isObject(value) && typeof value.message === 'string';
}

function findingOf({ file, line, message }: JsonObject, root: string): CriticFinding {
  const text = String(message).slice(0, MAX_TEXT_LENGTH);
  if (typeof file !== 'string' || file === '') return { message: text };
  return {
    file: (isAbsolute(file) ? relative(root, file) : normalize(file)).slice(0, MAX_TEXT_LENGTH),
    line: typeof line === 'number' && Number.isInteger(line) && line > 0 ? line : undefined,
    message: text,
  };
}
