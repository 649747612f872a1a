import * as z from 'zod';
import { time } from './common.ts';

export const user = z
  .object({
    id: z.string(),
    username: z.string().describe('The name that is recorded as the actor.'),
    role: z.enum(['viewer', 'operator', 'developer', 'manager', 'admin']),
  })
  .meta({ id: 'User' });
export type User = z.infer<typeof user>;

export const authStatus = z.object({
  mode: z.enum(['builtin', 'basic', 'none']),
  hasUsers: z.boolean().describe('Whether anybody can log in with a password.'),
  oidc: z
    .object({
      label: z.string(),
      url: z.string().describe('Where a browser starts. Its `page` parameter is where the browser ends up.'),
      refusal: z.string().optional().describe("Why this browser's last try failed. It is told once."),
    })
    .optional()
    .describe('Single sign-on, if it is set up.'),
});
export type AuthStatus = z.infer<typeof authStatus>;

export const me = z.object({
  user,
  mode: authStatus.shape.mode,
  can: z
    .object({ run: z.boolean(), write: z.boolean() })
    .describe("What the caller's role and the server's permissions allow: to run and decide, and to edit workflows."),
  version: z.string(),
  shared: z.boolean().describe('Whether the store is one that workers can join.'),
});
export type Me = z.infer<typeof me>;

export const accountList = z.object({
  users: z.array(
    user.omit({ id: true }).extend({
      identity: z
        .object({ issuer: z.string(), subject: z.string() })
        .optional()
        .describe('Of a user who logs in through single sign-on.'),
      createdAt: time,
    }),
  ),
});
export type AccountList = z.infer<typeof accountList>;

export const passwordLogin = z.object({ username: z.string(), password: z.string() });
export const linkLogin = z.object({ token: z.string().describe('What follows the # of a login link.') });
export const setupRequest = passwordLogin.extend({ token: linkLogin.shape.token.optional() });

export const session = z.object({
  token: z.string().describe('For `Authorization: Bearer`. A browser gets it as a cookie too.'),
  expiresAt: time,
  user,
  page: z.string().optional().describe('The page that a login link leads to, below the base path, such as /runs/a/b.'),
});
export type Session = z.infer<typeof session>;
