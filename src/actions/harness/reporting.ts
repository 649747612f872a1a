import { randomUUID } from 'node:crypto';
import type { ReaderConfig } from '../../process/readers/table.ts';
import type { JsonObject } from '../../values/json.ts';
import type { Attempt } from '../action.ts';
import { eventsOf, mayResume, readingOf } from './events.ts';
import { writtenValue } from './flags.ts';
import type { Candidate } from './invocation.ts';
import { readsJson } from './output-schema.ts';

interface Reporting {
  readonly reading?: ReaderConfig;
  readonly flags: JsonObject;
}

/** How a launch is read, with the flags that supply what the CLI's events lack: its conversation's id, or its usage. */
export function reportingOf(candidate: Candidate, resumed: string | undefined, attempt: Attempt): Reporting {
  const { resume, usageFileKey } = eventsOf(candidate) ?? {};
  const flags: JsonObject = {};
  let conversation = resumed;
  if (!resumed && resume?.namingKey && mayResume(candidate)) {
    conversation = randomUUID();
    flags[resume.namingKey] = conversation;
  }
  let usageFile: string | undefined;
  // A file that is written in a container stays there.
  if (usageFileKey && writtenValue(candidate.config, usageFileKey) === undefined && !attempt.step.container) {
    usageFile = `${attempt.privatePath('usage')}/usage.json`;
    flags[usageFileKey] = usageFile;
  }
  const reading = readingOf(candidate, { conversation, usageFile, isReadAsJson: readsJson(attempt.step.output) });
  return { reading, flags };
}
