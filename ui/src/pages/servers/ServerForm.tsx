import { change, route } from "../../api/client";
import type { Server } from "../../api/types.gen";
import { Field } from "../../components/Field";
import { FormDialog } from "../../components/FormDialog";
import { Pair } from "../../components/Pair";
import { useForm } from "../../components/useForm";
import { go } from "../../navigation";
import { ContainerFields } from "./ContainerFields";
import { changeOf, draftOf } from "./draft";
import { UrlFields } from "./UrlFields";

/** Edits a server, or without one defines a new one. */
export function ServerForm({ server, onClose }: { server?: Server; onClose: () => void }) {
  const state = useForm(draftOf(server));
  const { form, initial, bind } = state;
  const save = async () => {
    const body = changeOf(initial, form);
    if (server) {
      await change("servers", "PATCH", route`/servers/${server.name}`, body);
    } else {
      const created = await change<Server>("servers", "POST", "/servers", { ...body, name: form.name.trim() });
      go("servers", created.name);
    }
  };
  return (
    <FormDialog title={server ? `Edit ${server.name}` : "New MCP server"} submit="Save" onSubmit={save} onClose={onClose}>
      <Pair>
        <Field required autoFocus={!server} disabled={Boolean(server)} label="Name" placeholder="github" {...bind("name")} />
        <Field label="Runs" {...bind("source")}>
          <option value="container">In a container</option>
          <option value="url">Elsewhere, at a URL</option>
        </Field>
      </Pair>
      <Field label="Description" placeholder="Tells assistants what it is for" {...bind("description")} />
      {form.source === "url" ? <UrlFields {...state} /> : <ContainerFields {...state} />}
    </FormDialog>
  );
}
