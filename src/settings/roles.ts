/** Each includes those before it. */
export const roles = ['viewer', 'operator', 'developer', 'manager', 'admin'] as const;
export type Role = (typeof roles)[number];
