import { type ComponentType, lazy } from 'react';
import type { RouteObject } from 'react-router';
import { CockpitPage } from './cockpit/CockpitPage.tsx';
import { FirstTab, RunPage } from './run/RunPage.tsx';
import { RunsPage } from './runs/RunsPage.tsx';
import { Crashed, NoSuchPage } from './shell/Fallbacks.tsx';
import { LoginPage } from './shell/Login.tsx';
import { Shell } from './shell/Shell.tsx';
import { WorkflowsPage } from './workflows/WorkflowsPage.tsx';

/** A component whose code is fetched when it is first shown. */
function later<Name extends string>(name: Name, load: () => Promise<Record<Name, ComponentType>>): ComponentType {
  return lazy<ComponentType>(async () => ({ default: (await load())[name] }));
}

const runTabs: RouteObject[] = [
  { index: true, Component: FirstTab },
  { path: 'steps', Component: later('StepsTab', () => import('./run/steps/StepsTab.tsx')) },
  { path: 'actions', Component: later('ReviewTab', () => import('./review/ReviewTab.tsx')) },
  { path: 'timeline', Component: later('TimelineTab', () => import('./agent/TimelineTab.tsx')) },
  { path: 'tasks', Component: later('TasksTab', () => import('./agent/TasksTab.tsx')) },
  { path: 'chat', Component: later('ChatTab', () => import('./agent/ChatTab.tsx')) },
  { path: 'artifacts', Component: later('ArtifactsTab', () => import('./run/artifacts/ArtifactsTab.tsx')) },
  { path: 'log', Component: later('RunLogTab', () => import('./run/RunLogTab.tsx')) },
  { path: 'spec', Component: later('SpecTab', () => import('./run/SpecTab.tsx')) },
];

const pages: RouteObject[] = [
  { index: true, Component: CockpitPage },
  { path: 'dag-runs', Component: RunsPage },
  { path: 'dag-runs/:name/:dagRunId', Component: RunPage, children: runTabs },
  { path: 'dag-runs/:name/:dagRunId/sub-dag-runs/:childId', Component: RunPage, children: runTabs },
  { path: 'dags', Component: WorkflowsPage },
  {
    path: 'dags/:fileName',
    Component: later('WorkflowPage', () => import('./workflows/WorkflowPage.tsx')),
    children: [
      { index: true, Component: later('HistoryTab', () => import('./workflows/HistoryTab.tsx')) },
      { path: 'spec', Component: later('EditorTab', () => import('./workflows/EditorTab.tsx')) },
      { path: 'schedule', Component: later('ScheduleTab', () => import('./workflows/ScheduleTab.tsx')) },
      {
        path: 'notifications',
        Component: later('WorkflowRulesTab', () => import('./notifications/WorkflowRulesTab.tsx')),
      },
      { path: 'webhook', Component: later('WebhookTab', () => import('./notifications/WebhookTab.tsx')) },
    ],
  },
  {
    path: 'notifications',
    Component: later('NotificationsPage', () => import('./notifications/NotificationsPage.tsx')),
  },
  { path: 'insights', Component: later('InsightsPage', () => import('./insights/InsightsPage.tsx')) },
  { path: 'workers', Component: later('WorkersPage', () => import('./workers/WorkersPage.tsx')) },
  { path: 'users', Component: later('UsersPage', () => import('./users/UsersPage.tsx')) },
  { path: '*', Component: NoSuchPage },
];

export const routes: RouteObject[] = [
  { path: 'login', Component: LoginPage, ErrorBoundary: Crashed },
  { Component: Shell, ErrorBoundary: Crashed, children: [{ ErrorBoundary: Crashed, children: pages }] },
];
