import { Moon, Sun, SunMoon } from 'lucide-react';
import { type ReactNode, useState } from 'react';
import { IconButton } from '../components/Button.tsx';
import { applyTheme, savedTheme } from './theme.ts';

const THEMES = {
  system: { icon: SunMoon, next: 'light' },
  light: { icon: Sun, next: 'dark' },
  dark: { icon: Moon, next: 'system' },
} as const;

export function ThemeButton(): ReactNode {
  const [theme, setTheme] = useState(savedTheme);
  const { icon, next } = THEMES[theme];
  const change = (): void => {
    applyTheme(next);
    setTheme(next);
  };
  return <IconButton icon={icon} label={`Theme: ${theme}. Switch to ${next}`} onClick={change} />;
}
