import { useInsertionEffect, useRef, type RefObject } from 'react';

/** Lets a long-lived object call the newest render's callbacks. */
export function useLatest<T>(value: T): RefObject<T> {
  const ref = useRef(value);
  useInsertionEffect(() => {
    ref.current = value;
  });
  return ref;
}
