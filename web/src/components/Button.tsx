import { LoaderCircle, type LucideIcon } from 'lucide-react';
import type { ComponentProps, ReactNode } from 'react';

interface ButtonProps extends ComponentProps<'button'> {
  readonly variant?: 'primary' | 'danger' | 'ghost';
  readonly icon?: LucideIcon;
  /** Ignores presses, but unlike `disabled` keeps the keyboard's focus. */
  readonly busy?: boolean;
}

export function Button({ variant, icon: Icon, busy, className, children, onClick, ...rest }: ButtonProps): ReactNode {
  return (
    <button
      type="button"
      className={['button', variant, className].filter(Boolean).join(' ')}
      aria-disabled={busy || undefined}
      onClick={(event) => (busy ? event.preventDefault() : onClick?.(event))}
      {...rest}
    >
      {busy ? <LoaderCircle className="spin" /> : Icon && <Icon />}
      {children}
    </button>
  );
}

export function IconButton({ label, ...rest }: ButtonProps & { readonly label: string }): ReactNode {
  return <Button variant="ghost" className="icon" aria-label={label} title={label} {...rest} />;
}
