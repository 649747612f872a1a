import { timeText } from '../../values/time.ts';
import type { LimitWait } from '../limit-waits.ts';
import { describeUnavailable } from '../unavailable-agent.ts';

/** When a run or step that waits for a usage limit goes on by itself, and which limit that is. */
export interface ResumptionView {
  readonly resumesAt?: string;
  readonly resumeReason?: string;
}

export function viewResumption(wait: LimitWait | undefined): ResumptionView | undefined {
  return wait && { resumesAt: timeText(wait.until), resumeReason: describeUnavailable(wait.agent) };
}
