import { Failure } from '../../values/failure.ts';
import type { ChannelType } from '../channel-type.ts';
import { email } from './email.ts';
import { slack } from './slack.ts';
import { teams } from './teams.ts';
import { telegram } from './telegram.ts';
import { webhook } from './webhook.ts';

export const channelTypes: readonly ChannelType[] = [slack, teams, telegram, email, webhook];

export function channelType(name: unknown): ChannelType {
  const found = channelTypes.find(({ type }) => type === name);
  if (!found) throw new Failure(`type must be one of ${channelTypes.map(({ type }) => type).join(', ')}`);
  return found;
}
