import { lazy } from 'react';
import type { RouteObject } from 'react-router';
import { RunPage } from './run/RunPage.tsx';

const ReviewTab = lazy(async () => ({ default: (await import('./review/ReviewTab.tsx')).ReviewTab }));

export const routes: RouteObject[] = [
  {
    path: 'dag-runs/:name/:dagRunId',
    Component: RunPage,
    children: [{ path: 'actions', Component: ReviewTab }],
  },
];
