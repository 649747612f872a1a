import { channelRoutes } from './notifications/channels.ts';
import { ruleRoutes } from './notifications/rules.ts';
import { reviewRoutes } from './review/routes.ts';
import type { Route } from './route.ts';
import { accessRoutes } from './routes/access.ts';
import { approvalRoutes } from './routes/approvals.ts';
import { artifactRoutes } from './routes/artifacts.ts';
import { cockpitRoutes } from './routes/cockpit.ts';
import { controlRoutes } from './routes/control.ts';
import { doRoutes } from './routes/do.ts';
import { editRoutes } from './routes/edit-workflows.ts';
import { eventRoutes } from './routes/events.ts';
import { humanTaskRoutes } from './routes/human-tasks.ts';
import { logRoutes } from './routes/logs.ts';
import { messageRoutes } from './routes/messages.ts';
import { retryRoutes } from './routes/retry.ts';
import { readRunRoutes } from './routes/runs.ts';
import { scheduleRoutes } from './routes/schedules.ts';
import { setupRoutes } from './routes/setup.ts';
import { startRoutes } from './routes/start.ts';
import { stepRoutes } from './routes/steps.ts';
import { systemRoutes } from './routes/system.ts';
import { userRoutes } from './routes/users.ts';
import { workerRoutes } from './routes/workers.ts';
import { workflowRoutes } from './routes/workflows.ts';
import { workspaceRoutes } from './routes/workspaces.ts';
import { webhookRoutes } from './webhooks/routes.ts';

/** Every route of the API, under the heading that the OpenAPI document gives it. The first match answers. */
export const routeGroups: Record<string, readonly Route[]> = {
  System: systemRoutes,
  Access: [...accessRoutes, ...userRoutes],
  Cockpit: cockpitRoutes,
  Events: eventRoutes,
  Workflows: [...workflowRoutes, ...editRoutes, ...scheduleRoutes, ...setupRoutes],
  Runs: [
    ...startRoutes,
    ...doRoutes,
    ...readRunRoutes,
    ...stepRoutes,
    ...controlRoutes,
    ...retryRoutes,
    ...messageRoutes,
    ...workspaceRoutes,
  ],
  Workers: workerRoutes,
  Logs: logRoutes,
  Artifacts: artifactRoutes,
  'Human tasks': humanTaskRoutes,
  Approvals: approvalRoutes,
  Reviews: reviewRoutes,
  Notifications: [...channelRoutes, ...ruleRoutes],
  Webhooks: webhookRoutes,
};
