import './styles/tokens.css';
import './styles/base.css';
import './styles/components.css';
import './styles/lists.css';
import './styles/table.css';
import './shell/shell.css';
import './shell/page-header.css';
import { QueryClientProvider } from '@tanstack/react-query';
import { createRoot } from 'react-dom/client';
import { createBrowserRouter } from 'react-router';
import { RouterProvider } from 'react-router/dom';
import { queryClient } from './api/queries.ts';
import { routes } from './routes.tsx';
import { applyTheme, savedTheme } from './shell/theme.ts';

applyTheme(savedTheme());

const router = createBrowserRouter(routes, { basename: new URL(document.baseURI).pathname.replace(/\/$/, '') });

createRoot(document.getElementById('root') as HTMLElement).render(
  <QueryClientProvider client={queryClient}>
    <RouterProvider router={router} />
  </QueryClientProvider>,
);
