import { Field } from "../../components/Field";
import type { Form } from "../../components/useForm";
import type { Draft } from "./draft";
import { SecretsField } from "./SecretsField";

export function UrlFields({ bind, initial }: Form<Draft>) {
  return (
    <>
      <Field required type="url" label="URL" placeholder="https://example.com/mcp" {...bind("url")} />
      <Field label="Transport" {...bind("transport")}>
        <option value="stdio">Judge by the URL</option>
        <option value="http">Streamable HTTP</option>
        <option value="sse">SSE</option>
      </Field>
      <SecretsField label="Headers" placeholder="Authorization=Bearer …" saved={initial.headers} {...bind("headers")} />
    </>
  );
}
