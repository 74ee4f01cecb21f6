import { useRef, useState } from "react";
import { messageOf } from "./useAction";

/** A value that shows a change at once, saves changes in order, and falls back to the stored one if that fails. */
export function useSetting<T>(stored: T, save: (value: T) => Promise<unknown>) {
  const [wanted, setWanted] = useState<{ value: T }>();
  const [error, setError] = useState<string>();
  const saving = useRef<Promise<unknown>>(Promise.resolve());
  const set = (value: T) => {
    const mine = { value };
    setWanted(mine);
    setError(undefined);
    saving.current = saving.current
      .then(() => save(value))
      .catch((failure: unknown) => setError(messageOf(failure)))
      .finally(() => setWanted((latest) => (latest === mine ? undefined : latest)));
  };
  return { value: wanted ? wanted.value : stored, set, error };
}
