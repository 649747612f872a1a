import * as z from 'zod';

export const time = z.string().describe('RFC 3339 in UTC, or empty when unset.');
export const count = z.number().int();
export const strings = z.array(z.string());
export const textMap = z.record(z.string(), z.string());
export const jsonObject = z.record(z.string(), z.unknown());
export const scalar = z.union([z.string(), z.number(), z.boolean()]);

/** A whole number in a query string. */
export const queryCount = z.coerce.number().int().min(0);
export const queryToggle = z.stringbool();

export const errorBody = z
  .object({ code: z.string(), message: z.string(), details: jsonObject.optional() })
  .meta({ id: 'Error' });
export type ErrorBody = z.infer<typeof errorBody>;

export const health = z.object({
  status: z.enum(['healthy', 'unhealthy']),
  version: z.string(),
  uptime: count.describe('In seconds.'),
  timestamp: time,
});
