import { Search } from 'lucide-react';
import { type ComponentProps, type ReactNode, useRef } from 'react';
import { useShortcut } from './shortcut.ts';

/** The page's search field, which `/` reaches. */
export function SearchBox({ label, ...rest }: ComponentProps<'input'> & { label: string }): ReactNode {
  const ref = useRef<HTMLInputElement>(null);
  useShortcut('/', () => ref.current?.select());
  return (
    <div className="search-box">
      <Search />
      <input ref={ref} type="search" aria-label={label} placeholder={label} aria-keyshortcuts="/" {...rest} />
      {!rest.value && <kbd aria-hidden>/</kbd>}
    </div>
  );
}
