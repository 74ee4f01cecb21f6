import { useState } from "react";

/** The values of a form, those that it began with, and the props that tie a field to one of them. */
export function useForm<T extends object>(values: T) {
  const [initial] = useState(values);
  const [form, setForm] = useState(values);
  const bind = <K extends keyof T>(key: K) => ({
    value: form[key],
    onChange: (value: T[K]) => setForm((last) => ({ ...last, [key]: value })),
  });
  /** The value if it was edited. Sending only these keeps what someone else changed while the form was open. */
  const edited = <K extends keyof T>(key: K) => (form[key] === initial[key] ? undefined : form[key]);
  return { form, initial, bind, edited };
}

export type Form<T extends object> = ReturnType<typeof useForm<T>>;
